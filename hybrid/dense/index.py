"""The dense side of a snapshot."""

import functools
import math

import numpy as np

from hybrid.compiled.jit import Array
from hybrid.dense.graph import Graph
from hybrid.dense.nonsense import Noise
from hybrid.dense.scan import NONE, QUERY_STEPS, Join, join_rows, passages_of_rows, scan
from hybrid.dense.vectors import StoredVectors
from hybrid.store.snapshot import Snapshot
from hybrid.store.top_k import NO_FLOOR, NOTHING, Ranking

# Reaching one candidate through the graph costs about as much as scanning this many vectors.
_SCANS_PER_CANDIDATE = 190
# With fewer, queries far from the collection's subjects miss more than one in a hundred of their best ten.
_MIN_CANDIDATES = 1000
_SAMPLE = 256


class DenseIndex:
    noise: Noise | None = None
    """Measured when a query first needs it."""

    def __init__(self, snapshot: Snapshot, vectors: StoredVectors) -> None:
        self.snapshot, self.vectors = snapshot, vectors

    @functools.cached_property
    def join(self) -> Join:
        return self._join(self.vectors.is_intact)

    @functools.cached_property
    def embedded_passages(self) -> Array:
        """In the order of their vectors, so that a scan reads straight through memory."""
        return passages_of_rows(self.join, self.used_rows())

    @functools.cached_property
    def embedded_count(self) -> int:
        return int(np.count_nonzero(self._quick_join.row_of != NONE))

    @property
    def unused_count(self) -> int:
        return int(np.count_nonzero(self._quick_join.first_passage == NONE))

    @functools.cached_property
    def _quick_join(self) -> Join:
        """Until something needs the vectors themselves, counting reads their keys only."""
        return self.join if "join" in vars(self) else self._join(np.ones(len(self.vectors.rows), np.bool_))

    def pending_among(self, passages: Array) -> set[int]:
        """Those that have text and no vector yet."""
        return set(passages[self.snapshot.has_text[passages] & (self.join.row_of[passages] == NONE)].tolist())

    def is_embedded(self, passage: int) -> bool:
        return bool(self.join.row_of[passage] != NONE)

    def missing_passages(self) -> Array:
        return np.flatnonzero((self.join.row_of == NONE) & self.snapshot.has_text)

    def used_rows(self) -> Array:
        return np.flatnonzero(self.join.first_passage != NONE)

    def top(
        self,
        query: Array,
        k: int,
        *,
        by_document: bool,
        graph: Graph | None = None,
        within: Array | None = None,
        floor: int = NO_FLOOR,
    ) -> Ranking:
        """Exact without a graph. A graph only proposes candidates, which get the scan's own scores."""
        passages = self.embedded_passages if within is None else self.snapshot.passages_of(within)
        k = min(k, len(passages))
        if not k:
            return NOTHING
        if graph and within is None:
            live_share = min(len(passages) / len(self.vectors.rows), 1)
            count = int(max(2 * k, _MIN_CANDIDATES) / live_share)
            while (
                count * _SCANS_PER_CANDIDATE < len(passages) and (rows := graph.nearest_rows(query, count)) is not None
            ):
                unlinked = np.arange(graph.rows, len(self.vectors.rows))
                candidates = passages_of_rows(self.join, np.concatenate([rows, unlinked]))
                ranking = self._scan(query, candidates, k, by_document, floor)
                # Passages that the graph did not propose score below its last candidate, and so must not be needed.
                last = float(self.vectors.as_floats(rows[-1], rows[-1] + 1)[0] @ query)
                if len(ranking.scores) == k and ranking.scores[-1] >= last:
                    return ranking
                count *= 3
        return self._scan(query, passages, k, by_document, floor)

    def directions(self, passages: Array) -> Array:
        """Their unit vectors; zeros for those that have none."""
        rows = self.join.row_of[passages]
        if not len(self.vectors.rows):
            return np.zeros((len(rows), self.vectors.store.dimensions), np.float32)
        scales = np.where(rows != NONE, self.vectors.rows["scale"][rows], np.float32(0))
        vectors: Array = self.vectors.codes[rows] * scales[:, None]
        return vectors

    def deviation(self, query: Array) -> float:
        """Of the query's cosines, over passages that are chosen by their text, so that no history changes it."""
        cosines = self._scan(query, self._sample, len(self._sample), False, NO_FLOOR).scores
        cosines -= cosines.sum() / len(cosines)
        return max(math.sqrt(cosines @ cosines / len(cosines)), 1e-3)

    @functools.cached_property
    def _sample(self) -> Array:
        keys = self.snapshot.embedding_keys[self.embedded_passages]
        sample: Array = self.embedded_passages[np.argpartition(keys, min(_SAMPLE, len(keys)) - 1)[:_SAMPLE]]
        return sample

    def _scan(self, query: Array, passages: Array, k: int, by_document: bool, floor: int) -> Ranking:
        steps = np.rint(query * QUERY_STEPS).astype(np.int16)
        rows, codes, layout = self.vectors.rows, self.vectors.codes, self.snapshot.layout
        best = scan(rows, codes, self.join.row_of, layout, steps, passages, k, by_document, floor)
        return Ranking(*best, passages_scored=len(passages))

    def _join(self, is_intact: Array) -> Join:
        return join_rows(self.vectors.rows, is_intact, self.snapshot.embedding_keys, self.snapshot.is_live)
