"""What readers make of a file."""

from typing import NamedTuple

import xxhash

HEADING_SEPARATOR = " › "

# Starts the reason for skipping what is there but out of reach, and may be readable again later.
UNREADABLE = "cannot be read"
ENCRYPTED = "encrypted: it needs a password"


class Passage(NamedTuple):
    text: str
    line: int
    """Where it starts in its file, from 1; 0 where the format has no lines."""
    headings: str
    """The headings above it, outermost first, without the document's title."""
    place: str = ""
    """Such as "page 3", in formats that have places of their own."""
    breaks: tuple[int, ...] = ()
    """The offsets in `text` at which a heading starts or ends. No phrase reaches across one."""
    minor_headings: str = ""
    """Those of the sections within it that were too short to be passages."""


# The one passage of a file that has no text. It counts for no length, and has no vector.
NAME_ONLY = Passage("", 0, "")
NO_VECTOR = 0


class Document(NamedTuple):
    id: str
    """A record's own id; empty where the document is a whole file."""
    title: str
    passages: list[Passage]
    date: str = ""
    name: str = ""
    """The file's name, where the document is a whole file."""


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
    if not (title or passage.headings):
        return text
    opening = text[:400]
    context = [name for name in (title, *passage.headings.split(HEADING_SEPARATOR)) if name not in opening]
    return f"{HEADING_SEPARATOR.join(context)}\n{text}" if context else text


def embedding_key(title: str, passage: Passage) -> int:
    """Vectors are stored under this key, so the same text is embedded once wherever it lies."""
    return xxhash.xxh3_64_intdigest(embedded_text(title, passage).encode()) >> 1 if passage.text else NO_VECTOR


def digest_of(hashed: xxhash.xxh3_64) -> int:
    """Fits a signed 64-bit integer."""
    return hashed.intdigest() >> 1
