"""F1, and what fills the screen while there are no hits."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from hybrid.display.palette import GLYPHS, Palette
from hybrid.display.words import one_line
from hybrid.results import Counts, Results
from hybrid.tui.themes import palette_of


class HelpScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,f1,enter", "dismiss")]

    def __init__(self, bindings: list[BindingType]) -> None:
        super().__init__()
        self._keys = [
            (each.key_display, each.description) for each in bindings if isinstance(each, Binding) and each.key_display
        ]

    def compose(self) -> ComposeResult:
        palette = palette_of(self)
        keys = Text("\n").join(Text.assemble((f"{key:<12}", "bold"), action) for key, action in self._keys)
        box = VerticalScroll(Static(Text("\n\n").join([keys, _guide(palette)])))
        box.border_title, box.border_subtitle = "Keys", "Esc closes"
        yield box


def welcome(examples: tuple[str, ...], counts: Counts | None, palette: Palette) -> Text:
    parts = [
        Text.assemble(
            "Search by ",
            ("words", palette.word_match),
            " and by ",
            ("meaning", palette.meaning_match),
            ", in Russian or English.",
        )
    ]
    if examples:
        parts.append(Text.assemble(("Try         ", palette.muted), "\n            ".join(examples)))
    if counts and not counts.files:
        parts.append(Text("Nothing here is indexed yet. Hidden and ignored files are left out.", palette.muted))
    return Text("\n\n").join([*parts, _guide(palette)])


def nothing_found(results: Results, palette: Palette) -> Text:
    reasons = []
    if results.settings.all_words or any(term.required for term in results.query_terms):
        reasons.append("No document holds all the required words.")
    if results.dense_off:
        reasons.append(f"Search by meaning is off: {one_line(results.dense_off)}.")
    elif results.mode == "lexical":
        reasons.append("F4 searches by meaning too.")
    return Text.assemble("Nothing found.", *((f"\n{reason}", palette.muted) for reason in reasons))


def _guide(palette: Palette) -> Text:
    return Text.assemble(
        ("+word       ", "bold"),
        "the document must hold the word\n",
        ("=word       ", "bold"),
        "only this form of the word\n\n",
        (f"{GLYPHS['both']} ", palette.both),
        "found by both    ",
        (f"{GLYPHS['words']} ", palette.words),
        "by ",
        ("words", palette.word_match),
        " only    ",
        (f"{GLYPHS['meaning']} ", palette.meaning),
        "by ",
        ("meaning", palette.meaning_match),
        " only\n",
        (f"{GLYPHS['pending']} ", palette.words),
        "found by words, and its vector is pending",
    )
