"""What `why` and `search --trace` print."""

import sys

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from hybrid.display.engine_text import strip_lines, trace_lines
from hybrid.display.hit_text import snippet
from hybrid.display.palette import TERMINAL
from hybrid.display.why_text import SIDE_WIDTH, all_fixes, fix_command, fix_line, shaded, shading_summary, verdict_lines
from hybrid.display.words import one_line
from hybrid.findings import Shading, TermStrip, Trace, Why

_SNIPPET_LENGTH = 200
_INDENT = (0, 0, 0, SIDE_WIDTH)


def print_why(why: Why, shading: Shading | None, options: list[str]) -> None:
    console = _console()
    console.print(Text(one_line(why.path if why.id == why.path else f"{why.path} [{why.id}]"), "bold"), end="\n\n")
    for verdict, standing, cause in verdict_lines(why, TERMINAL):
        lines = [cause]
        if verdict is why.dense and verdict.passage and shading:
            lines += shading_summary(verdict.passage, shading, TERMINAL), shaded(verdict.passage, shading, TERMINAL)
        elif verdict is not why.fused and verdict.passage and verdict.passage.text:
            lines.append(Text.assemble(snippet(verdict.passage, TERMINAL, _SNIPPET_LENGTH), style=TERMINAL.muted))
        console.print(standing)
        console.print(Padding(Text("\n").join(lines), _INDENT, expand=False), end="")
        console.print()
    for number, fix in enumerate(all_fixes(why)):
        console.print(
            Text.assemble((f"{'' if number else 'tried':<{SIDE_WIDTH}}", "bold"), fix_line(why, fix, TERMINAL))
        )
        console.print(Text(" " * (SIDE_WIDTH + 2) + fix_command(fix, options), TERMINAL.muted), soft_wrap=True)


def print_trace(strips: list[TermStrip], trace: Trace) -> None:
    _console().print(Text("\n").join([Text(), *strip_lines(strips, TERMINAL), Text(), *trace_lines(trace, TERMINAL)]))


def _console() -> Console:
    return Console(highlight=False, width=None if sys.stdout.isatty() else 120)
