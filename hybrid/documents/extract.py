"""A document's text and structure as its format gives them, before it is cut into passages."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

MAX_HEADING_LENGTH = 200

_DATE = re.compile(r"(?:D:|[<\[])?(\d{4})-?(0[1-9]|1[0-2])-?(0[1-9]|[12]\d|3[01])")


class Place(NamedTuple):
    start: int
    name: str
    """Such as "page 3"."""


class Heading(NamedTuple):
    start: int
    end: int
    level: int
    text: str


@dataclass
class Extract:
    text: str = ""
    headings: list[Heading] = field(default_factory=list)
    title: str = ""
    date: str = ""
    id: str = ""
    """Set where a file holds several documents."""
    line: int | None = 0
    """The file's line that all of it lies on; 0 where lines mean nothing; None where its lines are the file's."""
    places: list[Place] = field(default_factory=list)
    note: str = ""
    """What had to be left out."""


class ExtractBuilder:
    def __init__(self) -> None:
        self._extract = Extract()
        self._paragraphs: list[str] = []
        self._length = 0

    def place(self, kind: str, label: object) -> None:
        self._extract.places.append(Place(self._length, f"{kind} {' '.join(str(label)[:MAX_HEADING_LENGTH].split())}"))

    def paragraph(self, text: str, headings: list[Heading] | None = None) -> None:
        """`headings` lie within the text."""
        if text.strip():
            shift = self._length
            self._extract.headings += (
                each._replace(start=each.start + shift, end=each.end + shift) for each in headings or ()
            )
            self._paragraphs.append(text)
            self._length += len(text) + 2

    def heading(self, text: str, level: int) -> None:
        self.paragraph(text, [Heading(0, len(text), level, text)])

    def slide(self, number: int, title: str, lines: Iterable[str]) -> None:
        self.place("slide", number)
        self.end_sections()
        self.heading(title, 1)
        self.paragraph("\n".join(line for line in lines if line.strip() and line != title))

    def end_sections(self) -> None:
        """What follows stands under no heading."""
        self._extract.headings.append(Heading(self._length, self._length, -1, ""))

    def finish(self, title: str = "", date: str = "", note: str = "") -> Extract:
        extract = self._extract
        extract.text, extract.title, extract.date, extract.note = (
            "\n\n".join(self._paragraphs),
            title,
            iso_date(date),
            note,
        )
        return extract


def iso_date(text: str) -> str:
    """The day in an ISO 8601, PDF or Org time stamp; empty for anything else."""
    match = _DATE.match(text.strip())
    return "-".join(match.groups()) if match else ""
