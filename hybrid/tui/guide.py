"""Leads the user through a collection: the overview, facets, the reader, more like this, and the way back."""

import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Protocol

from rich.text import Text
from textual.app import App

import hybrid
from hybrid.display.words import one_line
from hybrid.results import Hit, Results
from hybrid.sights import Facet, Facets, Overview
from hybrid.state import Counts
from hybrid.tui.engine import Engine
from hybrid.tui.facet_rows import facet_rows, overview_rows
from hybrid.tui.keys import KEYS
from hybrid.tui.menu import ChoiceScreen, Menu, Row, choose_command
from hybrid.tui.reader_screen import ReaderScreen
from hybrid.tui.term_browser import TermBrowser
from hybrid.tui.themes import palette_of
from hybrid.tui.trail import Trail

if TYPE_CHECKING:
    from hybrid import Reading

NEED_HITS = ("read", "more_like", "mark", "facets", "copy_path", "copy_passage")

_TOPICS_PAUSE_SECONDS = 0.3  # whoever types at once should not share the processor with them


class MainScreen(Protocol):
    results: Results | None
    selected: Hit | None

    @property
    def typed(self) -> str: ...
    @property
    def inside(self) -> Hit | None: ...
    def show_query(self, query: str, selected: Hit | None = None, inside: Hit | None = None) -> None: ...
    def open_hit(self, hit: Hit) -> None: ...
    def redraw(self) -> None: ...


class Guide:
    def __init__(self, app: App[str], main: MainScreen, engine: Engine, examples: tuple[str, ...]) -> None:
        self._app, self._main, self._engine, self._examples = app, main, engine, examples
        self.overview, self.trail = Menu("overview"), Trail()
        self.marked: dict[object, Hit] = {}
        self._surveyed: object = None
        self._topics: list[Facet] = []

    def load_history(self) -> None:
        self._engine.ask(lambda collection: collection.history(), self.trail.begin_with)

    def survey(self, counts: Counts) -> None:
        """Fills the overview, unless it is up to date."""

        def find(
            collection: "hybrid.Collection", superseded: threading.Event
        ) -> Iterator[tuple[Overview, list[Facet] | None]]:
            yield (overview := collection.overview()), None
            if not superseded.wait(_TOPICS_PAUSE_SECONDS):
                yield overview, collection.topics()

        def show(found: tuple[Overview, list[Facet] | None]) -> None:
            if found[1] is not None:
                self._topics, self._surveyed = found[1], state
            self.overview.offer(
                overview_rows(found[0], self._topics, counts, self._examples, palette), keep_choice=True
            )

        palette = palette_of(self._app)
        state = counts.files, counts.passages, counts.skipped, int(counts.embedded * 20), palette
        if state != self._surveyed:
            self._engine.survey(find, show)

    def note(self) -> None:
        self.trail.note(self._main.typed, self._main.selected, self._main.inside)

    def go(self, query: str | None, inside: Hit | None = None) -> None:
        if query := query and one_line(query):
            self.note()
            self.trail.jump(f"{query} ")  # with the space, its last word is whole
            self._main.show_query(f"{query} ", inside=inside)

    def retrace(self, step: int) -> None:
        self.note()
        self._main.show_query(*self.trail.move(step)[:3])

    def history(self) -> None:
        self._choose("Earlier queries", self.go).offer([Row(Text(one_line(each)), each) for each in self.trail.queries])

    def commands(self) -> None:
        choose_command(self._app, KEYS)

    def facets(self) -> None:
        def find(collection: "hybrid.Collection") -> Facets:
            return collection.facets(results) if results else collection.overview()

        results, screen = self._main.results, self._choose("Narrow the search", self._add_to_query)
        self._engine.ask(find, lambda facets: screen.offer(facet_rows(facets, palette_of(self._app))))

    def words(self) -> None:
        self._app.push_screen(TermBrowser(self._engine), self._add_to_query)

    def read(self) -> None:
        def show(reading: "Reading") -> None:
            self._app.push_screen(ReaderScreen(reading, self._main.open_hit, self._copy), self.go)

        if hit := self._main.selected:
            self._engine.ask(lambda collection: collection.read(hit), show)

    def mark(self) -> None:
        if (hit := self._main.selected) and not self.marked.pop(hit.key, None):
            self.marked[hit.key] = hit
        self._main.redraw()

    def more_like(self) -> None:
        if hits := list(self.marked.values()) or list(filter(None, [self._main.selected])):
            self.marked.clear()
            self._engine.ask(lambda collection: collection.like(hits), partial(self.go, inside=self._main.inside))

    def copy_path(self) -> None:
        if hit := self._main.selected:
            self._copy(str(hit.file), "the path")

    def copy_passage(self) -> None:
        if hit := self._main.selected:
            self._copy(hit.text, "the passage")

    def _copy(self, text: str, what: str) -> None:
        self._app.copy_to_clipboard(text.encode(errors="replace").decode())
        self._app.notify(f"Copied {what}.", timeout=1.5)

    def _add_to_query(self, text: str | None) -> None:
        if text:
            typed = self._main.typed
            self._engine.ask(lambda collection: collection.narrowed(typed, text), self.go)

    def _choose(self, title: str, then: Callable[[str | None], None]) -> ChoiceScreen:
        self._app.push_screen(screen := ChoiceScreen(title), then)
        return screen
