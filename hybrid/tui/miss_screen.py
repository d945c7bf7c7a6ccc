"""The miss report over the user's judgments."""

import threading
from collections.abc import Iterator
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

import hybrid
from hybrid.display.miss_text import MissRow, miss_groups, miss_summary
from hybrid.display.progress_text import progress_text
from hybrid.findings import MissReport
from hybrid.progress import Progress
from hybrid.settings import Settings
from hybrid.tui.engine import Engine

_MAX_ROWS = 50  # of a group


class MissScreen(ModalScreen[MissRow | None]):
    """Gives the row that the user chose."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,ctrl+f,ctrl+а", "dismiss(None)")]

    def __init__(self, engine: Engine, settings: Settings) -> None:
        super().__init__()
        self._engine, self._settings = engine, settings
        self._summary, self._list = Static("running your judged queries…"), OptionList(compact=True)
        self._rows: list[MissRow | None] = []

    def compose(self) -> ComposeResult:
        box = Vertical(self._summary, self._list, id="misses")
        box.border_title, box.border_subtitle = "Misses", "↓ ↑ choose · Enter inspects · Esc closes"
        yield box

    def on_mount(self) -> None:
        def tell(progress: Progress) -> None:
            self._engine.hand_over(lambda: self._summary.update(Text(progress_text(progress, bar_cells=16))))

        def find(collection: "hybrid.Collection", cancelled: threading.Event) -> Iterator[MissReport | None]:
            yield collection.miss_report(settings=self._settings, cancelled=cancelled, on_progress=tell)

        self._engine.inspect(find, self._show, on_failure=lambda: self.dismiss(None))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self._rows[event.option_index])

    def _show(self, report: MissReport | None) -> None:
        if report is None:
            return
        self._summary.update(Text(miss_summary(report)))
        options = []
        for title, rows in miss_groups(report):
            options += [
                Option(Text(title, "bold"), disabled=True),
                *(Option(Text(f"  {row.text}")) for row in rows[:_MAX_ROWS]),
            ]
            self._rows += [None, *rows[:_MAX_ROWS]]
        self._list.add_options(options).action_first()
