"""A whole document. Its place is a passage and a line in it, so only the passages in sight are ever laid out."""

import functools
from bisect import bisect_left, bisect_right
from typing import TYPE_CHECKING

from rich.text import Text
from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from hybrid.display.hit_text import highlighted, own_place
from hybrid.display.words import one_line
from hybrid.tui.lines import strip_of
from hybrid.tui.passage_lines import best_view, is_prose, wrapped
from hybrid.tui.themes import palette_of

if TYPE_CHECKING:
    from hybrid import Reading

_MARGIN, _STRIP = 2, 4  # columns
_WIDEST = 110
_LINES_ABOVE = 2


class DocumentView(Widget):
    class Moved(Message):
        pass

    def __init__(self, reading: "Reading") -> None:
        super().__init__()
        self.reading, self.current = reading, reading.start
        """The passage that was jumped to, for as long as it is in sight; otherwise the first that is."""
        self._by_words, self._by_meaning = sorted(reading.by_words), sorted(reading.by_meaning)
        self.stops = sorted({*self._by_words, *self._by_meaning})
        self._top, self._shown = (reading.start, 0), list[tuple[int, Text]]()
        self._lines_of = functools.lru_cache(maxsize=64)(self._lay_out)

    def go_to(self, passage: int) -> None:
        self.current = passage = min(max(passage, 0), self.reading.passages - 1)
        self._top = passage, best_view(self._lines_of(passage), palette_of(self), self.size.height - _LINES_ABOVE)
        self.scroll_lines(-_LINES_ABOVE)

    def jump(self, step: int) -> None:
        """To the next or the previous match, round the ends."""
        if self.stops:
            at = bisect_right(self.stops, self.current) if step > 0 else bisect_left(self.stops, self.current) - 1
            self.go_to(self.stops[at % len(self.stops)])

    def scroll_lines(self, step: int) -> None:
        self._move(step)
        self._move(len(self._in_sight()) - self.size.height)  # the last line stays at the foot
        self._shown = self._in_sight()
        if self._shown and not self._shown[0][0] <= self.current <= self._shown[-1][0]:
            self.current = self._shown[0][0]
        self.post_message(self.Moved())
        self.refresh()

    def render_line(self, y: int) -> Strip:
        palette, width = palette_of(self), self.size.width
        passage, text = self._shown[y] if y < len(self._shown) else (-1, Text())
        line = Text.assemble(
            ("▌" if passage == self.current else " ", palette.muted),
            ("▏" if _holds(self._by_meaning, passage, passage + 1) else " ", palette.meaning),
            text,
        )
        line.truncate(max(width - _STRIP, 0), pad=True)
        start, stop = self._passages_at(y)
        line.append(" ›" if self._shown and start <= self._shown[-1][0] and self._shown[0][0] < stop else "  ")
        for matches, mark, colour in ((self._by_words, "█", palette.words), (self._by_meaning, "▒", palette.meaning)):
            line.append(*((mark, colour) if _holds(matches, start, stop) else ("·", palette.muted)))
        return strip_of(line, self, width, self.rich_style)

    def on_resize(self) -> None:
        self._lines_of.cache_clear()
        self.go_to(self.current)

    def on_click(self, event: events.Click) -> None:
        if event.x >= self.size.width - _STRIP:
            start, stop = self._passages_at(event.y)
            self.go_to(self.stops[bisect_left(self.stops, start)] if _holds(self.stops, start, stop) else start)
        elif event.y < len(self._shown):
            self.current = self._shown[event.y][0]
            self.scroll_lines(0)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(3)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-3)

    def _passages_at(self, y: int) -> tuple[int, int]:
        """Those that a line of the strip stands for."""
        start, stop = (each * self.reading.passages // max(self.size.height, 1) for each in (y, y + 1))
        return start, max(stop, start + 1)

    def _move(self, step: int) -> None:
        passage, line = self._top[0], self._top[1] + step
        while line < 0 and passage > 0:
            passage -= 1
            line += len(self._lines_of(passage))
        while line >= len(self._lines_of(passage)) and passage < self.reading.passages - 1:
            passage, line = passage + 1, line - len(self._lines_of(passage))
        self._top = passage, min(max(line, 0), len(self._lines_of(passage)) - 1)

    def _in_sight(self) -> list[tuple[int, Text]]:
        (passage, skipped), lines = self._top, list[tuple[int, Text]]()
        while len(lines) < self.size.height and passage < self.reading.passages:
            lines += ((passage, line) for line in self._lines_of(passage)[skipped:])
            passage, skipped = passage + 1, 0
        return lines[: self.size.height]

    def _lay_out(self, passage: int) -> list[Text]:
        excerpt, palette = self.reading.passage(passage), palette_of(self)
        width = min(max(self.size.width - _MARGIN - _STRIP, 10), _WIDEST)
        lines = wrapped(highlighted(excerpt, palette), is_prose(self.reading.hit), self.app.console, width)
        is_new_place = not passage or self.reading.passage(passage - 1).location != excerpt.location
        if own_place(excerpt) and is_new_place:
            lines.insert(0, Text(f"── {one_line(own_place(excerpt))} ──", palette.muted))
        return [*lines, Text()]


def _holds(passages: list[int], start: int, stop: int) -> bool:
    return bisect_left(passages, start) < bisect_left(passages, stop)
