"""The lines above and below the results."""

from pathlib import Path

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Input, Static

from hybrid.display.progress_text import progress_text
from hybrid.display.words import counted, one_line, percent
from hybrid.results import Activity, Counts, Results
from hybrid.tui.engine import Request
from hybrid.tui.themes import palette_of

_MAX_TITLE = 20
_KEYS, _MORE_KEYS = "F2 sides  F1 help", "Tab passages  F2 sides  F1 help"
_MODE_NAMES = {"hybrid": "hybrid", "lexical": "words", "dense": "meaning"}


class QueryInput(Input, inherit_bindings=False):
    BINDINGS = Input.BINDINGS  # without those for scrolling, whose keys move through the hits

    async def on_key(self, event: events.Key) -> None:
        """Textual runs a bound key only after it has bubbled up, so in a burst of keys later letters overtake it."""
        if not event.is_printable and (active := self.screen.active_bindings.get(event.key)):
            event.stop().prevent_default()
            await self.app.run_action(active.binding.action, active.node)


class QueryBar(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self.title = ""
        self.input = QueryInput(placeholder="type to search", compact=True, select_on_focus=False)
        self.input.cursor_blink = False  # an idle UI draws nothing
        self._folder, self._mode = Static("❯", id="folder"), Static(id="mode")
        self._terms, self._work = Static(id="terms"), Static(id="work")

    def compose(self) -> ComposeResult:
        yield Horizontal(self._folder, self.input, self._mode)
        yield Horizontal(self._terms, self._work)

    def show_mode(self, request: Request, results: Results | None) -> None:
        title = one_line(request.inside.id) if request.inside else self.title
        self._folder.update(Text(f"{title if len(title) <= _MAX_TITLE else Path(title).name[:_MAX_TITLE]} ❯"))
        parts = [_MODE_NAMES[request.mode], "all words" if request.settings.all_words else ""]
        parts.append(f"{results.stats.latency_ms['total']:.0f} ms" if results else "")
        self._mode.update(Text(" · ".join(filter(None, parts))))

    def show_terms(self, results: Results | None) -> None:
        """Each term with the number of passages that hold it, and what finding them cost."""
        palette, terms, work = palette_of(self), Text(), ""
        if results and results.mode != "dense":
            for term in results.query_terms:
                terms.append(
                    one_line(f"{'+' * term.required}{'=' * term.term.startswith('=')}{term.word}"),
                    palette.words if term.df else palette.problem,
                )
                terms.append(f" {term.df:,}   " if term.df else " none   ", palette.muted)
            work = f"{counted(results.stats.postings_scanned, 'posting')} · {results.stats.passages_scored:,} scored"
        self._terms.update(terms, layout=False)
        self._work.update(Text(work), layout=False)


class StatusBar(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self._problem, self._state, self._keys = Static(id="problem"), Static(id="state"), Static(_KEYS, id="keys")

    def compose(self) -> ComposeResult:
        yield self._problem
        yield Horizontal(self._state, self._keys)

    def show(self, counts: Counts | None, activity: Activity) -> None:
        problem = activity.words_problem or (activity.vectors_problem and f"Words only: {activity.vectors_problem}")
        self._problem.display = bool(problem)
        if problem:
            self._problem.update(Text(one_line(problem)))

        parts = [counted(counts.files, "file"), counted(counts.passages, "passage")] if counts else []
        vectors = activity.vectors
        if working := activity.words or (vectors if vectors and vectors.stage != "embedding" else None):
            parts = [progress_text(working, bar_cells=8), *parts[:1]]
        elif counts:
            left = "paused" if activity.paused and counts.embedded < 1 else vectors.time_left if vectors else ""
            parts.append(f"vectors {percent(counts.embedded)}{f' ({left})' if left else ''}")
            parts += [f"{counts.skipped:,} skipped (F8)"] if counts.skipped else []
        state = " · ".join(parts) or "starting…"
        self._state.update(Text(state), layout=False)
        keys = _MORE_KEYS if len(state) + len(_MORE_KEYS) + 3 <= self.app.size.width else _KEYS
        if keys != self._keys.content:
            self._keys.update(keys)
