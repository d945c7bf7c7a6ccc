"""The collection's words: how common each is, how it is written, and which are near it in meaning."""

import threading
from collections.abc import Iterator

from rich.text import Text

import hybrid
from hybrid.display.words import one_line
from hybrid.sights import VocabularyWord
from hybrid.tui.engine import Engine
from hybrid.tui.menu import ChoiceScreen, Row
from hybrid.tui.themes import palette_of

_NEIGHBOURS = 8
_PAUSE_SECONDS = 0.15  # finding neighbours keeps the model busy


class TermBrowser(ChoiceScreen):
    """Gives the chosen word."""

    def __init__(self, engine: Engine) -> None:
        super().__init__("Words, and the passages that hold them", "how the word begins")
        self._engine = engine

    def on_mount(self) -> None:
        self.typed()

    def typed(self) -> None:
        beginning, self._rows = self.input.value, None
        self._engine.ask(
            lambda collection: collection.vocabulary(beginning), lambda words: self.offer(list(map(self._row, words)))
        )

    def narrowed(self, rows: list[Row], typed: str) -> list[Row]:
        return rows or [Row(Text("No word begins so.", palette_of(self).muted))]

    def chosen_changed(self) -> None:
        def find(collection: "hybrid.Collection", superseded: threading.Event) -> Iterator[list[str]]:
            if not superseded.wait(_PAUSE_SECONDS):
                yield collection.neighbours(word, superseded)[:_NEIGHBOURS]

        def show(near: list[str]) -> None:
            if near:
                self.note.show(
                    Text.assemble(f" {one_line(word)} ≈ ", (one_line(", ".join(near)), palette_of(self).meaning))
                )

        self.note.show()
        if (word := self.menu.chosen) and self._rows is not None and self._engine.launch.embed:
            self._engine.inspect(find, show)

    def _row(self, word: VocabularyWord) -> Row:
        palette, commonest = palette_of(self), next(iter(word.forms))
        forms = "  ".join(f"{form} {count:,}" for form, count in word.forms.items()) if len(word.forms) > 1 else ""
        text = Text.assemble(
            (f"{one_line(commonest):<20}", palette.words), f"{word.df:>9,}  ", (one_line(forms), palette.muted)
        )
        return Row(text, commonest)
