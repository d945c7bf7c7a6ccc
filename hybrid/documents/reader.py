"""Reads a file into documents, by its kind."""

import contextlib
import io
import os
import re
import stat
from collections.abc import Iterator
from typing import BinaryIO

import xxhash

from hybrid.documents.cutter import cut_document
from hybrid.documents.decoding import decode, detect_encoding
from hybrid.documents.headings import markdown_headings, underlined_headings
from hybrid.documents.html import read_html
from hybrid.documents.model import UNREADABLE, Document, UnreadableFileError
from hybrid.documents.records import read_records

# Indexes record this, and read every file again when it changes. Raise it with any change to passages.
READER_VERSION = "1"

MAX_TEXT_BYTES = 64 << 20  # for a file, or for a line of JSON Lines

_RECORDS = {".jsonl", ".ndjson"}
_HTML = {".html", ".htm", ".xhtml"}
_MARKDOWN = {".md", ".markdown", ".mdx"}
_PROSE = {".rst", ".txt", ".text", ""}
_NOT_TEXT_NAMES = """
7z a aac apk avi bin bmp bz2 class deb djvu dll dmg doc docx dylib epub exe flac gif gz heic ico iso jar jpeg jpg m4a
mkv mobi mov mp3 mp4 npy o odp ods odt ogg otf pdf png ppt pptx psd pyc rar rpm rtf so sqlite svg tar tgz tif tiff ttf
wav webm webp whl woff woff2 xls xlsx xz zip zst
"""
_NOT_TEXT = {f".{name}" for name in _NOT_TEXT_NAMES.split()}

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


class SourceFile:
    """An open file. Raises UnreadableFileError, here or while its documents are read."""

    def __init__(self, path: bytes) -> None:
        self._suffix = os.fsdecode(os.path.splitext(path)[1]).lower()
        if self._suffix in _NOT_TEXT:
            raise UnreadableFileError(f"{self._suffix} files are not supported")
        self._bad_lines: list[int] = []
        self._key_lines: list[int] = []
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
    def load(self) -> int:
        """Read the file, or the head of a very long one, and return a hash of all its bytes."""
        status = os.fstat(self._file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableFileError("not a regular file")
        if status.st_size > MAX_TEXT_BYTES and self._suffix not in _RECORDS:
            raise UnreadableFileError(f"larger than {MAX_TEXT_BYTES >> 20} MiB")
        self._head = self._file.read(min(status.st_size, MAX_TEXT_BYTES))
        digest = xxhash.xxh3_64(self._head)
        while status.st_size > MAX_TEXT_BYTES and (more := self._file.read(1 << 20)):
            digest.update(more)
        return digest.intdigest() >> 1

    def documents(self) -> Iterator[Document]:
        encoding = detect_encoding(self._head)
        if encoding is None:
            raise UnreadableFileError("not text")
        if self._suffix in _RECORDS:
            yield from read_records(self._lines(encoding), self._bad_lines.append)
            return
        text = decode(self._head, encoding)
        if _PRIVATE_KEY.search(text) or text.startswith(_PUTTY_KEY):
            raise UnreadableFileError("holds a private key")
        if self._suffix in _HTML:
            yield read_html(text)
        elif self._suffix in _MARKDOWN:
            yield cut_document(text, markdown_headings(text))
        else:
            yield cut_document(text, underlined_headings(text) if self._suffix in _PROSE else ())

    @property
    def bytes_read(self) -> int:
        return 0 if self._file.closed else self._file.tell()

    @property
    def note(self) -> str:
        """What was left out of a file that was otherwise read."""
        problems = (("not valid JSON", self._bad_lines), ("holds a private key", self._key_lines))
        return "; ".join(
            f"line {lines[0]}{f' and {len(lines) - 1:,} more' if len(lines) > 1 else ''}: {problem}"
            for problem, lines in problems
            if lines
        )

    def _lines(self, encoding: str) -> Iterator[str]:
        self._file.seek(0)
        with _reading(), io.TextIOWrapper(self._file, encoding, "replace") as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_TEXT_BYTES), ""), 1):
                if len(line) == MAX_TEXT_BYTES:
                    raise UnreadableFileError(f"line {number} is longer than {MAX_TEXT_BYTES >> 20} MiB")
                if _PRIVATE_KEY.search(line):
                    self._key_lines.append(number)
                    line = ""
                yield line
