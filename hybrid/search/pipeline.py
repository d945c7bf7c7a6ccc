"""One query over one view: restrict, ask both sides, fuse."""

import contextlib
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hybrid.compiled.jit import Array
from hybrid.dense.index import DenseIndex
from hybrid.errors import HybridError, ModelUnavailableError
from hybrid.query.parser import Query
from hybrid.search.fusion import Candidate, Placed, fuse
from hybrid.search.reader import Reader, View
from hybrid.settings import MODES, Mode, Settings
from hybrid.store.top_k import NOTHING, Ranking


class OneDocument(NamedTuple):
    view: View
    document: int


class Search:
    lexical_ranking = dense_ranking = NOTHING
    dense: DenseIndex | None = None
    vector: Array | None = None
    lexical_within: Array | None = None
    dense_within: Array | None = None
    dense_off = ""

    def __init__(
        self,
        reader: Reader,
        query: Query,
        mode: Mode,
        settings: Settings,
        wait: bool = True,
        inside: OneDocument | None = None,
    ) -> None:
        """Unless told to `wait`, the dense side sits out while its model loads."""
        if mode not in MODES:
            raise HybridError(f"there is no mode {mode!r}; use one of {', '.join(MODES)}")
        self.reader, self.query, self.mode, self.settings, self._wait = reader, query, mode, settings, wait
        self.view = inside.view if inside else reader.view()
        self.by_document = inside is None
        self.latency_ms: dict[str, float] = {}
        # `+word` binds both sides. All-words mode is a way of matching words, and leaves meaning free.
        self._required = self.view.lexical.required_documents(query.terms, all_words=False)
        if self._required or inside:
            self.lexical_within = self.dense_within = self._documents(inside)
        if settings.all_words and mode != "dense":
            self._required = self.view.lexical.required_documents(query.terms, all_words=True)
            self.lexical_within = self._documents(inside)

    def rank_passages(self, k: int) -> Ranking:
        self.by_document = False
        if self.mode == "lexical":
            return self._ask_lexical(k)
        fused = self.rank(k)[:k]
        passages = np.array([each.passage for each in fused], np.int64)
        return Ranking(passages, np.array([each.score for each in fused]), *self.lexical_ranking[2:])

    def rank(self, k: int) -> list[Candidate]:
        """All that either side returned, best first: k or more where that many match."""
        depth = max(k, self.settings.depth) if self.mode == "hybrid" else k
        if self.mode != "dense":
            with self.timed("lexical"):
                self.lexical_ranking = self._ask_lexical(depth)
        if self.mode != "lexical":
            self.dense_ranking = self._ask_dense(depth)
        with self.timed("fusion"):
            lexical, dense = self._places(self.lexical_ranking), self._places(self.dense_ranking)
            if self.mode == "lexical":
                return [Candidate(order, lexical=placed, score=placed.score) for order, placed in lexical.items()]
            if self.mode == "dense":
                return [Candidate(order, dense=placed, score=placed.score) for order, placed in dense.items()]
            return fuse(lexical, dense, self._is_pending, self.settings)

    @contextlib.contextmanager
    def timed(self, phase: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.latency_ms[phase] = self.latency_ms.get(phase, 0.0) + (time.perf_counter() - start) * 1000

    def _documents(self, inside: OneDocument | None) -> Array | None:
        required = self._required.documents if self._required else None
        if inside is None:
            return required
        return np.array([inside.document], np.int32) if required is None else required[required == inside.document]

    def _places(self, ranking: Ranking) -> dict[int, Placed]:
        layout = self.view.snapshot.layout
        orders = layout.order[layout.document_of[ranking.passages]].astype(np.int64)
        keys = orders if self.by_document else orders << 32 | ranking.passages
        placed = map(Placed, range(1, len(keys) + 1), ranking.scores.tolist(), ranking.passages.tolist())
        return dict(zip(keys.tolist(), placed, strict=True))

    def _ask_lexical(self, k: int) -> Ranking:
        terms, within = self.query.terms, self.lexical_within
        ranking = self.view.lexical.top(terms, self.settings, k, by_document=self.by_document, within=within)
        if self._required is None:
            return ranking
        return ranking._replace(
            postings_scanned=ranking.postings_scanned + self._required.postings_scanned,
            probes=ranking.probes + self._required.probes,
        )

    def _ask_dense(self, k: int) -> Ranking:
        if not self.query.natural_text or not self.view.snapshot.text_passages:
            return NOTHING
        self.dense = self.reader.dense(self.view)
        try:
            if self.dense is None or not len(self.dense.embedded_passages):
                raise ModelUnavailableError("nothing is embedded yet; run `hybrid index`")
            with self.timed("encode"):
                encoder = self.reader.model.interactive_encoder()
                if not (self._wait or encoder.is_loaded):
                    raise ModelUnavailableError("the model is loading")
                self.vector = encoder.encode_query(self.query.natural_text)
        except ModelUnavailableError as error:
            if self.mode == "dense" and self._wait:
                raise
            self.dense_off = str(error)
            return NOTHING
        with self.timed("dense"):
            graph = self.reader.graph(self.dense)
            return self.dense.top(self.vector, k, by_document=self.by_document, graph=graph, within=self.dense_within)

    def _is_pending(self, passage: int) -> bool:
        is_embedded = self.dense is not None and self.dense.is_embedded(passage)
        return bool(self.view.snapshot.has_text[passage]) and not is_embedded
