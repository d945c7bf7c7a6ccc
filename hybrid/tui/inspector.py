"""Opens the screens that inspect and tune a search, and carries out what the user chooses in them."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from rich.text import Text
from textual.app import App

import hybrid
from hybrid.display.engine_text import trace_lines
from hybrid.display.miss_text import MissRow
from hybrid.display.words import one_line
from hybrid.errors import HybridError, describe
from hybrid.findings import Fix, Trace
from hybrid.results import Hit, Results
from hybrid.saved_settings import saved_settings
from hybrid.settings import Settings
from hybrid.tui.engine import Engine
from hybrid.tui.feedback import Feedback
from hybrid.tui.help import TextScreen
from hybrid.tui.knobs import KnobsPanel
from hybrid.tui.messages import Request
from hybrid.tui.miss_screen import MissScreen
from hybrid.tui.picker import FilePicker
from hybrid.tui.themes import palette_of
from hybrid.tui.why_screen import SynonymScreen, WhyScreen


class _Applied(NamedTuple):
    before: Request
    fix: Fix


class Inspector:
    def __init__(
        self, app: App[str], engine: Engine, feedback: Feedback, search: Callable[[str, Settings], None]
    ) -> None:
        """`search` puts a query and settings on the main screen."""
        self._app, self._engine, self._feedback, self._search = app, engine, feedback, search
        self._applied: list[_Applied] = []
        self._saved = saved_settings(engine.launch.target)

    def ask_why(self, request: Request, selected: Hit | None) -> None:
        self._pick("Why not this file?", selected, lambda file: self._show_why(request, file))

    def ask_winner(self, query: str, selected: Hit | None) -> None:
        def record(file: str) -> None:
            self._feedback.should_win(query, file, lambda: self._app.notify("Recorded. Ctrl+F lists the misses."))

        self._pick("Which file should have won?", selected, record)

    def show_misses(self, request: Request) -> None:
        def inspect(row: MissRow | None) -> None:
            self._engine.stop_inspecting()
            if row:
                self._search(f"{row.query} ", request.settings)  # with the space, its last word is no prefix
                if row.id:
                    self._show_why(request._replace(query=f"{row.query} "), row.id)

        self._app.push_screen(MissScreen(self._engine, request.settings), inspect)

    def show_trace(self, results: Results) -> None:
        def show(trace: Trace) -> None:
            self._app.push_screen(
                TextScreen("Engine trace", Text("\n").join(trace_lines(trace, palette_of(self._app))))
            )

        self._engine.ask(lambda collection: collection.trace(results), show)

    def show_knobs(self, request: Request) -> None:
        def change(settings: Settings) -> None:
            self._search(request.query, settings)

        def save(settings: Settings) -> None:
            write = partial(hybrid.Collection.save_knobs, settings, self._engine.launch.target, self._saved)
            if self._write(write, "Saved as your defaults."):
                self._saved = settings

        self._app.push_screen(panel := KnobsPanel(request.settings, change, save))
        self._engine.ask(lambda collection: collection.average_length(), panel.plot_for)

    def undo(self, now: Request) -> None:
        """Takes back what the last fix changed, and leaves alone what the user has changed since."""
        if not self._applied:
            return
        before, fix = self._applied[-1]
        rule, old, new = fix.synonym, vars(before.settings), vars(fix.settings)
        if not rule or self._write(
            lambda: hybrid.Collection.remove_synonym(rule, settings=before.settings), f"Removed {rule}"
        ):
            self._applied.pop()
            restored = {name: old[name] for name in old if old[name] != new[name] == getattr(now.settings, name)}
            self._search(before.query if now.query == fix.query else now.query, replace(now.settings, **restored))

    def _pick(self, title: str, selected: Hit | None, then: Callable[[str], None]) -> None:
        def find(collection: "hybrid.Collection") -> dict[str, str]:
            roots, first = collection.roots, {}
            start = len(os.path.join(os.path.commonpath(roots) if roots[0].is_dir() else roots[0].parent, ""))
            if selected:
                record = f"#{selected.id}" * selected.is_record
                first = {f"{selected.file}{record}": f"{str(selected.file)[start:]}{record}"}
            return first | {path: path[start:] for path in collection.paths()}

        self._app.push_screen(picker := FilePicker(title), lambda file: then(file) if file else None)
        self._engine.ask(find, picker.offer_files)

    def _show_why(self, request: Request, file: str) -> None:
        self._app.push_screen(WhyScreen(self._engine, request, file), lambda fix: self._apply(request, fix))

    def _apply(self, request: Request, fix: Fix | None) -> None:
        self._engine.stop_inspecting()
        if fix is None:
            return

        def save(is_confirmed: bool | None) -> None:
            told = f"Saved {fix.synonym}. Ctrl+Z undoes it."
            if is_confirmed and self._write(
                lambda: hybrid.Collection.save_synonym(fix.synonym, settings=fix.settings), told
            ):
                self._applied.append(_Applied(request, fix))
                self._search(fix.query, request.settings)

        if fix.synonym:
            self._app.push_screen(SynonymScreen(self._engine, fix), save)
        else:
            self._applied.append(_Applied(request, fix))
            self._search(fix.query, fix.settings)

    def _write(self, action: Callable[[], None], told: str) -> bool:
        try:
            action()
        except (HybridError, OSError) as error:
            self._app.notify(one_line(describe(error)), severity="error", markup=False)
            return False
        self._app.notify(one_line(told), markup=False)
        return True
