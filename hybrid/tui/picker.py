"""A fuzzy file picker."""

import heapq
import os
import re
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from hybrid.display.words import one_line
from hybrid.tui.menu import ChoiceScreen, Row
from hybrid.tui.themes import palette_of

_ROWS = 40
_NOTHING = "No indexed file has these letters. Enter takes them as a path or a record's id."


class FilePicker(ChoiceScreen):
    """Gives a path or, where none matches, what was typed: an ignored file, or a record's id."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("f3", "dismiss(None)")]

    def __init__(self, title: str) -> None:
        super().__init__(title, "a few letters of its path")
        self._files: dict[str, str] = {}
        self._all: list[tuple[str, str]] = []
        self._searched = "", self._all

    def offer_files(self, files: dict[str, str]) -> None:
        """What to show for each path, with the likeliest first."""
        self._files, self._all = files, [(shown.casefold(), path) for path, shown in files.items()]
        self._searched = "", self._all
        self.offer([])

    def narrowed(self, rows: list[Row], typed: str) -> list[Row]:
        letters = "".join(typed.casefold().split())
        before, left = self._searched
        holds = re.compile("".join(f"[^{re.escape(each)}]*+{re.escape(each)}" for each in letters)).match
        left = [each for each in (left if letters.startswith(before) else self._all) if holds(each[0])]
        self._searched, words = (letters, left), typed.casefold().split()
        best = heapq.nsmallest(_ROWS, left, key=lambda each: _distance(words, each[0])) if words else left[:_ROWS]
        found = [Row(Text(one_line(self._files[path])), path) for _, path in best]
        return found or [Row(Text(_NOTHING, palette_of(self).muted))]

    def answer(self) -> str | None:
        return self.menu.chosen or self.input.value.strip() or None


def _distance(words: list[str], path: str) -> tuple[int, bool, int]:
    """Whole words beat scattered letters, the name beats the folders, and then the shorter path wins."""
    return sum(word not in path for word in words), words[-1] not in os.path.basename(path), len(path)
