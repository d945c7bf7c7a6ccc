"""Cuts an extract into passages: at its places and headings first, then inside the sections that are too long."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise

from hybrid.documents.cuts import find_cuts
from hybrid.documents.extract import MAX_HEADING_LENGTH, Extract, Heading, Place
from hybrid.documents.model import HEADING_SEPARATOR, Document, Passage

# A section with less text than this is a label or a subtitle, and joins the next one.
_MIN_BODY_LENGTH = 30

_SURROGATES = re.compile("[\ud800-\udfff]")


def cut_document(extract: Extract) -> Document:
    """The passages hold all of the text, in order, but for white space. The first heading is the default title."""
    text = storable(extract.text)
    title = _tidy(extract.title.strip() or next((heading.text for heading in extract.headings if heading.text), ""))
    passages, line = [], 1
    breaks, taken = sorted({at for heading in extract.headings for at in (heading.start, heading.end)}), 0
    heading_at = {heading.start: heading for heading in extract.headings}
    for start, stop, path, place in _sections(text, extract, title):
        section, place = text[start:stop], storable(place)
        for begin, end in pairwise([*find_cuts(section), len(section)]):
            piece = section[begin:end]
            body = piece.lstrip("\n")
            first, body = start + end - len(body), body.rstrip()
            if body:
                at = line + first - start - begin if extract.line is None else extract.line
                own_breaks: tuple[int, ...] = ()
                minor = ""
                if taken < len(breaks) and breaks[taken] < first + len(body):
                    before, taken = taken, bisect_left(breaks, first + len(body), taken)
                    own_breaks = tuple(sorted({max(each - first, 0) for each in breaks[before:taken]}))
                    inner = (heading_at[each] for each in breaks[before:taken] if each in heading_at)
                    minor = _joined(inner, title, *path.split(HEADING_SEPARATOR))
                passages.append(Passage(body, at, path, place, own_breaks, minor))
            line += piece.count("\n")
    return Document(storable(extract.id), title, passages, extract.date)


def storable(text: str) -> str:
    """JSON, mail and PDF can spell what stored text cannot hold: NUL, which separates fields, and lone surrogates."""
    return (text if text.isascii() else _SURROGATES.sub("\ufffd", text)).replace("\0", " ")


def _sections(text: str, extract: Extract, title: str) -> Iterator[tuple[int, int, str, str]]:
    above: list[Heading] = []
    start = body_start = body_length = 0
    place = ""
    marks: list[Place | Heading] = [*extract.places, *extract.headings]
    for mark in sorted(marks, key=lambda mark: mark.start):
        body_length += len(text[body_start : mark.start].strip())
        if body_length >= _MIN_BODY_LENGTH or not isinstance(mark, Heading):
            yield start, mark.start, _joined(above, title), place
            start, body_length = mark.start, 0
        if isinstance(mark, Heading):
            body_start = mark.end
            above = [*(outer for outer in above if outer.level < mark.level), mark]
        else:
            body_start, place = mark
    yield start, len(text), _joined(above, title), place


def _joined(headings: Iterable[Heading], *left_out: str) -> str:
    names = (_tidy(heading.text) for heading in headings)
    return HEADING_SEPARATOR.join(name for name in names if name and name not in left_out)


def _tidy(heading: str) -> str:
    return " ".join(storable(heading[:MAX_HEADING_LENGTH]).split())
