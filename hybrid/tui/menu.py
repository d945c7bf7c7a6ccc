"""A list of rows to choose from, and a dialog that narrows one as the user types."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.dom import DOMNode
from textual.geometry import Region
from textual.message import Message
from textual.screen import ModalScreen
from textual.strip import Strip
from textual.widgets import Input

from hybrid.tui.keys import key_line, listed
from hybrid.tui.lines import Lines, ScrolledLines, strip_of
from hybrid.tui.themes import palette_of


class Row(NamedTuple):
    text: Text
    value: Any = None
    """None for a heading or a gap, which cannot be chosen."""


class Menu(ScrolledLines):
    """It never takes the focus, which stays where the user types."""

    COMPONENT_CLASSES: ClassVar[set[str]] = {"menu--selected"}

    @dataclass
    class Clicked(Message):
        value: Any

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self.rows: list[Row] = []
        self._at, self._has_moved = -1, False

    @property
    def chosen(self) -> Any:
        return self.rows[self._at].value if self._at >= 0 else None

    def offer(self, rows: list[Row], keep_choice: bool = False) -> None:
        before, self.rows = self.chosen if keep_choice and self._has_moved else None, rows
        places = self._places()
        self._at = next((at for at in places if rows[at].value == before), places[0] if places else -1)
        self.show([row.text for row in rows], None if keep_choice else 0)
        self.refresh()

    def move(self, step: int) -> None:
        if places := self._places():
            self._has_moved = True
            self._at = places[min(max(places.index(self._at) + step, 0), len(places) - 1)]
            top = 0 if self._at == places[0] else self._at - 1  # with its heading
            self.scroll_to_region(Region(0, top, 1, self._at + 1 - top), animate=False, immediate=True, force=True)
            self.refresh()

    def render_line(self, y: int) -> Strip:
        y, style = y + self.scroll_offset.y, self.rich_style
        line = Text.assemble("▌" if y == self._at else " ", self.lines[y] if y < len(self.lines) else "")
        style += self.get_component_rich_style("menu--selected") if y == self._at else None
        return strip_of(line, self, self.scrollable_content_region.width, style)

    def on_click(self, event: events.Click) -> None:
        if (at := event.y + self.scroll_offset.y) in self._places():
            self._at = at
            self.post_message(self.Clicked(self.chosen))

    def _places(self) -> list[int]:
        return [at for at, row in enumerate(self.rows) if row.value is not None]


class ChoiceScreen(ModalScreen[Any]):
    """Gives the chosen row's value. It takes keys at once, and its rows when they come."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss(None)"),
        Binding("down,ctrl+n,ctrl+т", "move(1)"),
        Binding("up,ctrl+p,ctrl+з", "move(-1)"),
        Binding("pagedown", "move(12)"),
        Binding("pageup", "move(-12)"),
    ]

    def __init__(self, title: str, placeholder: str = "type to narrow the list") -> None:
        super().__init__()
        self.input, self.menu, self.note = (
            Input(placeholder=placeholder, compact=True, select_on_focus=False),
            Menu("rows"),
            Lines("note"),
        )
        self.input.cursor_blink = False
        self._heading, self._is_submitted = title, False
        self._rows: list[Row] | None = None

    def compose(self) -> ComposeResult:
        box = Vertical(self.input, self.menu, self.note, classes="dialog")
        box.border_title, box.border_subtitle = self._heading, "Enter chooses · Esc closes"
        yield box

    def offer(self, rows: list[Row]) -> None:
        self._rows = rows
        self.menu.offer(self.narrowed(rows, self.input.value))
        self.chosen_changed()
        if self._is_submitted:
            self._submit()

    def narrowed(self, rows: list[Row], typed: str) -> list[Row]:
        words = typed.casefold().split()
        holds = (
            row for row in rows if row.value is not None and all(each in row.text.plain.casefold() for each in words)
        )
        return (list(holds) or [Row(Text("Nothing matches.", palette_of(self).muted))]) if words else rows

    def typed(self) -> None:
        if self._rows is not None:
            self.offer(self._rows)

    def chosen_changed(self) -> None:
        """For a subclass that says more about the chosen row."""

    def answer(self) -> Any:
        return self.menu.chosen

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self.typed()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self._is_submitted = True
        self._submit()

    def on_menu_clicked(self, event: Menu.Clicked) -> None:
        event.stop()
        self._submit()

    def action_move(self, step: int) -> None:
        self.menu.move(step)
        self.chosen_changed()

    def _submit(self) -> None:
        if self._rows is not None and self.is_current:
            self.dismiss(self.answer())


def choose_command(owner: DOMNode, bindings: list[BindingType]) -> None:
    """The palette: finds one of the owner's keys by its description, and runs it. The first, a move, is left out."""

    async def run(action: str | None) -> None:
        if action:
            await owner.app.run_action(action, owner)

    muted, keys = palette_of(owner).muted, listed(bindings)[1:]
    owner.app.push_screen(screen := ChoiceScreen("Commands"), run)
    screen.offer([Row(key_line(each, muted), each.action) for each in keys])
