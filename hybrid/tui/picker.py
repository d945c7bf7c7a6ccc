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

    def __init__(self, files: dict[str, str]) -> None:
        """`files` has what to show for each path, with the likeliest first."""
        super().__init__()
        self._files = files
        self._searched = "", [(shown.casefold(), path) for path, shown in files.items()]
        self._all, self._shown, self._chosen = self._searched[1], list(files)[:_ROWS], 0
        self._input, self._rows = Input(placeholder="a few letters of its path", compact=True), Static()
        self._input.cursor_blink = False

    def compose(self) -> ComposeResult:
        box = Vertical(self._input, self._rows, classes="dialog")
        box.border_title, box.border_subtitle = "Why not this file?", "Enter inspects · Esc closes"
        yield box

    def on_mount(self) -> None:
        self._draw()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        letters = "".join(event.value.casefold().split())
        before, left = self._searched
        holds = re.compile("".join(f"[^{re.escape(each)}]*+{re.escape(each)}" for each in letters)).match
        left = [each for each in (left if letters.startswith(before) else self._all) if holds(each[0])]
        self._searched, words = (letters, left), event.value.casefold().split()
        best = heapq.nsmallest(_ROWS, left, key=lambda each: _distance(words, each[0])) if words else left[:_ROWS]
        self._shown, self._chosen = [path for _, path in best], 0
        self._draw()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.dismiss(self._shown[self._chosen] if self._shown else event.value.strip() or None)

    def action_move(self, step: int) -> None:
        self._chosen = min(max(self._chosen + step, 0), max(len(self._shown) - 1, 0))
        self._draw()

    def _draw(self) -> None:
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
