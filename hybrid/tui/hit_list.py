"""A list of hits that draws only its visible rows. It never takes the focus, which stays in the query."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from hybrid.display.palette import Palette
from hybrid.results import Hit
from hybrid.tui.lines import strip_of
from hybrid.tui.themes import palette_of

RowText = Callable[[Hit, Palette, int], list[Text]]
"""A hit's lines, for a width."""


class HitList(ScrollView, can_focus=False):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"hit-list--selected"}

    @dataclass
    class Picked(Message):
        source: "HitList"
        hit: Hit
        twice: bool

    class NearedEnd(Message):
        pass

    def __init__(self, row_text: RowText, id: str) -> None:
        super().__init__(id=id)
        self.hits: list[Hit] = []
        self.selected: int | None = None
        self.row_height = 1
        self._row_text = row_text
        self._lines: dict[tuple[int, int], list[Text]] = {}
        self._strips: dict[tuple[int, int, Style], tuple[Text, Strip]] = {}

    @property
    def page_rows(self) -> int:
        return max(self.size.height // self.row_height, 1)

    def show(self, hits: list[Hit], selected: Hit | None, hold_place: bool) -> None:
        """With `hold_place` the selected hit stays on its line of the screen, unless the list is at its top."""
        line = None if self.selected is None else self.selected * self.row_height - self.scroll_y
        self.hits, self._lines = hits, {}
        self.virtual_size = Size(0, len(hits) * self.row_height)
        self.selected = self._index_of(selected)
        if not hold_place:
            self.scroll_to(y=0, animate=False, force=True, immediate=True)
        elif line is not None and self.selected is not None and (self.scroll_y or self.selected >= self.page_rows):
            self.scroll_to(y=self.selected * self.row_height - line, animate=False, force=True, immediate=True)
        self.refresh()

    def select(self, hit: Hit | None) -> None:
        before, self.selected = self.selected, self._index_of(hit)
        self.reveal()
        for index in {before, self.selected} - {None} if before != self.selected else ():
            self.refresh_lines((index or 0) * self.row_height, self.row_height)

    def reveal(self) -> None:
        if self.selected is not None:
            row = Region(0, self.selected * self.row_height, 1, self.row_height)
            self.scroll_to_region(row, animate=False, immediate=True, force=True, x_axis=False)

    def render_line(self, y: int) -> Strip:
        index, part = divmod(y + self.scroll_offset.y, self.row_height)
        width, style = self.scrollable_content_region.width, self.rich_style
        if index >= len(self.hits):
            return Strip.blank(width, style)
        if (index, width) not in self._lines:
            self._lines[index, width] = self._row_text(self.hits[index], palette_of(self), width - 1)
        is_selected = index == self.selected
        if is_selected:
            style += self.get_component_rich_style("hit-list--selected")
        line = Text.assemble("▌" if is_selected else " ", self._lines[index, width][part])
        drawn, strip = self._strips.get((y, width, style), (None, None))
        if strip is None or drawn != line:  # an update of the results leaves most lines as they were
            strip = strip_of(line, self, width, style)
            self._strips[y, width, style] = line, strip
        return strip

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if new_value > old_value and new_value + self.size.height >= self.max_scroll_y:
            self.post_message(self.NearedEnd())

    def on_click(self, event: events.Click) -> None:
        index = (event.y + self.scroll_offset.y) // self.row_height
        if index < len(self.hits):
            self.post_message(self.Picked(self, self.hits[index], twice=event.chain == 2))

    def _index_of(self, hit: Hit | None) -> int | None:
        return next((index for index, each in enumerate(self.hits) if hit and each.key == hit.key), None)
