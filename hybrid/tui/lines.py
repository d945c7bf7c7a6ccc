"""Widgets that draw ready lines of text, and only those that are in sight and have changed.

Textual's Static converts, measures and wraps all its text at every update, which took most of a keystroke's time.
"""

from rich.style import Style
from rich.text import Text
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget


def strip_of(line: Text, widget: Widget, width: int, style: Style) -> Strip:
    line = line.copy()
    line.truncate(width, overflow="ellipsis", pad=True)
    if line.style:
        style += widget.app.console.get_style(line.style)
    return Strip(line.render(widget.app.console), width).apply_style(style)


def _is_same(one: Text, other: Text) -> bool:
    return one == other and one.style == other.style


class Lines(Widget):
    """Its size is the stylesheet's business. A line that is too long ends in an ellipsis."""

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.lines: list[Text] = []

    def show(self, *lines: Text) -> None:
        before, self.lines = self.lines, list(lines)
        for y in range(max(len(before), len(lines))):
            if y >= min(len(before), len(lines)) or not _is_same(before[y], lines[y]):
                self.refresh(Region(0, y, self.size.width, 1))

    def render_line(self, y: int) -> Strip:
        line, width = self.lines[y] if y < len(self.lines) else Text(), self.size.width
        if self.styles.text_align == "right" and line.cell_len < width:
            line = Text.assemble(" " * (width - line.cell_len), line)
        return strip_of(line, self, width, self.rich_style)


class ScrolledLines(ScrollView, can_focus=False):
    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.lines: list[Text] = []

    def show(self, lines: list[Text], top: int | None = None) -> None:
        if len(lines) != len(self.lines) or not all(map(_is_same, lines, self.lines)):
            self.lines, self.virtual_size = lines, Size(0, len(lines))
            self.refresh()
        if top is not None:
            self.scroll_to(y=top, animate=False, force=True, immediate=True)

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        line = self.lines[y] if y < len(self.lines) else Text()
        return strip_of(line, self, self.scrollable_content_region.width, self.rich_style)
