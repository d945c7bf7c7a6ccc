"""Keeps an index open for reading, and moves on to each new commit."""

import math
import os
import threading
import time
from typing import NamedTuple

from hybrid.dense.encoder import Model
from hybrid.dense.graph import Graph, find_graph
from hybrid.dense.index import DenseIndex
from hybrid.dense.models import Manifest
from hybrid.dense.vectors import VectorStore
from hybrid.documents.reader import READER_VERSION
from hybrid.documents.stamps import NO_STAMP, is_settled, stamp_of
from hybrid.errors import DamagedFileError, HybridError
from hybrid.lexical.index import LexicalIndex
from hybrid.search.copies import Copies
from hybrid.search.filtering import Filters
from hybrid.search.topics import Topics
from hybrid.store.catalog import Catalog, Commit
from hybrid.store.registry import IndexFolder
from hybrid.store.snapshot import Snapshot
from hybrid.text.analyzer import ANALYZER_VERSION

VERSIONS = {"analyzer": ANALYZER_VERSION, "reader": READER_VERSION}

# Loading the graph costs about as much as this many scans, so a process that asks once or twice never loads it.
_SCANS_BEFORE_GRAPH = 100

# Queries in a batch share one look at the disk. No commit is this quick, so a program always sees its own.
_LOOK_INTERVAL_SECONDS = 0.0003


class OutdatedIndexError(HybridError):
    """Another version of the analyzer wrote the index, and this one's terms would not find its words."""


class View(NamedTuple):
    snapshot: Snapshot
    lexical: LexicalIndex
    filters: Filters
    copies: Copies


def is_outdated(commit: Commit) -> bool:
    return bool(commit.paths) and any(commit.meta.get(key) != version for key, version in VERSIONS.items())


class Reader:
    """Any thread may call it. What it returns never changes."""

    def __init__(self, index: IndexFolder) -> None:
        self.index = index
        self.catalog = Catalog(index.path)
        self.model = Model(index.model)
        self._catalog_path = os.fspath(self.catalog.path)
        self._opening = threading.Lock()
        self._view: View | None = None
        self._stamp, self._looked_at, self._segments_seen_at = NO_STAMP, -math.inf, -math.inf
        self._store: VectorStore | None = None
        self._manifest: Manifest | None = None
        self._dense: DenseIndex | None = None
        self._graph: Graph | None = None
        self._topics: Topics | None = None
        self._scans = 0

    def view(self) -> View:
        view, now = self._view, time.monotonic()
        if view and now - self._looked_at < _LOOK_INTERVAL_SECONDS:
            return view
        self._looked_at = now
        if view and now - self._segments_seen_at >= _LOOK_INTERVAL_SECONDS * len(view.snapshot.segments):
            self._segments_seen_at = now
            view = view if all(segment.file.is_untouched for segment in view.snapshot.segments) else None
        try:
            status = os.stat(self._catalog_path)
        except FileNotFoundError:
            status = None
        if view and status and stamp_of(status) == self._stamp:
            return view
        with self._opening:
            settled = status is not None and is_settled(status, is_local=True)
            # Should opening fail, the next call must not take a short way.
            self._looked_at = self._segments_seen_at = -math.inf
            view = self._view = self._open()
            self._stamp = stamp_of(status) if status and settled else NO_STAMP
            self._looked_at = now
            return view

    def dense(self, view: View) -> DenseIndex | None:
        """None until the model is prepared."""
        if (manifest := self.model.manifest) is None:
            return None
        with self._opening:
            if self._store is None or self._manifest is not manifest:
                store, self._manifest = VectorStore.for_model(self.index.path, manifest), manifest
                self._store = self._store if self._store and self._store.folder == store.folder else store
            vectors = self._store.read()
            if self._dense is None or self._dense.snapshot is not view.snapshot or self._dense.vectors is not vectors:
                self._dense = DenseIndex(view.snapshot, vectors)
            return self._dense

    def embedded_share(self, view: View, dense: DenseIndex | None = None) -> float:
        dense = dense or self.dense(view)
        return (
            (dense.embedded_count if dense else 0) / view.snapshot.text_passages if view.snapshot.text_passages else 1.0
        )

    def topics(self, view: View) -> Topics | None:
        """None until the model is prepared."""
        dense, known = self.dense(view), self._topics
        if dense and not (known and known.dense is dense):
            known = self._topics = Topics(dense, known)
        return known if dense else None

    def graph(self, dense: DenseIndex) -> Graph | None:
        self._scans += 1
        if self._scans % _SCANS_BEFORE_GRAPH == 0:
            threading.Thread(target=self.load_graph, args=(dense,), daemon=True).start()
        graph = self._graph
        return graph if graph and graph.serves(dense.vectors) else None

    def load_graph(self, dense: DenseIndex) -> None:
        path = find_graph(dense.vectors)
        if not (self._graph and self._graph.path == path):
            self._graph = None
            try:
                self._graph = Graph(path, dense.vectors.store.dimensions) if path else None
            except (DamagedFileError, OSError, RuntimeError):  # damaged, or just replaced: the scan serves meanwhile
                return

    def close(self) -> None:
        """Let go of the mapped files. The next call opens them again."""
        with self._opening:
            self._view = self._store = self._dense = self._graph = self._topics = None
            self.catalog = Catalog(self.index.path)

    def _open(self) -> View:
        last = self._view
        reusable = [segment for segment in last.snapshot.segments if segment.file.is_untouched] if last else []
        while True:
            commit = self.catalog.read()
            if last and last.snapshot.commit.checksum == commit.checksum and reusable == last.snapshot.segments:
                return last
            if is_outdated(commit):
                raise OutdatedIndexError("another version of hybrid built this index; run `hybrid index`")
            try:
                snapshot = Snapshot(self.index.path, commit, self.index.scope, reusable)
            except DamagedFileError:
                if self.catalog.read().checksum == commit.checksum:
                    raise
                continue  # a merge removed the segment between our two steps
            lexical = LexicalIndex(snapshot, last.lexical if last else None)
            return View(snapshot, lexical, Filters(snapshot, self.index.shown_roots), Copies(snapshot))
