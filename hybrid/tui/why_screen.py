"""The miss inspector: each side's verdict on one file, and the fixes that were tried."""

import threading
from collections.abc import Iterator
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

import hybrid
from hybrid.display.hit_text import snippet
from hybrid.display.why_text import SIDE_WIDTH, all_fixes, fix_line, shaded, shading_summary, verdict_lines
from hybrid.display.words import one_line
from hybrid.findings import Fix, QueryChange, Shading, Why
from hybrid.tui.engine import Engine
from hybrid.tui.messages import Request
from hybrid.tui.passage_lines import wrapped
from hybrid.tui.themes import palette_of

_SHOWN_HITS = 10


class WhyScreen(ModalScreen[Fix | None]):
    """Gives the fix that the user chose."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,f3", "dismiss(None)"),
        Binding("down,ctrl+n,ctrl+т", "move(1)"),
        Binding("up,ctrl+p,ctrl+з", "move(-1)"),
        Binding("pagedown,shift+down", "scroll(5)"),
        Binding("pageup,shift+up", "scroll(-5)"),
        Binding("enter", "apply"),
    ]

    def __init__(self, engine: Engine, request: Request, file: str) -> None:
        super().__init__()
        self._engine, self._request, self._file = engine, request, file
        self._why: Why | None = None
        self._shading: Shading | None = None
        self._has_fixes, self._chosen = False, 0
        self._verdicts, self._passage, self._fixes = Static("inspecting…"), Static(), Static(id="fixes")
        self._scroller = VerticalScroll(self._verdicts, self._passage, can_focus=False)
        self._box = Vertical(self._scroller, self._fixes, id="why")

    def compose(self) -> ComposeResult:
        yield self._box

    def on_mount(self) -> None:
        self._engine.inspect(self._find, self._show, on_failure=lambda: self.dismiss(None))

    def action_move(self, step: int) -> None:
        if self._why:
            self._chosen = max(min(self._chosen + step, len(all_fixes(self._why)) - 1), 0)
            self._draw(self._why)

    def action_scroll(self, lines: int) -> None:
        self._scroller.scroll_relative(y=lines, animate=False)

    def action_apply(self) -> None:
        if self._why and (fixes := all_fixes(self._why)):
            self.dismiss(fixes[self._chosen])

    def _find(self, collection: "hybrid.Collection", cancelled: threading.Event) -> Iterator[Why | Shading | None]:
        """The quickest first."""
        request = self._request
        why = collection.why(
            request.query, self._file, _SHOWN_HITS, settings=request.settings, typing=True, fixes=False
        )
        yield why
        yield collection.try_fixes(why, cancelled)
        yield collection.shade(why, cancelled)

    def _show(self, found: Why | Shading | None) -> None:
        if isinstance(found, Why):
            self._has_fixes, self._why = self._why is not None, found
        else:
            self._shading = found
        if self._why:
            self._draw(self._why)

    def _draw(self, why: Why) -> None:
        palette, width = palette_of(self), max(self.app.size.width - SIDE_WIDTH - 6, 10)
        self._box.border_title = Text(one_line(f"{why.id} for “{why.query}”"))
        lines = []
        for verdict, standing, cause in verdict_lines(why, palette):
            standing.truncate(width + SIDE_WIDTH, overflow="ellipsis")
            lines += [
                standing,
                *(Text.assemble(" " * SIDE_WIDTH, part) for part in cause.wrap(self.app.console, width)),
            ]
            if verdict is why.lexical and verdict.passage:
                lines.append(
                    Text.assemble(" " * SIDE_WIDTH, snippet(verdict.passage, palette, width), style=palette.muted)
                )
        self._verdicts.update(Text("\n").join(lines))
        if passage := why.dense.passage:
            summary = (
                shading_summary(passage, self._shading, palette) if self._shading else Text("shading…", palette.muted)
            )
            heading = Text.assemble(("Best by meaning  ", palette.meaning), summary)
            text = wrapped(shaded(passage, self._shading, palette), True, self.app.console, width + SIDE_WIDTH)
            self._passage.update(Text("\n").join([Text(), heading, *text]))

        fixes = all_fixes(why)
        rows = [
            Text.assemble("▌" if place == self._chosen else " ", fix_line(why, fix, palette))
            for place, fix in enumerate(fixes)
        ]
        is_needed = why.fused.cause not in ("found", "not_indexed")
        nothing = (
            "trying fixes…"
            if not self._has_fixes
            else "No change that was tried lifts it much."
            if is_needed
            else "Nothing to fix."
        )
        self._fixes.update(Text("\n").join(rows) if rows else Text(nothing, palette.muted))
        self._box.border_subtitle = f"{'↓ ↑ choose · Enter applies · ' * bool(fixes)}Esc closes"


class SynonymScreen(ModalScreen[bool]):
    """Asks whether to save a rule, once it has shown what else the rule changes."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss(False)"), Binding("enter", "save")]

    def __init__(self, engine: Engine, fix: Fix) -> None:
        super().__init__()
        self._engine, self._fix, self._queries = engine, fix, [fix.query]
        self._text, self._is_shown = Static("trying it on your judged and recent queries…"), False

    def compose(self) -> ComposeResult:
        box = VerticalScroll(self._text, classes="dialog")
        box.border_title, box.border_subtitle = Text(one_line(self._fix.synonym)), "Enter saves · Esc cancels"
        yield box

    def on_mount(self) -> None:
        def find(collection: "hybrid.Collection", _: threading.Event) -> Iterator[list[QueryChange]]:
            self._queries = list(dict.fromkeys([" ".join(self._fix.query.split()), *collection.known_queries()]))
            yield collection.try_synonym(self._fix.synonym, self._queries, settings=self._fix.settings)

        self._engine.inspect(find, self._show, on_failure=lambda: self.dismiss(False))

    def action_save(self) -> None:
        if self._is_shown:
            self.dismiss(True)

    def _show(self, changes: list[QueryChange]) -> None:
        palette, self._is_shown = palette_of(self), True
        lines = [
            Text(f"Judged and recent queries whose first ten hits it changes: {len(changes)} of {len(self._queries)}.")
        ]
        for change in changes:
            lines += [Text(), Text(one_line(change.query), "bold")]
            lines += (Text(one_line(f"  + {each}"), palette.both) for each in change.gained)
            lines += (Text(one_line(f"  − {each}"), palette.problem) for each in change.lost)
            lines += [] if change.gained or change.lost else [Text("  the same hits in another order", palette.muted)]
        self._text.update(Text("\n").join(lines))
