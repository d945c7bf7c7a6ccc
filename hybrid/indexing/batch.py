"""Gathers documents into new segments, and commits them together with their files' rows."""

import secrets
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from hybrid.compiled.jit import Array
from hybrid.documents.model import Document
from hybrid.lexical.fields import FieldsWriter
from hybrid.store import disk
from hybrid.store.catalog import Catalog, Commit, FileRow, Span
from hybrid.store.paged_file import write_paged_file
from hybrid.store.segment import LARGE_BLOCK, SEGMENT_SUFFIX, SMALL_BLOCK, StoredTextWriter, segment_path

# Any one of these fills a segment. Building a full one takes about 400 MB.
FULL_WORDS, FULL_DISTINCT_WORDS, FULL_CHARACTERS = 18_000_000, 1_000_000, 1 << 30


class SegmentBuilder:
    def __init__(self, is_large: bool = False) -> None:
        """In a large collection room counts for more than the time that a hit's text takes."""
        self.id = secrets.randbits(62)
        self._lexical, self._stored = FieldsWriter(), StoredTextWriter(LARGE_BLOCK if is_large else SMALL_BLOCK)
        self._characters = 0

    @property
    def documents(self) -> int:
        return self._stored.documents

    @property
    def load(self) -> float:
        """1 for a full segment."""
        lexical = self._lexical
        return (
            lexical.words / FULL_WORDS
            + lexical.distinct_words / FULL_DISTINCT_WORDS
            + self._characters / FULL_CHARACTERS
        )

    def add(self, document: Document) -> None:
        self._stored.add(document)
        self._lexical.add(document)
        self._characters += sum([len(passage.text) for passage in document.passages])

    def finish(self) -> dict[str, Array]:
        """The same documents always give the same arrays, which `check` relies on."""
        return self._lexical.finish() | self._stored.finish() | {"load": np.array([self.load])}


class Batch:
    """The caller holds the segments lock. Documents that no committed row claims count as deleted."""

    def __init__(self, catalog: Catalog, is_large: bool = False) -> None:
        self._catalog, self.folder = catalog, catalog.path.parent
        self._is_large, self.builder = is_large, SegmentBuilder(is_large)
        self.rows: list[FileRow] = []
        self.removed: list[bytes] = []

    def add(self, document: Document, spans: list[Span]) -> None:
        """Add a document, and extend its file's spans to cover it."""
        if not document.passages:
            return
        segment, number = self.builder.id, self.builder.documents
        self.builder.add(document)
        if spans and spans[-1][0] == segment and spans[-1][1] + spans[-1][2] == number:
            spans[-1] = segment, spans[-1][1], spans[-1][2] + 1
        else:
            spans.append((segment, number, 1))

    def flush(self) -> None:
        """Write the segment. Nobody sees it before the commit."""
        builder, self.builder = self.builder, SegmentBuilder(self._is_large)
        if builder.documents:
            write_paged_file(segment_path(self.folder, builder.id), builder.id, builder.finish())

    def commit(self, meta: Mapping[str, str] | None = None, *, sweep: bool = True) -> None:
        """Without `sweep`, segments that no row claims stay, since they may be another worker's."""
        if self.rows or self.removed or meta:
            self.flush()
            commit = self._catalog.commit(self.rows, self.removed, meta)
            if sweep:
                remove_unclaimed_segments(self.folder, commit)
            self.rows, self.removed = [], []


def remove_unclaimed_segments(folder: Path, commit: Commit) -> None:
    """Those merged away or emptied, and those of a run that died before its commit."""
    claimed = {segment_path(folder, segment) for segment in commit.segment_ids}
    disk.remove(path for path in folder.glob(f"*{SEGMENT_SUFFIX}") if path not in claimed)
