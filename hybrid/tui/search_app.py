"""The app without its keys: typing and answers come in, and the widgets are told what to show."""

import dataclasses
import math
import time
from functools import partial
from pathlib import Path

from textual import events
from textual.app import App, ComposeResult, SuspendNotSupported
from textual.containers import Container
from textual.geometry import Size
from textual.screen import Screen
from textual.timer import Timer
from textual.widgets import Input, Static

from hybrid.display.words import one_line
from hybrid.errors import HybridError, describe
from hybrid.findings import TermStrip
from hybrid.results import Hit, Results
from hybrid.settings import DEFAULTS, Settings
from hybrid.state import Activity, Counts
from hybrid.tui import engine, messages
from hybrid.tui.bars import QueryBar, StatusBar
from hybrid.tui.facet_rows import SKIPPED
from hybrid.tui.feedback import Feedback
from hybrid.tui.guide import NEED_HITS, Guide
from hybrid.tui.help import TextScreen, nothing_found, skipped_text, welcome
from hybrid.tui.hit_list import HitList
from hybrid.tui.inspector import Inspector
from hybrid.tui.lists import MainList, SideLists
from hybrid.tui.opener import command_for, run_command
from hybrid.tui.preview import Preview
from hybrid.tui.themes import THEMES, palette_of

# Changes to the index are gathered for this long into one new search. Searching takes time from embedding.
_REFRESH_SECONDS, _VECTOR_REFRESH_SECONDS = 0.2, 2.0
_STRIPS_HEIGHT = 32  # a lower screen has no room for term strips
_STRIP_LABELS = 46  # the columns beside a strip
_LOG_SECONDS = 1.5  # a longer pause than any between the keys of one query
_SETTLE_SECONDS = 0.4  # a query is settled after this long without a key
# Explaining keeps the model busy, so it waits for a gap between keys: a longer one after typing than after a move.
_EXPLAIN_SECONDS, _EXPLAIN_MOVED_SECONDS = 0.3, 0.08


class _MainScreen(Screen[None], inherit_bindings=False):
    """Without Textual's keys for moving the focus, which never leaves the query."""


