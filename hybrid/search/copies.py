"""Finds the files of a snapshot that have the same bytes."""

import functools
from collections.abc import Iterable, Iterator

import numpy as np

from hybrid.compiled.jit import Array
from hybrid.documents.stamps import current_stamp
from hybrid.search.fusion import Candidate
from hybrid.store.snapshot import DELETED, Snapshot


class Copies:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def others_like(self, passage: int) -> list[int]:
        """The commit's numbers for the copies of its file. One that has changed since is no copy any more."""
        commit, file = self._snapshot.commit, self._snapshot.file_of(passage)
        if (digest := commit.digests[file]) not in self._repeated or not self._snapshot.has_text[passage]:
            return []
        others = (np.flatnonzero(self._digests == digest) + self._snapshot.files.start).tolist()
        return [each for each in others if each != file and commit.were_read[each] and self._is_current(each)]

    def identity(self, passage: int) -> object:
        """The same for a document and for its copies."""
        snapshot, file = self._snapshot, self._snapshot.file_of(passage)
        if snapshot.commit.digests[file] in self._repeated and snapshot.has_text[passage] and self._is_current(file):
            return snapshot.commit.digests[file], snapshot.passage(passage).document_id
        return snapshot.layout.document_of.item(passage)

    def with_copies(self, documents: list[int]) -> Array:
        """A record's copies are left out."""
        snapshot, found = self._snapshot, np.array(documents, np.int64)
        if (
            len(documents) != 1
            or snapshot.passage(first := snapshot.layout.first_passage.item(documents[0])).document_id
        ):
            return found
        live = np.flatnonzero(snapshot.layout.order != DELETED)
        return np.append(found, live[np.isin(snapshot.files_of(live), self.others_like(first))])

    def first_of_each(self, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
        seen = set()
        for candidate in candidates:
            if (identity := self.identity(candidate.passage)) not in seen:
                seen.add(identity)
                yield candidate

    def _is_current(self, file: int) -> bool:
        return current_stamp(self._snapshot.commit.paths[file]) == self._snapshot.commit.stamps[file]

    @functools.cached_property
    def _digests(self) -> Array:
        files = self._snapshot.files
        return np.array(self._snapshot.commit.digests[files.start : files.stop], np.int64)

    @functools.cached_property
    def _repeated(self) -> set[int]:
        digests = np.sort(self._digests)
        return set(digests[1:][digests[1:] == digests[:-1]].tolist()) - {0}
