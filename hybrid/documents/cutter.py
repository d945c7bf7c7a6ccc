"""Cuts a text into passages: at its headings first, then inside the sections that are too long."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from hybrid.documents.cuts import find_cuts
from hybrid.documents.model import HEADING_SEPARATOR, Document, Passage

MAX_HEADING_LENGTH = 200

# A section with less text than this is a label or a subtitle, and joins the next one.
_MIN_BODY_LENGTH = 30


class Heading(NamedTuple):
    start: int
    end: int
    level: int
    text: str


def cut_document(text: str, headings: Sequence[Heading] = (), title: str = "") -> Document:
    """The passages hold all of the text, in order, but for white space. The first heading is the default title."""
    title = _tidy(title or (headings[0].text if headings else ""))
    passages, line = [], 1
    for start, stop, path in _sections(text, headings, title):
        section = text[start:stop]
        for begin, end in pairwise([*find_cuts(section), len(section)]):
            piece = section[begin:end]
            body = piece.lstrip("\n")
            if body.strip():
                passages.append(Passage(body.rstrip(), line + len(piece) - len(body), path))
            line += piece.count("\n")
    return Document("", title, passages)


def place_on_line(document: Document, line: int) -> Document:
    """For text that was extracted, and whose own line numbers mean nothing in the file."""
    return document._replace(passages=[Passage(passage.text, line, passage.headings) for passage in document.passages])


def _sections(text: str, headings: Sequence[Heading], title: str) -> Iterator[tuple[int, int, str]]:
    above: list[Heading] = []
    start = body_start = body_length = 0
    path = ""
    for heading in headings:
        body_length += len(text[body_start : heading.start].strip())
        if body_length >= _MIN_BODY_LENGTH:
            yield start, heading.start, path
            start, body_length = heading.start, 0
        body_start = heading.end
        above = [*(outer for outer in above if outer.level < heading.level), heading]
        names = (_tidy(outer.text) for outer in above)
        path = HEADING_SEPARATOR.join(name for name in names if name and name != title)
    yield start, len(text), path


def _tidy(heading: str) -> str:
    return " ".join(heading[:MAX_HEADING_LENGTH].split())
