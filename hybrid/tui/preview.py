"""The selected hit: its passage with both kinds of match, and the arithmetic of its score."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.widgets import Static

from hybrid.display.hit_text import breakdown, name_of, place_of
from hybrid.display.why_text import shading_summary
from hybrid.findings import Shading
from hybrid.results import Hit, Results
from hybrid.tui.passage_lines import best_view, lines_of
from hybrid.tui.themes import palette_of


class Preview(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self._title, self._passage, self._breakdown = Static(id="place"), Static(id="passage"), Static(id="breakdown")
        self._scroller = VerticalScroll(self._passage, can_focus=False)
        self._shown: tuple[Hit, Results] | None = None
        self._shading: Shading | None = None
        self._lines: list[Text] = []
        self._scrolled_by_user = False

    def compose(self) -> ComposeResult:
        yield self._title
        yield self._scroller
        yield self._breakdown

    def is_showing(self, hit: Hit, results: Results) -> bool:
        if self._shown is None:
            return False
        shown, shown_results = self._shown
        same_search = all(
            getattr(shown_results, name) == getattr(results, name) for name in ("query", "mode", "settings")
        )
        return same_search and (shown.key, shown.text, shown.reranked) == (hit.key, hit.text, hit.reranked)

    def show(self, hit: Hit, results: Results, shading: Shading | None = None) -> None:
        if not self.is_showing(hit, results):
            self._scrolled_by_user = False
        self._shown, self._shading = (hit, results), shading
        self.redraw()

    def scroll_passage(self, lines: int) -> None:
        self._scrolled_by_user = True
        self._scroller.scroll_relative(y=lines, animate=False)

    def redraw(self) -> None:
        if self._shown is None:
            return
        (hit, results), palette = self._shown, palette_of(self)
        name = " · ".join(filter(None, [name_of(hit) if hit.title or hit.headings else "", hit.date]))
        self._title.update(Text.assemble((place_of(hit), "bold"), (f"  {name}", palette.muted)), layout=False)
        width = max(self.size.width - 1, 10)  # less the scrollbar
        self._lines = lines_of(hit, self._shading, palette, self.app.console, width)
        self._passage.update(Text("\n").join(self._lines))
        scores = breakdown(hit, results, palette, max_terms=max(self.size.height // 4, 3))
        if self._shading:
            excerpt = hit.other if hit.other and hit.other.passage == self._shading.passage else hit
            scores.append(
                Text.assemble(("shaded ", f"bold {palette.meaning}"), shading_summary(excerpt, self._shading, palette))
            )
        for line in scores:
            if not line.plain.startswith(("vector", "missed")):  # a term's line is a row of a table, and must not wrap
                line.truncate(self.size.width, overflow="ellipsis")
        self._breakdown.update(Text("\n").join(scores))
        if not self._scrolled_by_user:
            self.call_after_refresh(self._scroll_to_matches)

    def on_resize(self) -> None:
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self._scrolled_by_user = True

    def _scroll_to_matches(self) -> None:
        top = best_view(self._lines, palette_of(self), self._scroller.size.height)
        self._scroller.scroll_to(y=top, animate=False, immediate=True)
