"""The two views of the results: one fused list, and the three lists side by side."""

from collections.abc import Callable, Container
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Static

from hybrid.display.palette import Palette
from hybrid.results import FoundBy, Hit, Results
from hybrid.settings import Mode
from hybrid.tui import rows
from hybrid.tui.hit_list import HitList
from hybrid.tui.lines import Lines
from hybrid.tui.themes import palette_of

_COLUMNS: dict[Mode, str] = {"lexical": "words · BM25", "dense": "meaning · cosine", "hybrid": "fused · RRF"}
_OVERLAP_DEPTH = 10
_ROOMY_HEIGHT = 24  # from here on each hit gets a second line, with its best words


class MainList(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self._mode: Mode = "hybrid"
        self.only: FoundBy | None = None
        self.grade_of: Callable[[Hit], int | None] = lambda _: None
        self.marked: Container[object] = ()
        self.before: dict[object, int] | None = None  # ranks to show the moves from
        self._columns, self._legend = Lines(id="columns"), Lines(id="legend")
        self.active = HitList(self._row, id="hits")
        self.lists = [self.active]

    def compose(self) -> ComposeResult:
        with Horizontal(classes="list-header"):
            yield self._columns
            yield self._legend
        yield self.active

    def show(self, results: Results, hits: list[Hit], selected: Hit | None, hold_place: bool) -> None:
        palette, self._mode = palette_of(self), results.mode
        self._columns.show(rows.main_header(results.mode, results.settings, palette))
        legend = rows.legend(palette, with_pending=results.stats.embedded < 1)
        self._legend.show(Text(f"found by {self.only} alone, and why", palette.of(self.only)) if self.only else legend)
        self.active.row_height = self._row_height()
        self.active.show(hits, selected, hold_place)

    def hits_of(self, results: Results) -> list[Hit]:
        if self.only is None:
            return results.hits
        own = results.dense_hits if self.only == "meaning" else results.lexical_hits
        return [hit for hit in own if hit.found_by != "both"]

    def on_resize(self) -> None:
        hits = self.active
        hits.row_height = self._row_height()
        selected = None if hits.selected is None else hits.hits[hits.selected]
        hits.show(hits.hits, selected, hold_place=False)
        hits.call_after_refresh(hits.reveal)

    def _row_height(self) -> int:
        return 2 if self.only or self.size.height >= _ROOMY_HEIGHT else 1

    def _row(self, hit: Hit, palette: Palette, width: int) -> list[Text]:
        return rows.main_row(hit, palette, width, self._mode, self.before, self.grade_of(hit), hit.key in self.marked)


class SideLists(Horizontal):
    """The selected document is marked in every list that has it."""

    def __init__(self) -> None:
        super().__init__()
        self._headers = [Static(classes="list-header") for _ in _COLUMNS]
        self.lists = [HitList(partial(rows.side_row, mode=mode), id=mode) for mode in _COLUMNS]
        self.active, self._overlap = self.lists[-1], ""

    def compose(self) -> ComposeResult:
        for header, hits in zip(self._headers, self.lists, strict=True):
            yield Vertical(header, hits, classes="side")

    def show(self, results: Results, hits: list[Hit], selected: Hit | None, hold_place: bool) -> None:
        for column, own in zip(self.lists, _columns_of(results), strict=True):
            column.show(hits if column is self.active else own, selected, hold_place)
        shared = {hit.key for hit in results.lexical_hits[:_OVERLAP_DEPTH]} & {
            hit.key for hit in results.dense_hits[:_OVERLAP_DEPTH]
        }
        self._overlap = f" {len(shared)}/{_OVERLAP_DEPTH} shared"
        self.activate(self.active)

    def hits_of(self, results: Results) -> list[Hit]:
        return _columns_of(results)[self.lists.index(self.active)]

    def activate(self, active: HitList) -> None:
        self.active, palette = active, palette_of(self)
        colours = (palette.words, palette.meaning, palette.both)
        for header, column, title, colour in zip(self._headers, self.lists, _COLUMNS.values(), colours, strict=True):
            style = f"bold reverse {colour}" if column is active else colour
            empty = " nothing" if not column.hits else self._overlap * (column is self.lists[-1])
            header.update(Text.assemble(" ", (f" {title} ", style), (empty, palette.muted)), layout=False)

    def next_filled(self, step: int) -> HitList:
        start = self.lists.index(self.active)
        others = (self.lists[(start + step * turn) % len(self.lists)] for turn in (1, 2))
        return next((column for column in others if column.hits), self.active)


def _columns_of(results: Results) -> list[list[Hit]]:
    return [results.lexical_hits, results.dense_hits, results.hits]
