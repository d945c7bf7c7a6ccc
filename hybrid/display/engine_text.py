"""Term strips and the engine's trace as Rich text."""

from itertools import groupby

from rich.text import Text

from hybrid.display.palette import Palette
from hybrid.display.words import number, one_line
from hybrid.findings import TermStrip, Trace

LEVELS = "·▁▂▃▄▅▆▇█"

_MAX_NAME_WIDTH = 18


def strip_lines(strips: list[TermStrip], palette: Palette) -> list[Text]:
    """Each strip has its own scale."""
    width = min(max((Text(strip.term).cell_len for strip in strips), default=0), _MAX_NAME_WIDTH)
    df_width = max((len(f"{strip.df:,}") for strip in strips), default=0)
    lines = []
    for strip in strips:
        line = Text(one_line(strip.term), palette.words if strip.df else f"bold {palette.problem}")
        line.truncate(width, overflow="ellipsis", pad=True)
        line = Text.assemble(line, "  ")
        if strip.df:
            most = max(*strip.counts, 1)
            for occurs, counts in groupby(strip.counts, bool):
                levels = "".join(LEVELS[-(-count * (len(LEVELS) - 1) // most)] for count in counts)
                line.append(levels, palette.words if occurs else palette.muted)
            line.append(f"  df {strip.df:<{df_width},} idf {number(strip.idf)}", palette.muted)
        else:
            line.append("matches nothing", palette.problem)
            for label, words in (("meaning", strip.by_meaning), ("spelling", strip.by_spelling)):
                if words:
                    line.append_text(
                        Text.assemble((f"   closest in {label}: ", palette.muted), one_line(", ".join(words)))
                    )
        lines.append(line)
    return lines


def trace_lines(trace: Trace, palette: Palette) -> list[Text]:
    def row(label: str, text: str) -> Text:
        return Text.assemble((f"{label:<10}", "bold"), one_line(text))

    steps = (
        " → ".join(dict.fromkeys([each.word, each.form, each.stem])) + " (function word)" * each.is_stop_word
        for each in trace.analysis.words
    )
    lines = [
        row("analysis", ", ".join(steps)),
        row("read as", " ".join(trace.analysis.terms)),
        row("time, ms", "  ".join(f"{phase} {ms:.2f}" for phase, ms in trace.latency_ms.items())),
        row("passages", f"{trace.passages_scored:,} scorings among the {trace.passages_matching:,} that have a term"),
        row("galloping", f"{trace.probes:,} probes; two pointers would take {trace.two_pointer_steps:,} steps"),
        Text(),
        Text(
            f"{'term':<{_MAX_NAME_WIDTH}}{'postings':>10}{'ceiling':>9}{'blocks skipped':>18}  essential in",
            palette.muted,
        ),
    ]
    for term in trace.terms:
        name = Text(one_line(term.term), palette.words)
        name.truncate(_MAX_NAME_WIDTH, overflow="ellipsis", pad=True)
        skipped = f"{term.blocks_skipped:,} of {term.blocks:,}"
        essential = f"{term.essential_windows:,} of {term.windows:,} batches" if term.windows else "–"
        lines.append(Text.assemble(name, f"{term.postings:>10,}{term.ceiling:>9.2f}{skipped:>18}  {essential}"))
    return lines
