"""The selected hit: its passage with both kinds of match, and the arithmetic of its score."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical

from hybrid.display.hit_text import breakdown, name_of, place_of
from hybrid.display.why_text import shading_summary
from hybrid.findings import Shading
from hybrid.results import Hit, Results
from hybrid.tui.lines import Lines, ScrolledLines
from hybrid.tui.passage_lines import best_view, lines_of
from hybrid.tui.themes import palette_of


class Preview(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self._title, self._passage, self._breakdown = (
            Lines(id="place"),
            ScrolledLines(id="passage"),
            Lines(id="breakdown"),
        )
        self._shown: tuple[Hit, Results] | None = None
        self._shading: Shading | None = None
        self._scrolled_by_user = False

    def compose(self) -> ComposeResult:
        yield self._title
        yield self._passage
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
        self._passage.scroll_relative(y=lines, animate=False)

    def redraw(self) -> None:
        if self._shown is None:
            return
        (hit, results), palette = self._shown, palette_of(self)
        name = " · ".join(filter(None, [name_of(hit) if hit.title or hit.headings else "", hit.date]))
        self._title.show(Text.assemble((place_of(hit), "bold"), (f"  {name}", palette.muted)))
        width = max(self.size.width - 1, 10)  # less the scrollbar
        lines = lines_of(hit, self._shading, palette, self.app.console, width)
        scores = breakdown(hit, results, palette, max_terms=max(self.size.height // 4, 3))
        if self._shading:
            excerpt = hit.other if hit.other and hit.other.passage == self._shading.passage else hit
            scores.append(
                Text.assemble(("shaded ", f"bold {palette.meaning}"), shading_summary(excerpt, self._shading, palette))
            )
        rows: list[Text] = []
        for line in scores:  # a term's line is a row of a table, and must not wrap
            rows += line.wrap(self.app.console, width) if line.plain.startswith(("vector", "missed")) else [line]
        rows = rows[: max(self.size.height * 3 // 5 - 1, 1)]
        self._breakdown.styles.height = len(rows) + 1
        self._breakdown.show(*rows)
        height = self.size.height - len(rows) - 2
        self._passage.show(lines, None if self._scrolled_by_user else best_view(lines, palette, height))
        if not self._scrolled_by_user and height != self._passage.size.height:  # it could not scroll as far yet
            self.call_after_refresh(self._scroll_to_matches)

    def on_resize(self) -> None:
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self._scrolled_by_user = True

    def _scroll_to_matches(self) -> None:
        lines = self._passage.lines
        self._passage.show(lines, best_view(lines, palette_of(self), self._passage.size.height))
