"""The rows and headers of the hit lists."""

from rich.text import Text

from hybrid.display.hit_text import (
    copies_text,
    fused_score,
    fusion_name,
    glyph_of,
    name_of,
    own_place,
    scorer_name,
    snippet,
)
from hybrid.display.palette import GLYPHS, Palette
from hybrid.display.remarks import move_text
from hybrid.display.words import fraction, number, one_line
from hybrid.results import DenseSide, Hit, LexicalSide
from hybrid.settings import Mode, Settings

_INDENT = 5


def main_header(mode: Mode, settings: Settings, palette: Palette) -> Text:
    return Text.assemble(
        (f"  #   {fusion_name(settings) if mode == 'hybrid' else '':>5}", palette.muted),
        (f"{scorer_name(settings):>12}", palette.words),
        (f"{'vector':>10}", palette.meaning),
    )


def main_row(
    hit: Hit,
    palette: Palette,
    width: int,
    mode: Mode,
    before: dict[object, int] | None,
    grade: int | None,
    is_marked: bool,
) -> list[Text]:
    first = Text.assemble(
        (f"{hit.rank:>2} " if hit.rank else " – ", palette.muted),
        glyph_of(hit, palette),
        f" {fused_score(hit) if mode == 'hybrid' else '':>5}",
        _side(hit.lexical, 12, palette.words, palette),
        (f"{'pending':>10}", palette.muted)
        if hit.pending and not hit.dense
        else _side(hit.dense, 10, palette.meaning, palette),
        (" ● " if is_marked else "  ", palette.both),
        _move(hit, palette, before),
        ("" if grade is None else f"{'★' * min(grade, 3) or '✗'} ", palette.both if grade else palette.problem),
        _label(hit, palette, width),
    )
    second = Text(one_line(hit.miss.message)) if hit.miss else snippet(hit, palette, max(width - _INDENT, 1))
    second.style = palette.muted
    return [first, Text.assemble(" " * _INDENT, second)]


def side_row(hit: Hit, palette: Palette, width: int, mode: Mode) -> list[Text]:
    side = {"lexical": hit.lexical, "dense": hit.dense}.get(mode)
    if side is None:
        rank, score = hit.rank, Text(fused_score(hit))
    elif mode == "lexical":
        rank, score = side.rank, Text(f"{number(side.score):>5}", palette.words)
    else:
        rank, score = side.rank, Text(fraction(side.score, 3), palette.meaning)
    return [
        Text.assemble(
            (f"{rank:>2} ", palette.muted),
            glyph_of(hit, palette),
            " ",
            score,
            " ",
            _move(hit, palette) if mode == "hybrid" else "",
            _label(hit, palette, width),
        )
    ]


def legend(palette: Palette, with_pending: bool) -> Text:
    kinds = [kind for kind in GLYPHS if with_pending or kind != "pending"]
    entries = (Text.assemble((GLYPHS[kind], palette.of(kind)), (f" {kind}", palette.muted)) for kind in kinds)
    return Text("  ").join(entries)


def _label(hit: Hit, palette: Palette, width: int) -> Text:
    if hit.stands_for_document:
        has_more_to_say = hit.title or hit.is_record or hit.shown_path != hit.file.name
        return Text.assemble(
            name_of(hit),
            (copies_text(hit), palette.both),
            (f"  {one_line(hit.shown_path)}" if has_more_to_say else "", palette.muted),
        )
    where = hit.line if hit.line and not hit.is_record else own_place(hit)
    line = (f"{where}: " if where else "", palette.muted)
    return Text.assemble(line, one_line(hit.headings) or snippet(hit, palette, max(width - 40, 40)))


def _move(hit: Hit, palette: Palette, before: dict[object, int] | None = None) -> Text:
    move = move_text(hit, before)
    return Text(
        f"{move:<4}" if hit.reranked or before is not None else "",
        {"↑": palette.both, "↓": palette.problem}.get(move[:1], palette.muted),
    )


def _side(side: LexicalSide | DenseSide | None, width: int, colour: str, palette: Palette) -> Text:
    if side is None or not side.score:  # it only meets the conditions
        return Text(f"{'–':>{width}}", palette.muted)
    colour = colour if side.returned else palette.muted
    score = f"{number(side.score):>5}" if isinstance(side, LexicalSide) else fraction(side.score, 2)
    return Text.assemble((f"{side.rank:>{width - len(score) - 1}} ", f"bold {colour}"), (score, colour))
