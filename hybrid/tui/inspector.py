"""Opens the screens that inspect and tune a search, and carries out what the user chooses in them."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace

from rich.text import Text
from textual.app import App

import hybrid
from hybrid.display.engine_text import trace_lines
from hybrid.display.words import one_line
from hybrid.errors import HybridError, describe
from hybrid.findings import Fix, Trace
from hybrid.results import Hit, Results
from hybrid.settings import Settings
from hybrid.tui.engine import Engine, Request
from hybrid.tui.help import TextScreen
from hybrid.tui.knobs import KnobsPanel
from hybrid.tui.picker import FilePicker
from hybrid.tui.themes import palette_of
from hybrid.tui.why_screen import SynonymScreen, WhyScreen

_RECENT_QUERIES = 30


class Inspector:
    def __init__(self, app: App[str], engine: Engine, search: Callable[[str, Settings], None]) -> None:
        """`search` puts a query and settings on the main screen."""
        self._app, self._engine, self._search = app, engine, search
        self._recent: deque[str] = deque(maxlen=_RECENT_QUERIES)
        self._undoable: list[tuple[Request, str]] = []  # what was asked before a fix, and the rule that it saved

    def remember(self, query: str) -> None:
        """A settled query. One that was only a pause on the way to it goes."""
        while self._recent and query.startswith(self._recent[0]):
            self._recent.popleft()
        self._recent.appendleft(query)

    def ask_why(self, request: Request, selected: Hit | None) -> None:
        def find(collection: "hybrid.Collection", _: threading.Event) -> Iterator[dict[str, str]]:
            roots = collection.roots
            start = len(os.path.join(os.path.commonpath(roots) if roots[0].is_dir() else roots[0].parent, ""))
            first = {}
            if selected:
                record = f"#{selected.id}" * selected.is_record
                first = {f"{selected.file}{record}": f"{str(selected.file)[start:]}{record}"}
            yield first | {path: path[start:] for path in collection.paths()}

        def inspect(file: str | None) -> None:
            if file:
                self._app.push_screen(WhyScreen(self._engine, request, file), lambda fix: self._apply(request, fix))

        self._engine.inspect(find, lambda files: self._app.push_screen(FilePicker(files), inspect))

    def show_trace(self, results: Results) -> None:
        def find(collection: "hybrid.Collection", _: threading.Event) -> Iterator[Trace]:
            yield collection.trace(results)

        def show(trace: Trace) -> None:
            self._app.push_screen(
                TextScreen("Engine trace", Text("\n").join(trace_lines(trace, palette_of(self._app))))
            )

        self._engine.inspect(find, show)

    def show_knobs(self, request: Request) -> None:
        def find(collection: "hybrid.Collection", _: threading.Event) -> Iterator[float]:
            yield collection.average_length()

        def change(settings: Settings) -> None:
            self._search(request.query, settings)

        def save(settings: Settings) -> None:
            self._write(lambda: hybrid.Collection.save_knobs(settings), "Saved as your defaults.")

        self._engine.inspect(
            find, lambda length: self._app.push_screen(KnobsPanel(request.settings, length, change, save))
        )

    def undo(self) -> None:
        if not self._undoable:
            return
        before, rule = self._undoable[-1]
        if not rule or self._write(
            lambda: hybrid.Collection.remove_synonym(rule, settings=before.settings), f"Removed {rule}"
        ):
            self._undoable.pop()
            self._search(before.query, before.settings)

    def _apply(self, request: Request, fix: Fix | None) -> None:
        self._engine.stop_inspecting()
        if fix is None:
            return

        def save(is_confirmed: bool | None) -> None:
            told = f"Saved {fix.synonym}. Ctrl+Z undoes it."
            if is_confirmed and self._write(
                lambda: hybrid.Collection.save_synonym(fix.synonym, settings=fix.settings), told
            ):
                self._undoable.append((request, fix.synonym))
                self._search(fix.query, replace(fix.settings, extra_synonyms=request.settings.extra_synonyms))

        if fix.synonym:
            self._app.push_screen(SynonymScreen(self._engine, fix, list(self._recent)), save)
        else:
            self._undoable.append((request, ""))
            self._search(fix.query, fix.settings)

    def _write(self, action: Callable[[], None], told: str) -> bool:
        try:
            action()
        except (HybridError, OSError) as error:
            self._app.notify(one_line(describe(error)), severity="error", markup=False)
            return False
        self._app.notify(one_line(told), markup=False)
        return True
