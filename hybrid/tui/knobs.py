"""A panel that changes the ranking while the hits stay in sight."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import ModalScreen
from textual.widgets import Static

from hybrid.display.engine_text import LEVELS
from hybrid.display.palette import Palette
from hybrid.errors import HybridError
from hybrid.saved_settings import KNOBS
from hybrid.settings import DEFAULTS, SCORERS, Settings
from hybrid.tui.themes import palette_of

_WEIGHTS = (0, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10)
_STEPS: dict[str, tuple[str, tuple[Any, ...]]] = {
    "k1": ("k1", (0, 0.3, 0.6, 0.9, 1.2, 1.5, 2, 3, 5, 10)),
    "b": ("b", (0, 0.1, 0.25, 0.4, 0.5, 0.6, 0.75, 0.9, 1)),
    "scorer": ("scorer", SCORERS),
    "all_words": ("words", (False, True)),
    "rrf_constant": ("RRF constant", (0, 1, 2, 5, 10, 20, 40, 60, 100, 200)),
    "lexical_weight": ("weight of words", _WEIGHTS),
    "dense_weight": ("weight of meaning", _WEIGHTS),
    "depth": ("depth", (5, 10, 20, 50, 100, 200, 500, 1000)),
}
_LENGTHS = {"short": 0.25, "average": 1.0, "long": 3.0}
_MOST_TF = 12


class KnobsPanel(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,f12,enter", "dismiss"),
        Binding("down,ctrl+n,ctrl+т", "move(1)"),
        Binding("up,ctrl+p,ctrl+з", "move(-1)"),
        Binding("right", "turn(1)"),
        Binding("left", "turn(-1)"),
        Binding("r,к", "reset"),
        Binding("s,ы", "save"),
    ]

    def __init__(
        self,
        settings: Settings,
        on_change: Callable[[Settings], None],
        on_save: Callable[[Settings], None],
    ) -> None:
        super().__init__()
        self._settings, self._average_length, self._on_change, self._on_save = (
            settings,
            0.0,
            on_change,
            on_save,
        )
        self._chosen, self._knobs, self._plot = 0, Static(id="knobs"), Static(id="plot")

    def compose(self) -> ComposeResult:
        box = Horizontal(self._knobs, self._plot)
        box.border_title, box.border_subtitle = "Ranking", "↓ ↑ choose · ← → change · R resets · S saves · Esc closes"
        yield box

    def on_mount(self) -> None:
        self._draw()

    def plot_for(self, average_length: float) -> None:
        self._average_length = average_length
        self._draw()

    def action_move(self, step: int) -> None:
        self._chosen = (self._chosen + step) % len(KNOBS)
        self._draw()

    def action_turn(self, step: int) -> None:
        name = KNOBS[self._chosen]
        value, values = getattr(self._settings, name), _STEPS[name][1]
        if isinstance(value, str | bool):
            self._change({name: values[(values.index(value) + step) % len(values)]})
        else:
            self._change({name: next((each for each in values[::step] if (each - value) * step > 0), value)})

    def action_reset(self) -> None:
        self._change({name: getattr(DEFAULTS, name) for name in KNOBS})

    def action_save(self) -> None:
        self._on_save(self._settings)

    def _change(self, values: dict[str, Any]) -> None:
        try:
            self._settings = replace(self._settings, **values)
        except HybridError as error:
            self.notify(str(error), severity="warning", markup=False)
        self._on_change(self._settings)
        self._draw()

    def _draw(self) -> None:
        palette, rows = palette_of(self), []
        for place, name in enumerate(KNOBS):
            value, is_chosen = getattr(self._settings, name), place == self._chosen
            shown = (
                ("all" if value else "any")
                if isinstance(value, bool)
                else value
                if isinstance(value, str)
                else f"{value:g}"
            )
            style = palette.muted if value == getattr(DEFAULTS, name) and not is_chosen else "bold"
            rows.append(
                Text.assemble(
                    f"{'▌' if is_chosen else ' '}{_STEPS[name][0]:<18}",
                    (f"‹ {shown} ›" if is_chosen else f"  {shown}", style),
                )
            )
        self._knobs.update(Text("\n").join(rows))
        self._plot.update(saturation_plot(self._settings, self._average_length, palette))


def saturation_plot(settings: Settings, average_length: float, palette: Palette) -> Text:
    """A word's score, in units of its idf, as it is repeated. Each curve is two rows high."""
    k1, b, curves = settings.k1, settings.b, {}
    for name, ratio in _LENGTHS.items():
        length = max(round(ratio * average_length), 1)
        curves[name, length] = [
            math.sqrt(min(tf / length, 1))
            if settings.scorer == "tfidf"
            else tf * (k1 + 1) / (tf + k1 * (1 - b + b * ratio))
            for tf in range(1, _MOST_TF + 1)
        ]
    highest, steps = max(curve[-1] for curve in curves.values()), len(LEVELS) - 1
    lines = [Text("a word's score / idf, as its tf grows", palette.muted)]
    for (name, length), curve in curves.items():
        heights = [round(2 * steps * value / highest) for value in curve]
        for label, floor, note in ((name, steps, f"{curve[-1]:.2f}"), (f"{length} words", 0, f"from {curve[0]:.2f}")):
            bars = "".join((LEVELS[min(height - floor, steps)] if height > floor else " ") * 2 for height in heights)
            lines.append(
                Text.assemble(
                    (f"{label:<10}", "" if floor else palette.muted), (bars, palette.words), (f" {note}", palette.muted)
                )
            )
    lines.append(Text(f"{'tf':<10}{1:<{_MOST_TF}}{_MOST_TF:>{_MOST_TF}}", palette.muted))
    return Text("\n").join(lines)
