"""The inspector's findings as Rich text."""

import shlex

from rich.text import Text

from hybrid.display.hit_text import highlighted, own_place
from hybrid.display.palette import Palette
from hybrid.display.words import fraction, number, one_line
from hybrid.findings import Fix, Shading, Verdict, Why
from hybrid.results import Excerpt

SIDE_WIDTH = 9

_STRONG_SHARE, _FAINT_SHARE = 0.5, 0.2  # of the largest drop


def verdict_lines(why: Why, palette: Palette) -> list[tuple[Verdict, Text, Text]]:
    """For each side and the fusion: its standing, and its cause."""
    sides = (
        ("words", why.lexical, palette.words),
        ("meaning", why.dense, palette.meaning),
        ("fused", why.fused, palette.both),
    )
    lines = []
    for name, verdict, colour in sides:
        digits = {"words": 2, "meaning": 3, "fused": 4}[name]
        standing = Text.assemble((f"{name:<{SIDE_WIDTH}}", f"bold {colour}"), (rank_text(verdict.rank), "bold"))
        if verdict.rank and verdict.score is not None:
            standing.append(
                f"  {number(verdict.score) if name == 'words' else fraction(verdict.score, digits)}", colour
            )
        if verdict.rank and verdict.rank > why.k and verdict.gap is not None:
            standing.append(f"  {fraction(verdict.gap, digits)} below #{why.k}", palette.muted)
        if verdict.passage and (place := passage_place(verdict.passage)):
            standing.append(f"  best at {place}", palette.muted)
        lines.append(
            (verdict, standing, Text(one_line(verdict.message), palette.muted if verdict.cause == "found" else ""))
        )
    return lines


def passage_place(excerpt: Excerpt) -> str:
    place = own_place(excerpt) or (f"line {excerpt.line}" if excerpt.line else "")
    return one_line(" › ".join(filter(None, [place, excerpt.headings])))


def rank_text(rank: int | None) -> str:
    return f"#{rank:,}" if rank else "not listed"


def all_fixes(why: Why) -> list[Fix]:
    return sorted([*why.fixes, *why.adjustments], key=lambda fix: fix.rank)


def fix_line(why: Why, fix: Fix, palette: Palette) -> Text:
    line = Text.assemble(one_line(fix.description), ": ", (f"{rank_text(why.fused.rank)} → #{fix.rank}", "bold"))
    if fix.lexical_rank != why.lexical.rank:
        line.append(f"  by words {rank_text(why.lexical.rank)} → {rank_text(fix.lexical_rank)}", palette.muted)
    return line


def fix_command(fix: Fix, options: list[str]) -> str:
    """`options` are those that it was found under."""
    return one_line(shlex.join(["hybrid", "search", fix.query, *options, *fix.options]))


def shaded(excerpt: Excerpt, shading: Shading | None, palette: Palette) -> Text:
    """The more the cosine falls without a sentence or a word, the stronger its mark."""
    if shading is None or shading.passage != excerpt.passage:
        return highlighted(excerpt, palette)
    text = Text(highlighted(excerpt, palette).plain)
    marks = (
        (shading.sentences, palette.muted, "", "italic"),
        (shading.words, "", f"bold {palette.meaning}", f"bold reverse {palette.meaning}"),
    )
    for shades, *styles in marks:
        largest = max((each.drop for each in shades), default=0.0)
        for each in shades if largest > 0 else ():
            share = each.drop / largest
            text.stylize(styles[(share >= _FAINT_SHARE) + (share >= _STRONG_SHARE)], each.start, each.end)
    return text


def shading_summary(excerpt: Excerpt, shading: Shading, palette: Palette) -> Text:
    words = {excerpt.text[each.start : each.end].lower(): each.drop for each in shading.words if each.drop > 0}
    strongest = sorted(words, key=lambda word: -words[word])[:4]
    parts = (
        Text.assemble((one_line(word), palette.meaning), (f" −{fraction(words[word], 3)}", palette.muted))
        for word in strongest
    )
    return Text.assemble(
        (f"cosine {fraction(shading.cosine, 3)}; it falls without ", palette.muted), Text("  ").join(parts)
    )
