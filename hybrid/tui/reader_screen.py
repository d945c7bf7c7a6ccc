"""The reader: a document, where in it the user is, and what can be done from there."""

import dataclasses
from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen

from hybrid.display.hit_text import name_of, place_of
from hybrid.results import Hit
from hybrid.tui.document_view import DocumentView
from hybrid.tui.help import TextScreen, reader_help
from hybrid.tui.lines import Lines
from hybrid.tui.menu import choose_command
from hybrid.tui.themes import palette_of

if TYPE_CHECKING:
    from hybrid import Reading

_KEYS = "Tab next  Enter open  ^E similar  Esc back  F1 help"


class ReaderScreen(ModalScreen[str | None]):
    """Gives a query, if the user asks for more like a passage."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,ctrl+n,ctrl+т", "lines(1)", "a line", key_display="↓ ↑"),
        Binding("up,ctrl+p,ctrl+з", "lines(-1)"),
        Binding("pagedown,space", "pages(1)", "a page", key_display="PgDn PgUp"),
        Binding("pageup", "pages(-1)"),
        Binding("home", "end(0)", "the start or the end", key_display="Home End"),
        Binding("end", "end(1)"),
        Binding("tab,right", "jump(1)", "the next match", key_display="Tab →"),
        Binding("shift+tab,left", "jump(-1)", "the match before", key_display="Shift+Tab ←"),
        Binding("enter", "open", "open the file here", key_display="Enter"),
        Binding("ctrl+e,ctrl+у", "like", "more like this passage", key_display="Ctrl+E"),
        Binding("alt+v,alt+м", "copy", "copy the passage", key_display="Alt+V"),
        Binding("f1", "help"),
        Binding("ctrl+k,ctrl+л,f10", "commands"),
        Binding("escape,ctrl+d,ctrl+в", "dismiss(None)", "back to the hits", key_display="Esc"),
    ]

    def __init__(self, reading: "Reading", open_hit: Callable[[Hit], None], copy: Callable[[str, str], None]) -> None:
        super().__init__()
        self._view, self._open, self._copy = DocumentView(reading), open_hit, copy
        self._head, self._foot = Lines("head"), Lines("foot")

    def compose(self) -> ComposeResult:
        yield from (self._head, self._view, self._foot)

    def on_document_view_moved(self) -> None:
        view, palette, hit = self._view, palette_of(self), self._here()
        self._head.show(
            Text.assemble(
                (place_of(hit), "bold"), (f"  {name_of(hit)}" if hit.title or hit.headings else "", palette.muted)
            )
        )
        match = f"{view.stops.index(view.current) + 1:,}/" if view.current in view.stops else ""
        place = f"{(view.current + 1) * 100 // view.reading.passages}% · {match}{len(view.stops):,} matching"
        self._foot.show(Text.assemble(place, (f"   {_KEYS}", palette.muted)))

    def action_lines(self, step: int) -> None:
        self._view.scroll_lines(step)

    def action_pages(self, step: int) -> None:
        self._view.scroll_lines(step * max(self._view.size.height - 2, 1))

    def action_end(self, is_last: int) -> None:
        self._view.go_to(is_last * self._view.reading.passages)
        self._view.scroll_lines(1000 if is_last else -1000)

    def action_jump(self, step: int) -> None:
        self._view.jump(step)

    def action_open(self) -> None:
        self._open(self._here())

    def action_like(self) -> None:
        self.dismiss(self._view.reading.like(self._view.current))

    def action_copy(self) -> None:
        self._copy(self._here().text, "the passage")

    def action_help(self) -> None:
        self.app.push_screen(TextScreen("Keys of the reader", reader_help(self.BINDINGS, palette_of(self))))

    def action_commands(self) -> None:
        choose_command(self, self.BINDINGS)

    def _here(self) -> Hit:
        reading = self._view.reading
        return dataclasses.replace(reading.hit, **vars(reading.passage(self._view.current)))
