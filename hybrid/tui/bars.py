"""The lines above and below the results."""

from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.suggester import SuggestionReady
from textual.widgets import Input, Static

from hybrid.display.engine_text import strip_lines
from hybrid.display.progress_text import progress_text
from hybrid.display.remarks import WEAK, corrections_text, matches_text, work_text
from hybrid.display.words import counted, one_line, percent
from hybrid.findings import TermStrip
from hybrid.progress import Progress
from hybrid.results import Results
from hybrid.state import Activity, Counts
from hybrid.tui.keys import KEYS
from hybrid.tui.lines import Lines
from hybrid.tui.messages import Request
from hybrid.tui.themes import palette_of

_MAX_TITLE = 20
_MAX_STRIPS = 6
_MAX_ALTERNATIVES = 3
_ROOMY_WIDTH = 110
_WORK_WIDTHS = (24, 58)  # narrow and roomy; fixed, so that a keystroke lays nothing out
_HINTS = ("F2 sides", "^B narrow", "^E similar", "^D read", "F3 why not", "^K commands")  # the last are dropped last
_APP_KEYS = {each.key for each in Binding.make_bindings(KEYS)} - {"enter"}
_MODE_NAMES = {"hybrid": "hybrid", "lexical": "words", "dense": "meaning"}


class QueryInput(Input, inherit_bindings=False):
    # Without those for scrolling, whose keys move through the hits, and without the keys that the app has.
    BINDINGS: ClassVar[list[BindingType]] = [
        *(each for each in Binding.make_bindings(Input.BINDINGS) if each.key not in _APP_KEYS),
        Binding("ctrl+ф", "home"),
        Binding("ctrl+г", "delete_left_all"),
        Binding("ctrl+ц", "delete_left_word"),
    ]

    @property
    def content_width(self) -> int:
        """Steady while the query fits, since each change lays the whole screen out."""
        return max(super().content_width, self.size.width)

    async def on_key(self, event: events.Key) -> None:
        """Textual runs a bound key only after it has bubbled up, so in a burst of keys later letters overtake it."""
        if self.app.screen is not self.screen:  # an earlier key of the burst has opened another
            event.stop().prevent_default()
            self.app.post_message(events.Key(event.key, event.character))
        elif (not event.is_printable or event.key.startswith("alt+")) and (
            active := self.screen.active_bindings.get(event.key)
        ):
            event.stop().prevent_default()
            await self.app.run_action(active.binding.action, active.node)

    def on_paste(self, event: events.Paste) -> None:
        """Textual would keep only the first line."""
        event.text = " ".join(event.text.splitlines())


class QueryBar(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self.title = ""
        self.input = QueryInput(placeholder="type to search", compact=True, select_on_focus=False)
        self.input.cursor_blink = False  # an idle UI draws nothing
        self._folder, self._mode = Static("❯", id="folder"), Lines(id="mode")
        self._terms, self._work = Lines(id="terms"), Lines(id="work")
        self._remarks = Lines(id="remarks")
        self._strips, self._strip_count = Lines(id="strips"), 0

    def compose(self) -> ComposeResult:
        yield Horizontal(self._folder, self.input, self._mode)
        yield self._strips
        yield Horizontal(self._terms, self._work)
        yield self._remarks

    def replace_query(self, query: str) -> None:
        self.input.value = query
        self.input.cursor_position = len(query)

    def show_mode(self, request: Request, results: Results | None) -> None:
        title = one_line(request.inside.id) if request.inside else self.title
        prompt = Text(f"{title if len(title) <= _MAX_TITLE else Path(title).name[:_MAX_TITLE]} ❯")
        if prompt != self._folder.content:
            self._folder.update(prompt)
        parts = [_MODE_NAMES[request.mode], "all words" if request.settings.all_words else ""]
        parts += ["" if request.settings.typos else "as typed", "rerank" if request.rerank else ""]
        self._mode.styles.width = len(" · ".join(filter(None, [*parts, "999 ms"])))
        parts.append(f"{results.stats.latency_ms['total']:.0f} ms" if results else "")
        self._mode.show(Text(" · ".join(filter(None, parts))))

    def show_terms(self, results: Results | None, strips: list[TermStrip]) -> None:
        """Each term with the number of passages that hold it, and what finding them cost."""
        palette, terms, work = palette_of(self), Text(), ""
        strips = strips[:_MAX_STRIPS]
        self._strips.show(*strip_lines(strips, palette))
        if len(strips) != self._strip_count:
            self._strips.styles.height = self._strip_count = len(strips)
        if results and results.mode != "dense":
            for place, term in enumerate(results.query_terms):
                if place < len(strips) and not (term.also or term.required):
                    continue
                terms.append(
                    one_line("+" * term.required + term.written), palette.words if term.df else palette.problem
                )
                terms.append(one_line("".join(f"|{each}" for each in term.also[:_MAX_ALTERNATIVES])), palette.words)
                terms.append(f" {term.df:,}   " if term.df else " none   ", palette.muted)
            terms.append(one_line("   ".join(results.restrictions)), "bold")
            is_roomy = self.app.size.width >= _ROOMY_WIDTH or not results.matches
            parts = [matches_text(results.matches) if results.matches else "", work_text(results) if is_roomy else ""]
            work = " · ".join(filter(None, parts))
        self._terms.show(terms)
        self._work.show(Text(work))
        if (width := _WORK_WIDTHS[self.app.size.width >= _ROOMY_WIDTH]) != self._work.size.width:
            self._work.styles.width = width

    def show_remarks(self, results: Results | None, reranking: bool) -> None:
        """How the query was read, how good the hits are, and how the last word may go on."""
        palette, remarks = palette_of(self), []
        if results:
            remarks += [Text(one_line(note), palette.problem) for note in results.notes[:1]]
            if results.corrections:
                remarks.append(
                    Text.assemble(
                        corrections_text(results), ("" if results.dead_ends else " (F9 declines)", palette.muted)
                    )
                )
            remarks += [Text(WEAK, palette.problem)] if results.weak else []
            if reranking and results.hits and not any(hit.reranked for hit in results.hits):
                remarks.append(Text("reranking…", palette.muted))
            if results.completions and not results.corrections:
                lead = "also" if results.settled == results.query else "→"  # the key completes only half a word
                remarks.append(Text(one_line(f"{lead} {'  '.join(results.completions)}"), palette.muted))
            self.input.post_message(SuggestionReady(results.query, results.settled))
        self._remarks.show(Text("   ").join(remarks))

    def show_progress(self, progress: Progress) -> None:
        self._remarks.show(Text(f"reranker: {progress_text(progress, bar_cells=8)}"))


class StatusBar(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self._problem, self._state, self._keys = Static(id="problem"), Lines(id="state"), Static(id="keys")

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
        self._state.show(Text(state))
        hints = ("  ".join([*_HINTS[first:], "F1 help"]) for first in range(len(_HINTS)))
        keys = next((each for each in hints if len(state) + len(each) + 3 <= self.app.size.width), "F1 help")
        if keys != self._keys.content:
            self._keys.update(keys)
