"""Reads a file into documents."""

import contextlib
import io
import os
import re
import stat
from collections.abc import Iterator
from typing import BinaryIO

import xxhash

from hybrid.documents import limits
from hybrid.documents.cutter import cut_document, storable
from hybrid.documents.decoding import require_encoding
from hybrid.documents.extract import Extract
from hybrid.documents.formats.plain import read_plain
from hybrid.documents.formats.records import read_records
from hybrid.documents.kinds import HEAD_BYTES, PLAIN_KINDS, kind_of, require_supported
from hybrid.documents.model import NAME_ONLY, UNREADABLE, Document, UnreadableFileError, digest_of
from hybrid.documents.parsers import Parsers

# Indexes record this, and read every file again when it changes. Raise it with any change to passages.
READER_VERSION = "3"

PRIVATE_KEY = "holds a private key"

# A header alone is documentation. It is a key when base64 follows, even quoted, commented out or in a string.
_PRIVATE_KEY = re.compile(
    r"""PRIVATE KEY(?: BLOCK)? ?-{4,5}(?:\\[nr]|[\s"'+#>/*,;\\]|[\w-]++: [^\n\\]{0,200}+){1,200}+[A-Za-z0-9+/]{40}"""
)
_PUTTY_KEY = "PuTTY-User-Key-File"


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    """Keeps a fault in the user's file apart from a fault in writing the index, which must stop the run."""
    try:
        yield
    except OSError as error:
        raise UnreadableFileError(f"{UNREADABLE}: {error.strerror}") from error


def name_only(path: bytes) -> Document:
    """Stands for a file without text, so that its name still finds it."""
    return Document("", "", [NAME_ONLY], name=storable(os.fsdecode(os.path.basename(path))))


class SourceFile:
    """An open file. Raises UnreadableFileError, here or while its documents are read."""

    def __init__(self, path: bytes) -> None:
        self._path, self._name = path, os.fsdecode(os.path.basename(path))
        require_supported(self._name)
        self.digest = 0
        self._left_out: dict[str, list[str]] = {}
        # Should the file have become a FIFO since the walk, opening it must not wait for a writer.
        with _reading():
            self._file: BinaryIO = open(  # noqa: SIM115
                path, "rb", opener=lambda name, flags: os.open(name, flags | getattr(os, "O_NONBLOCK", 0))
            )

    def __enter__(self) -> "SourceFile":
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    @_reading()
    def load(self) -> None:
        """Find its kind and its digest. Text is kept, or the head of a very long file of records."""
        status = os.fstat(self._file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableFileError("not a regular file")
        self._data = self._file.read(HEAD_BYTES)
        self._kind = kind_of(self._name, self._data) if self._data else "text"
        if self._kind != "records":
            limits.require_within(
                status.st_size, limits.MAX_TEXT_BYTES if self._kind == "text" else limits.MAX_DOCUMENT_BYTES
            )
        if self._kind in PLAIN_KINDS:
            self._data += self._file.read(max(min(status.st_size, limits.MAX_TEXT_BYTES) - HEAD_BYTES, 0))
        hashed = xxhash.xxh3_64(self._data)
        while self._file.tell() < status.st_size and (more := self._file.read(1 << 20)):
            hashed.update(more)
        self.digest = digest_of(hashed)

    def documents(self, parsers: Parsers) -> Iterator[Document]:
        for extract in self._extracts(parsers):
            if ("PRIVATE KEY" in extract.text and _PRIVATE_KEY.search(extract.text)) or extract.text.startswith(
                _PUTTY_KEY
            ):
                if not extract.id:
                    raise UnreadableFileError(PRIVATE_KEY)
                extract.text, extract.title, extract.note = "", "", PRIVATE_KEY
            if extract.note:
                where = f"line {extract.line}" if extract.line else extract.id
                self._left_out.setdefault(extract.note, []).append(where)
            document = cut_document(extract)
            yield document if extract.id else document._replace(name=storable(self._name))

    @property
    def bytes_read(self) -> int:
        return 0 if self._file.closed else self._file.tell()

    @property
    def note(self) -> str:
        """What was left out of a file that was otherwise read."""
        return "; ".join(
            f"{places[0]}{f' and {len(places) - 1:,} more' if len(places) > 1 else ''}: {note}".removeprefix(": ")
            for note, places in self._left_out.items()
        )

    def _extracts(self, parsers: Parsers) -> Iterator[Extract]:
        if self._kind == "text":
            yield read_plain(self._data, self._name)
        elif self._kind == "records":
            yield from read_records(self._lines(require_encoding(self._data)))
        else:
            self.digest, extracts = parsers.parse(self._path)  # of the bytes that were parsed, should they differ
            yield from extracts

    def _lines(self, encoding: str) -> Iterator[str]:
        self._file.seek(0)
        with _reading(), io.TextIOWrapper(self._file, encoding, "replace") as text:
            for number, line in enumerate(iter(lambda: text.readline(limits.MAX_TEXT_BYTES + 1), ""), 1):
                limits.require_within(len(line), limits.MAX_TEXT_BYTES, f"line {number} is longer")
                yield line