class SearchApp(App[str]):
    """Exits with the reason if the folder cannot be opened."""

    CSS_PATH = "app.tcss"
    TITLE = "hybrid"
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (160, "-wide")]  # noqa: RUF012

    def __init__(
        self, launch: engine.Launch, settings: Settings = DEFAULTS, theme: str = "dark", examples: tuple[str, ...] = ()
    ) -> None:
        super().__init__()
        for each in THEMES.values():
            self.register_theme(each)
        self.theme = THEMES[theme].name
        self.request = messages.Request("", "hybrid" if launch.embed else "lexical", settings)
        self.results: Results | None = None
        self.selected: Hit | None = None
        self.counts: Counts | None = None
        self.activity = Activity()
        self.picked: Path | None = None
        self._engine = engine.Engine(launch, self.post_message)
        self._feedback, self._guide = Feedback(self._engine, self.redraw), Guide(self, self, self._engine, examples)
        self._settle_timer: Timer | None = None
        self._inspector = Inspector(self, self._engine, self._feedback, self._search_with)
        self._answered: messages.Request | None = None
        self._strips: list[TermStrip] = []
        self._wants_strips: bool | None = None  # until the user says, the height decides
        self._is_refined = self._shades = False
        self._user_moved = self._open_when_answered = False
        self._returning_to: Hit | None = None
        self._declined: list[str] = []
        self._waiting: list[tuple[str, str]] = []
        self._typed_at = 0.0
        self._refresh_at = math.inf
        self._explain_timer: Timer | None = None
        self._query_bar, self._status_bar, self._preview = QueryBar(), StatusBar(), Preview()
        self._main, self._sides, self._notice = MainList(), SideLists(), Static(id="notice")
        panes = self._main, self._sides, self._preview, self._notice, self._guide.overview
        self._body, self._main.marked = Container(*panes, id="body", classes="-empty"), self._guide.marked

    @property
    def typed(self) -> str:
        return self._query_bar.input.value

    @property
    def inside(self) -> Hit | None:
        return self.request.inside

    def show_query(self, query: str, selected: Hit | None = None, inside: Hit | None = None) -> None:
        self._returning_to = selected
        self._search_with(query, self.request.settings, inside)

    def open_hit(self, hit: Hit) -> None:
        if self.results:
            self._feedback.opened(self.results, hit)
        if self._engine.launch.pick:
            self.picked = hit.file
            self.exit()
            return
        try:
            run_command(self, *command_for(hit))
        except (HybridError, OSError, SuspendNotSupported) as error:
            self.notify(one_line(describe(error)), severity="error", markup=False)

    def redraw(self) -> None:
        self._draw(hold_place=True)

    @property
    def view(self) -> MainList | SideLists:
        return self._sides if self.request.compare and not self.request.only else self._main

    def get_default_screen(self) -> Screen[None]:
        return _MainScreen()

    def compose(self) -> ComposeResult:
        yield self._query_bar
        yield self._body
        yield self._status_bar

    def on_mount(self) -> None:
        self._fit_strips(self.size)
        self._draw(hold_place=False)
        self.call_after_refresh(self._engine.start)  # the first frame comes before the heavy imports

    def on_resize(self, event: events.Resize) -> None:
        self._fit_strips(event.size)

    def on_unmount(self) -> None:
        self._feedback.close()
        self._engine.close()

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.value != one_line(event.value):  # pasted escape codes
            event.input.value = one_line(event.value)
            return
        self._typed_at, self._open_when_answered = time.monotonic(), False
        self._user_moved &= event.value == self.request.query  # a jump put it there, and may have been answered
        self._guide.marked.clear()
        self._engine.yield_to_typing()
        self._main.before = None
        if self._settle_timer:
            self._settle_timer.stop()
        self._settle_timer = self.set_timer(_LOG_SECONDS, self._log_query)
        settings = self.request.settings
        if self._declined and not any(typed in event.value for typed in self._declined):
            settings, self._declined = dataclasses.replace(settings, typos=True), []
        hits = self.request.hits if self._returning_to else max(messages.FIRST_HITS, self.size.height // 2)
        self._ask(self.request._replace(query=event.value, settings=settings, hits=hits))

    def on_input_submitted(self) -> None:
        """Enter that is quicker than the search opens what the search will find, not what is still on the screen."""
        self._open_when_answered = self._answered != self.request
        if not self._open_when_answered:
            self.action_open()

    def on_menu_clicked(self) -> None:
        self.action_open()

    def on_hit_list_neared_end(self) -> None:
        if self._answered == self.request and len(self.view.active.hits) >= self.request.hits:
            self._answered = self.request._replace(hits=2 * self.request.hits)  # so that the list holds its place
            self._ask(self._answered)

    def on_hit_list_picked(self, event: HitList.Picked) -> None:
        if self.view is self._sides:
            self._sides.activate(event.source)
        self._choose(event.hit)
        if event.twice:
            self.action_open()

    def on_opened(self, event: messages.Opened) -> None:
        self._query_bar.title = event.title
        self._feedback.load()
        self._guide.load_history()
        self._engine.search(self.request)

    def on_open_failed(self, event: messages.OpenFailed) -> None:
        self.exit(event.reason)

    def on_noticed(self, event: messages.Noticed) -> None:
        self.notify(one_line(event.text), severity="warning", markup=False)

    def on_activity_changed(self, event: messages.ActivityChanged) -> None:
        before, self.activity = self.activity, event.activity
        self._status_bar.show(self.counts, self.activity)
        if not self.activity.words and (before.words or before.revision != self.activity.revision):
            self._feedback.follow_files()
        only_vectors = before.vectors and self.activity.vectors and before.revision == self.activity.revision
        self._search_again_in(_VECTOR_REFRESH_SECONDS if only_vectors else _REFRESH_SECONDS)

    def on_hits_embedded(self) -> None:
        self._engine.search(self.request)

    def on_answered(self, event: messages.Answered) -> None:
        """Answers come in the order of their requests, so even one that is behind the typing is news."""
        is_update = event.request == self._answered
        if event.is_refined and not (is_update and event.request == self.request):
            return
        if event.is_refined and not self._is_refined and self.counts and self.counts.passages != event.counts.passages:
            return  # a newer state of the index is on the screen already
        if event.results and not event.is_refined:
            self._engine.refine(event, is_update)
            if is_update and self._is_refined:
                return  # or ranks would vanish, and the list fall back into its first order, for a moment
        is_news = not (event.is_refined and (event.results, event.strips) == (self.results, self._strips))
        self._is_refined, self._strips = event.is_refined, event.strips
        if not is_news:
            return
        self._answered, self.counts = event.request, event.counts
        if not is_update:
            self._query_bar.show_mode(event.request, event.results)
        if all(getattr(event.request, name) == getattr(self.request, name) for name in ("compare", "inside", "only")):
            self.results = event.results
            if self._returning_to and event.results and event.request.query == self.request.query:
                self._user_moved = any(hit.key == self._returning_to.key for hit in event.results.hits)
                self.selected = self._returning_to
            self._returning_to = None if event.request.query == self.request.query else self._returning_to
            self._draw(hold_place=is_update)
        waiting, self._waiting = self._waiting, []
        for name in (name for typed, name in waiting if typed == self.typed):
            self.action_guide(name)
        if self._open_when_answered:
            self.on_input_submitted()
        if event.results and any(hit.pending for hit in event.results.hits) and not self.activity.paused:
            if time.monotonic() - self._typed_at >= _SETTLE_SECONDS:
                self._engine.embed_first(event.results.hits)
            else:
                self._search_again_in(_SETTLE_SECONDS)

    def on_reranking(self, event: messages.Reranking) -> None:
        if event.progress is None:
            self._ask(self.request._replace(rerank=False))
        elif self.request.rerank:
            self._query_bar.show_progress(event.progress)

    def on_explained(self, event: messages.Explained) -> None:
        if event.original is self.selected and self.results:
            self._preview.show(event.hit, self.results, event.shading)

    def on_inspected(self, event: messages.Inspected) -> None:
        if not event.superseded.is_set():
            event.show()

    def action_guide(self, name: str) -> None:
        """A key that is quicker than the search acts on what the search will find."""
        if name in NEED_HITS and not (self._answered and self._answered.query == self.typed):
            self._waiting.append((self.typed, name))
            return
        self._user_moved |= name in NEED_HITS
        getattr(self._guide, name)()

    def action_strips(self) -> None:
        self._wants_strips = not self.request.strip_bins
        self._fit_strips(self.size)

    def action_skipped(self) -> None:
        self._engine.list_skipped()

    def on_skipped_listed(self, event: messages.SkippedListed) -> None:
        self.push_screen(TextScreen("Skipped files", skipped_text(event.skipped, palette_of(self))))

    def action_open(self) -> None:
        if self.selected:
            self._user_moved = True
            self.open_hit(self.selected)
        elif self.results is None and self._guide.overview.chosen is SKIPPED:
            self.action_skipped()
        elif self.results is None:
            self._guide.go(self._guide.overview.chosen)

    def _fit_strips(self, size: Size) -> None:
        are_shown = size.height >= _STRIPS_HEIGHT if self._wants_strips is None else self._wants_strips
        bins = max(min(size.width - _STRIP_LABELS, 100), 10) if are_shown else 0
        if bins != self.request.strip_bins:
            self._ask(self.request._replace(strip_bins=bins))

    def _log_query(self) -> None:
        if self.results and self._answered == self.request and not self.request.inside:
            self._feedback.settle(self.results)
            self._guide.note()

    def _search_with(self, query: str, settings: Settings, inside: Hit | None = None) -> None:
        self._user_moved = False
        self._ask(self.request._replace(query=query, settings=settings, inside=inside))
        self._query_bar.replace_query(query)

    def _ask(self, request: messages.Request) -> None:
        self.request = request
        self._engine.search(request)

    def _search_again_in(self, seconds: float) -> None:
        def search() -> None:
            self._refresh_at = math.inf
            self._engine.search(self.request)

        if time.monotonic() + seconds < self._refresh_at:
            self._refresh_at = time.monotonic() + seconds
            self.set_timer(seconds, search)

    def _draw(self, hold_place: bool) -> None:
        results, palette = self.results, palette_of(self)
        self._query_bar.show_terms(results, self._strips)
        self._main.only = self.request.only
        self._main.grade_of = partial(self._feedback.grade_of, results.settled if results else "")
        self._query_bar.show_remarks(results, self.request.rerank)
        self._status_bar.show(self.counts, self.activity)
        if results and self.view is self._sides and not self._sides.hits_of(results):
            self._sides.active = self._sides.lists[-1]
        hits, self.selected = self._with_selection(self.view.hits_of(results) if results else [])
        has_overview = results is None and self.counts is not None and self.counts.files > 0
        self._body.set_class(not hits, "-empty")
        self._body.set_class(has_overview, "-overview")
        self._body.set_class(self.view is self._sides, "-sides")
        if results and hits:
            self.view.show(results, hits, self.selected, hold_place)
            if not hold_place:
                self.call_after_refresh(self._mark_selection)
            self._show_selected()
        elif has_overview and self.counts:
            self._guide.survey(self.counts)
        else:
            self._notice.update(
                nothing_found(results, self.request.only, palette) if results else welcome(self.counts, palette)
            )

    def _with_selection(self, hits: list[Hit]) -> tuple[list[Hit], Hit | None]:
        """Once the user has chosen a document, it stays chosen, and in the list, for as long as its file does."""
        if not (self._user_moved and self.selected and hits):
            return hits, hits[0] if hits else None
        if same := next((hit for hit in hits if hit.key == self.selected.key), None):
            return hits, same
        if self._engine.is_unchanged(self.selected):
            kept = dataclasses.replace(self.selected, rank=0)
            return [*hits, kept], kept
        return hits, hits[min(self.view.active.selected or 0, len(hits) - 1)]

    def _choose(self, hit: Hit) -> None:
        self._user_moved, self.selected = True, hit
        self._mark_selection()
        if (self.view.active.selected or 0) + self.view.active.page_rows >= len(self.view.active.hits):
            self.on_hit_list_neared_end()
        self._show_selected()

    def _mark_selection(self) -> None:
        for hits in self.view.lists:
            hits.select(self.selected)

    def _show_selected(self) -> None:
        hit, results = self.selected, self.results
        if hit is None or results is None:
            return
        if not self._preview.is_showing(hit, results):  # else its explained form stays until the new one is ready
            self._preview.show(hit, results)
        if self._explain_timer:
            self._explain_timer.stop()
        delay = _EXPLAIN_MOVED_SECONDS if self._user_moved else _EXPLAIN_SECONDS
        self._explain_timer = self.set_timer(delay, lambda: self._engine.explain(hit, self._shades))
