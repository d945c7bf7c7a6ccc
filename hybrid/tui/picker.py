"""A fuzzy file picker."""

import heapq
import os
import re
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from hybrid.display.words import one_line
from hybrid.tui.themes import palette_of

_ROWS = 12


class FilePicker(ModalScreen[str | None]):
    """Gives a path or, where none matches, what was typed: an ignored file, or a record's id."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,f3", "dismiss(None)"),
        Binding("down,ctrl+n,ctrl+т", "move(1)"),
        Binding("up,ctrl+p,ctrl+з", "move(-1)"),
    ]

    def __init__(self, title: str) -> None:
        """It takes keys at once, and its files when they come."""
        super().__init__()
        self._heading, self._is_submitted = title, False
        self._files: dict[str, str] | None = None
        self._all: list[tuple[str, str]] = []
        self._searched, self._shown, self._chosen = ("", self._all), list[str](), 0
        self._input, self._rows = Input(placeholder="a few letters of its path", compact=True), Static()
        self._input.cursor_blink = False

    def offer(self, files: dict[str, str]) -> None:
        """What to show for each path, with the likeliest first."""
        self._files, self._all = files, [(shown.casefold(), path) for path, shown in files.items()]
        self._searched = "", self._all
        self._filter(self._input.value)
        if self._is_submitted:
            self._submit()

    def compose(self) -> ComposeResult:
        box = Vertical(self._input, self._rows, classes="dialog")
        box.border_title, box.border_subtitle = self._heading, "Enter chooses · Esc closes"
        yield box

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self._filter(event.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self._is_submitted = True
        self._submit()

    def _submit(self) -> None:
        if self._files is not None and self.is_current:
            self.dismiss(self._shown[self._chosen] if self._shown else self._input.value.strip() or None)

    def _filter(self, typed: str) -> None:
        letters = "".join(typed.casefold().split())
        before, left = self._searched
        holds = re.compile("".join(f"[^{re.escape(each)}]*+{re.escape(each)}" for each in letters)).match
        left = [each for each in (left if letters.startswith(before) else self._all) if holds(each[0])]
        self._searched, words = (letters, left), typed.casefold().split()
        best = heapq.nsmallest(_ROWS, left, key=lambda each: _distance(words, each[0])) if words else left[:_ROWS]
        self._shown, self._chosen = [path for _, path in best], 0
        self._draw()

    def action_move(self, step: int) -> None:
        self._chosen = min(max(self._chosen + step, 0), max(len(self._shown) - 1, 0))
        self._draw()

    def _draw(self) -> None:
        if self._files is None:
            return
        rows = [
            Text(
                f"{'▌' if place == self._chosen else ' '}{one_line(self._files[path])}",
                "bold" * (place == self._chosen),
            )
            for place, path in enumerate(self._shown)
        ]
        nothing = Text(
            " No indexed file has these letters. Enter takes them as a path or a record's id.", palette_of(self).muted
        )
        self._rows.update(Text("\n").join(rows or [nothing]))


def _distance(words: list[str], path: str) -> tuple[int, bool, int]:
    """Whole words beat scattered letters, the name beats the folders, and then the shorter path wins."""
    return sum(word not in path for word in words), words[-1] not in os.path.basename(path), len(path)
