"""One commit, opened for reading, with passages and documents numbered across all its segments."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hybrid.compiled.jit import Array
from hybrid.documents.model import NO_VECTOR
from hybrid.store.catalog import Commit
from hybrid.store.segment import Segment, StoredPassage

DELETED = -1


class Layout(NamedTuple):
    document_of: Array
    """By passage."""
    first_passage: Array
    """By document, with the number of passages at the end."""
    order: Array
    """By document: its place in the order of paths and offsets, which breaks ties; or DELETED."""


class Snapshot:
    def __init__(self, folder: Path, commit: Commit, scope: Path | None = None, reuse: Iterable[Segment] = ()) -> None:
        """Files outside `scope` count as deleted, so a subfolder scores as if it had an index of its own."""
        self.commit = commit
        self.files = commit.files_under(scope) if scope else range(len(commit.paths))
        in_scope = slice(*commit.file_of_span.searchsorted([self.files.start, self.files.stop]))
        spans = commit.spans[in_scope]

        opened = {segment.id: segment for segment in reuse}
        ids = sorted(set(spans["segment"].tolist()))
        self.segments = [opened.get(each) or Segment(folder, each) for each in ids]
        self.passage_bases = [0, *accumulate(segment.passages for segment in self.segments)]
        document_bases = np.cumsum([0, *(segment.documents for segment in self.segments)])

        # The spans come in the order of paths, so counting through them gives each live document its place.
        counts = spans["count"].astype(np.int64)
        self._span_ends = np.cumsum(counts)
        self._file_of_span = commit.file_of_span[in_scope]
        self.live_documents = int(counts.sum())
        first_documents = document_bases[np.searchsorted(ids, spans["segment"])] + spans["first"]
        order = np.full(document_bases[-1], DELETED, np.int32)
        order[ranges(first_documents, counts)] = np.arange(self.live_documents)

        sizes = join([np.diff(segment.document_starts) for segment in self.segments], np.int32)
        first_passage = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)
        self.layout = Layout(np.repeat(np.arange(len(sizes), dtype=np.int32), sizes), first_passage, order)
        self.is_live: Array = np.repeat(order != DELETED, sizes)
        self.live_passages = int(np.count_nonzero(self.is_live))
        self.embedding_keys = self.column("embedding_keys", np.int64)
        self.has_text: Array = self.is_live & (self.embedding_keys != NO_VECTOR)
        self.text_passages = int(np.count_nonzero(self.has_text))

    def column(self, name: str, dtype: type) -> Array:
        """An array that has one value a passage, or one a document, joined across the segments."""
        return join([segment.file.read(name) for segment in self.segments], dtype)

    def passage(self, passage: int) -> StoredPassage:
        segment = bisect_right(self.passage_bases, passage) - 1
        return self.segments[segment].passage(passage - self.passage_bases[segment])

    def file_of(self, passage: int) -> int:
        """The commit's number for a live passage's file."""
        place = self.layout.order.item(self.layout.document_of.item(passage))
        file: int = self._file_of_span.item(bisect_right(self._span_ends.data, place))
        return file

    def files_of(self, documents: Array) -> Array:
        """The commit's numbers for live documents' files."""
        places = self.layout.order[documents].astype(np.int64)
        files: Array = self._file_of_span[self._span_ends.searchsorted(places, "right")]
        return files

    def places_by_path(self) -> Array:
        """By passage: its place among the live ones in the order of paths, or DELETED."""
        order, places = self.layout.order, np.full(len(self.is_live), DELETED)
        places[self.passages_of(np.argsort(order)[len(order) - self.live_documents :])] = np.arange(self.live_passages)
        return places

    def passages_of(self, documents: Array) -> Array:
        firsts = self.layout.first_passage[documents]
        return ranges(firsts, self.layout.first_passage[documents + 1] - firsts).astype(np.int32)


def ranges(starts: Array, sizes: Array) -> Array:
    """The numbers of several ranges, back to back."""
    numbers: Array = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    return numbers


def join(arrays: list[Array], dtype: type) -> Array:
    return np.concatenate([np.empty(0, dtype), *arrays], dtype=dtype, casting="unsafe")
