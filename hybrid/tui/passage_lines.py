"""Lays a hit's passages out for a pane of some width."""

from rich.console import Console
from rich.text import Text

from hybrid.display.hit_text import own_place
from hybrid.display.palette import Palette
from hybrid.display.why_text import shaded
from hybrid.display.words import one_line
from hybrid.findings import Shading
from hybrid.results import Hit

_PROSE = {".md", ".markdown", ".rst", ".txt", ".org", ".tex", ".pdf", ".djvu", ".eml", ".mbox", ""}
_FULL_LINE = 50  # nobody wraps prose narrower, so a shorter line ends where its author meant it to


def is_prose(hit: Hit) -> bool:
    return hit.file.suffix.lower() in _PROSE


def lines_of(hit: Hit, shading: Shading | None, palette: Palette, console: Console, width: int) -> list[Text]:
    lines = wrapped(shaded(hit, shading, palette), is_prose(hit), console, width)
    if hit.other:
        by_words = hit.lexical is not None and hit.lexical.passage == hit.other.passage
        side, colour = ("words", palette.words) if by_words else ("meaning", palette.meaning)
        where = f"line {hit.other.line}" if hit.other.line and not hit.is_record else own_place(hit.other)
        label = " · ".join(filter(None, [f"best by {side}", where, one_line(hit.other.headings)]))
        lines += [
            Text(),
            Text(f"── {label} ──", colour),
            *wrapped(shaded(hit.other, shading, palette), is_prose(hit), console, width),
        ]
    return lines


def best_view(lines: list[Text], palette: Palette, height: int) -> int:
    """The first line to show: the earliest from which the most different matches are in sight."""
    styles = (palette.word_match, palette.meaning_match)
    matches = [{line.plain[start:end].lower() for start, end, style in line.spans if style in styles} for line in lines]
    own_lines = next(
        (at for at, line in enumerate(lines) if line.style in (palette.words, palette.meaning)), len(lines)
    )
    in_sight = max(height - 1, 1)  # a match on the last line would lack what follows it
    return max(
        range(own_lines), key=lambda top: len(set().union(*matches[top : min(top + in_sight, own_lines)])), default=0
    )


def wrapped(text: Text, is_prose: bool, console: Console, width: int) -> list[Text]:
    """Keeps indents. Prose that its author wrapped wider than the pane is joined first, or it would come out ragged."""
    text.expand_tabs(8)
    paragraphs: list[tuple[int, Text]] = []
    before = ""
    for line in text.split("\n", allow_blank=True):
        indent = len(line) - len(line.plain.lstrip(" "))
        body = line[indent:] if indent < len(line) else Text()
        continues, before = is_prose and _was_wrapped(before, line.plain), line.plain
        if continues and paragraphs[-1][0] == indent and indent + len(paragraphs[-1][1]) > width:
            paragraphs[-1][1].append(" ").append_text(body)
        else:
            paragraphs.append((indent, body))
    lines = []
    for indent, body in paragraphs:
        margin = " " * min(indent, width // 2)
        lines += [Text.assemble(margin, part) for part in body.wrap(console, width - len(margin), overflow="fold")]
    return lines


def _was_wrapped(before: str, line: str) -> bool:
    """Whether the break between two lines only keeps them narrow. A short line with a capital may be a list's item."""
    first = line.lstrip(" ")[:1]
    is_running_text = first.isalpha() or first in ("(", "`", ":", '"', "«")
    return len(before) > _FULL_LINE and is_running_text and (len(line) > _FULL_LINE or not first.isupper())
