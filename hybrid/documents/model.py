"""What readers make of a file."""

from typing import NamedTuple

import xxhash

HEADING_SEPARATOR = " › "

# Starts the reason for skipping what is there but out of reach, and may be readable again later.
UNREADABLE = "cannot be read"


class Passage(NamedTuple):
    text: str
    line: int
    """Where it starts in its file, from 1; 0 where the format has no lines."""
    headings: str
    """The headings above it, outermost first, without the document's title."""


class Document(NamedTuple):
    id: str
    """A record's own id; empty where the document is a whole file."""
    title: str
    passages: list[Passage]


class UnreadableFileError(Exception):
    """The message is the reason that `status` shows for skipping the file."""

    @property
    def vanished(self) -> bool:
        return isinstance(self.__cause__, FileNotFoundError)

    @property
    def passing(self) -> bool:
        """The system refused, so another try may succeed although the file is the same."""
        return isinstance(self.__cause__, OSError)


def embedded_text(title: str, passage: Passage) -> str:
    """The passage after the title and headings that it does not itself begin with. A path is never part of it."""
    text = passage.text.strip()
    opening = text[:400]
    context = [name for name in (title, *passage.headings.split(HEADING_SEPARATOR)) if name not in opening]
    return f"{HEADING_SEPARATOR.join(context)}\n{text}" if context else text


def embedding_key(text: str) -> int:
    """Vectors are stored under this key, so the same text is embedded once wherever it lies."""
    return xxhash.xxh3_64_intdigest(text.encode()) >> 1
