"""A segment's stored side: its passages in compressed blocks, and which document each belongs to.

text             Zstandard frames, each of whole passages as NUL-separated fields: the document's id, title,
                 date and name; the passage's headings, minor headings, line, place, breaks and text
block_offsets    uint64, where each frame starts in `text`, and where the last ends
block_passages   uint32, each frame's first passage, and the number of passages
document_starts  uint32, each document's first passage, and the number of passages
document_days    uint32, each document's own date as the number YYYYMMDD, or 0
embedding_keys   int64, the key of each passage's vector
"""

import functools
import threading
from array import array
from bisect import bisect_right
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import zstandard

from hybrid.compiled.jit import Array
from hybrid.documents.model import Document, Passage, embedding_key
from hybrid.store.paged_file import PagedFile

SEGMENT_SUFFIX = ".segment"

# A hit costs a microsecond for each KiB of its block, and large blocks take a tenth less room.
SMALL_BLOCK, LARGE_BLOCK = 8 << 10, 64 << 10
BLOCK_ARRAYS = ("text", "block_offsets", "block_passages")
_FIELDS = 10


class StoredPassage(NamedTuple):
    document_id: str
    title: str
    date: str
    name: str
    passage: Passage


def segment_path(folder: Path, segment_id: int) -> Path:
    return folder / f"{segment_id:016x}{SEGMENT_SUFFIX}"


class StoredTextWriter:
    def __init__(self, block_limit: int) -> None:
        self._block_limit = block_limit
        self._compressor = zstandard.ZstdCompressor(level=3)
        self._text = bytearray()
        self._block: list[bytes] = []
        self._block_bytes = 0
        self._block_offsets, self._block_passages = array("Q", [0]), array("I", [0])
        self._document_starts, self._embedding_keys = array("I", [0]), array("q")
        self._document_days = array("I")

    @property
    def documents(self) -> int:
        return len(self._document_starts) - 1

    def add(self, document: Document) -> None:
        about = f"{document.id}\0{document.title}\0{document.date}\0{document.name}"
        for passage in document.passages:
            self._embedding_keys.append(embedding_key(document.title, passage))
            text, line, headings, place, breaks, minor = passage
            offsets = " ".join(map(str, breaks)) if breaks else ""
            record = f"{about}\0{headings}\0{minor}\0{line}\0{place}\0{offsets}\0{text}".encode()
            self._block.append(record)
            self._block_bytes += len(record)
            if self._block_bytes >= self._block_limit:
                self._close_block()
        self._document_starts.append(len(self._embedding_keys))
        self._document_days.append(int(document.date.replace("-", "") or 0))

    def finish(self) -> dict[str, Array]:
        if self._block:
            self._close_block()
        return {
            "text": np.asarray(self._text),
            "block_offsets": np.asarray(self._block_offsets),
            "block_passages": np.asarray(self._block_passages),
            "document_starts": np.asarray(self._document_starts),
            "document_days": np.asarray(self._document_days),
            "embedding_keys": np.asarray(self._embedding_keys),
        }

    def _close_block(self) -> None:
        self._text += self._compressor.compress(b"\0".join(self._block))
        self._block_offsets.append(len(self._text))
        self._block_passages.append(len(self._embedding_keys))
        self._block, self._block_bytes = [], 0


class Segment:
    """Passages and documents are numbered from 0 within it."""

    def __init__(self, folder: Path, segment_id: int) -> None:
        self.id = segment_id
        self.file = PagedFile(segment_path(folder, segment_id), segment_id)
        self.document_starts = self.file.read("document_starts")
        self.documents = len(self.document_starts) - 1
        self.passages = int(self.document_starts[-1])
        self._block_passages: list[int] = self.file.read("block_passages").tolist()
        self._block = _block_reader(self.file)

    def passage(self, number: int) -> StoredPassage:
        block = bisect_right(self._block_passages, number) - 1
        (records, starts), at = self._block(block), number - self._block_passages[block]
        *about, headings, minor, line, place, breaks, text = (
            records[starts[at] : starts[at + 1] - 1].decode().split("\0")
        )
        passage = Passage(text, int(line), headings, place, tuple(map(int, breaks.split())), minor)
        return StoredPassage._make([*about, passage])

    def document(self, number: int) -> Document:
        stored = [self.passage(passage) for passage in range(*self.document_starts[number : number + 2].tolist())]
        first = stored[0]
        return Document(first.document_id, first.title, [each.passage for each in stored], first.date, first.name)


def _block_reader(file: PagedFile) -> Callable[[int], tuple[bytes, list[int]]]:
    """Not a method: a cache that held its segment would keep a merged-away file mapped until the next collection."""
    offsets = file.read("block_offsets")

    @functools.lru_cache(maxsize=64)
    def read_block(block: int) -> tuple[bytes, list[int]]:
        """Its records, and where each starts."""
        records = _own.decompressor.decompress(file.read("text", offsets.item(block), offsets.item(block + 1)).data)
        separators = (np.frombuffer(records, np.uint8) == 0).nonzero()[0]
        return records, [0, *(separators[_FIELDS - 1 :: _FIELDS] + 1).tolist(), len(records) + 1]

    return read_block


class _Own(threading.local):
    """Making a decompressor takes as long as a block does, and threads cannot share one."""

    def __init__(self) -> None:
        self.decompressor = zstandard.ZstdDecompressor()


_own = _Own()
