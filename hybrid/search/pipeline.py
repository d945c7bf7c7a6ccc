"""One query over one view: expand, restrict, ask both sides, fuse."""

import contextlib
import dataclasses
import functools
import math
import time
from collections.abc import Iterator
from itertools import chain, count, islice
from typing import NamedTuple

import numpy as np

from hybrid.compiled.jit import Array
from hybrid.dense.geometry import unit_rows
from hybrid.dense.index import DenseIndex
from hybrid.documents.model import embedded_text
from hybrid.errors import HybridError, ModelUnavailableError
from hybrid.query.tree import Filter
from hybrid.search.conditions import Conditions
from hybrid.search.fusion import JUDGED_PLACES, Candidate, Placed, Vote, fuse
from hybrid.search.plan import Plan
from hybrid.search.reader import Reader, View
from hybrid.search.votes import Scales, votes_of
from hybrid.settings import MODES, Mode, Settings
from hybrid.store.top_k import NOTHING, Ranking

_EXAMPLE_PASSAGES = 1000
_as_placed = functools.partial(tuple.__new__, Placed)  # three times as quick as its own constructor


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
    asked_depth = 0
    votes: tuple[Vote, Vote] | None = None

    def __init__(
        self,
        reader: Reader,
        text: str,
        mode: Mode,
        settings: Settings,
        *,
        wait: bool = True,
        inside: OneDocument | None = None,
        view: View | None = None,
        plain: bool = False,
        typing: bool = False,
    ) -> None:
        """Unless told to `wait`, the dense side sits out while its model loads. For the last two, see Plan."""
        if mode not in MODES:
            raise HybridError(f"there is no mode {mode!r}; use one of {', '.join(MODES)}")
        self.reader, self.text, self.mode, self.settings, self._wait = reader, text, mode, settings, wait
        self.view = inside.view if inside else view or reader.view()
        self.is_plain, self.is_typing = plain, typing
        self.by_document = inside is None
        started = time.perf_counter()
        self.plan = plan = Plan(text, self.view, settings, plain=plain, typing=typing)
        self.query, self.conditions = plan.query, Conditions(reader, self.view, plan)
        if plan.query.constraints and not plan.query.natural_text:
            self.mode = "lexical"  # conditions alone have no meaning, and list their documents
        self.clauses = [*plan.clauses, plan.keys] if plan.keys and not inside else plan.clauses
        if plan.query.constraints or inside or settings.all_words:
            within = np.array([inside.document], np.int32) if inside else None
            conditions = [each.condition for each in plan.query.constraints]
            if inside:  # an example does not rule out the rest of its own document
                conditions = [each for each in conditions if not (isinstance(each, Filter) and each.kind == "like")]
            self.dense_within = self.conditions.meeting(conditions, within)
            self.lexical_within = self._with_all_words(self.dense_within)
        self.latency_ms = {"query": (time.perf_counter() - started) * 1000}

    @property
    def needs_words(self) -> bool:
        """Whether only a document that has one of the terms can be found."""
        return bool(self.query.optional) and self.vector is None

    @property
    def weights(self) -> tuple[float, float]:
        """Of the lexical and the dense side, as the last `rank` used them."""
        return (
            (self.votes[0].weight, self.votes[1].weight)
            if self.votes
            else (self.settings.lexical_weight, self.settings.dense_weight)
        )

    def matching_documents(self, within: Array | None, enough: int = 1 << 62) -> Array:
        """Of some documents that meet the constraints, those that match by words; it may stop at `enough`."""
        within = self.lexical_within if within is self.dense_within else self._with_all_words(within)
        if not self.query.optional:
            return np.empty(0, np.int32) if within is None else within
        members = [member for clause in self.clauses for member in clause]
        return self.view.lexical.matching([members], within, enough, self.settings).documents

    def rank_passages(self, k: int) -> Ranking:
        self.by_document = False
        if self.mode == "lexical":
            return self.ask_lexical(k)
        fused = list(islice(self.candidates(k), k))
        passages = np.array([each.passage for each in fused], np.int64)
        return Ranking(passages, np.array([each.score for each in fused]), *self.lexical_ranking[2:])

    def rank(self, k: int) -> list[Candidate]:
        """All that either side returned, best first: k or more, less the copies, where that many match."""
        return list(self.candidates(k))

    def candidates(self, k: int) -> Iterator[Candidate]:
        """The same, each made only when it is wanted. Of identical files only the first is listed."""
        if self.plan.examples and not self.by_document:
            own = {int(each.passages[0]) for each in self.plan.examples if len(each.passages) == 1}
            return (each for each in self._all_candidates(k + len(own)) if each.passage not in own)
        ranked = self._all_candidates(k)
        return self.view.copies.first_of_each(ranked) if self.settings.collapse and self.by_document else ranked

    def _all_candidates(self, k: int) -> Iterator[Candidate]:
        depth = self.asked_depth = max(k, self.settings.depth, JUDGED_PLACES) if self.mode == "hybrid" else k
        if self.mode != "dense":
            with self.timed("lexical"):
                self.lexical_ranking = self.ask_lexical(depth)
        if self.mode != "lexical":
            self.dense_ranking = self._ask_dense(depth)
        with self.timed("fusion"):
            self._lexical, self._dense = self._places(self.lexical_ranking), self._places(self.dense_ranking)
            if self.mode == "lexical":
                return (Candidate(order, lexical=placed, score=placed.score) for order, placed in self._lexical.items())
            if self.mode == "dense":
                return (Candidate(order, dense=placed, score=placed.score) for order, placed in self._dense.items())
            fused = self.fused(self.settings)
            return chain([*islice(fused, 1)], fused)  # the first takes most of the time

    @property
    def candidate_count(self) -> int:
        return len(self._lexical.keys() | self._dense.keys())

    def fused(self, settings: Settings) -> Iterator[Candidate]:
        """What the sides returned to the last `rank`, fused under these settings."""
        if self.plan.examples:  # their words are chosen to stand out, which says nothing of that side's confidence
            settings = dataclasses.replace(settings, adaptive=False)
        self.votes = votes_of(self._lexical, self._dense, self._scales, self._named, settings)
        passages = self.lexical_ranking.passages
        has_text = self.view.snapshot.has_text[passages]
        pending = self.dense.pending_among(passages) if self.dense else set(passages[has_text].tolist())
        return fuse(*self.votes, pending, settings, self._named)

    @functools.cached_property
    def _scales(self) -> Scales:
        lexical, dense = self.view.lexical, self.dense
        if dense is None or self.vector is None:
            return Scales(1.0, 1.0, 0.0)
        idf = sum(lexical.idf(df) for df in self.plan.frequencies[: len(self.query.terms)])
        embedded = len(dense.embedded_passages) / self.view.snapshot.text_passages
        return Scales(math.sqrt(idf) or 1.0, dense.deviation(self.vector), embedded)

    @contextlib.contextmanager
    def timed(self, phase: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.latency_ms[phase] = self.latency_ms.get(phase, 0.0) + (time.perf_counter() - start) * 1000

    def _with_all_words(self, within: Array | None) -> Array | None:
        """Constraints bind both sides. All-words mode is a way of matching words, and leaves meaning free."""
        words = [word for word in self.query.optional if not word.is_part] if self.settings.all_words else []
        clauses = [[*self.plan.clause(word), *self.plan.keys] for word in words]
        return self.conditions.holding(clauses, within) if clauses else within

    @functools.cached_property
    def _named(self) -> set[int]:
        """As `_places` names documents."""
        if not (self.plan.keys and self.by_document):
            return set()
        orders = self.view.snapshot.layout.order[self.conditions.holding([self.plan.keys], None)].tolist()
        return set(orders)

    def _places(self, ranking: Ranking) -> dict[int, Placed]:
        layout = self.view.snapshot.layout
        orders = layout.order[layout.document_of[ranking.passages]].astype(np.int64)
        keys = orders if self.by_document else orders << 32 | ranking.passages
        placed = map(_as_placed, zip(count(1), ranking.scores.tolist(), ranking.passages.tolist()))
        return dict(zip(keys.tolist(), placed, strict=True))

    def ask_lexical(self, k: int) -> Ranking:
        within, conditions = self.lexical_within, self.conditions
        ranking = self.view.lexical.top(self.clauses, self.settings, k, by_document=self.by_document, within=within)
        if within is None:
            return ranking
        if len(ranking.passages) < k and not self.query.optional:
            ranking = self._with_unscored(ranking, within, k)
        passages, scores, scanned, scored, probes, steps = ranking
        work = conditions.work
        return Ranking(passages, scores, scanned + work[0], scored, probes + work[1], steps + work[2])

    def _with_unscored(self, ranking: Ranking, within: Array, k: int) -> Ranking:
        """A document can meet `ext:pdf` or `tax OR NOT draft` without any term. Those follow, in the order of paths."""
        layout = self.view.snapshot.layout
        scored = set(layout.document_of[ranking.passages].tolist())
        if len(scored) == len(within):
            return ranking
        rest = within[~np.isin(within, list(scored))]
        passages = layout.first_passage[rest[np.argsort(layout.order[rest])[: k - len(ranking.passages)]]]
        scores = np.append(ranking.scores, np.zeros(len(passages)))
        return ranking._replace(passages=np.append(ranking.passages, passages), scores=scores)

    def _ask_dense(self, k: int) -> Ranking:
        if not self.query.natural_text or not self.view.snapshot.text_passages:
            return NOTHING
        self.dense = self.reader.dense(self.view)
        try:
            if self.dense is None or not len(self.dense.embedded_passages):
                raise ModelUnavailableError("nothing is embedded yet; run `hybrid index`")
            with self.timed("encode"):
                self.vector = self._vector_of(self.dense)
        except ModelUnavailableError as error:
            if self.mode == "dense" and self._wait:
                raise
            self.dense_off = str(error)
            return NOTHING
        with self.timed("dense"):
            graph = self.reader.graph(self.dense)
            return self.dense.top(self.vector, k, by_document=self.by_document, graph=graph, within=self.dense_within)

    def _vector_of(self, dense: DenseIndex) -> Array:
        """The typed text and each example count alike. An example that has no vectors yet is embedded now."""
        parts, texts = [], [self.plan.natural_text] if self.plan.typed_text else []
        for passages in (each.passages for each in self.plan.examples if each.documents):
            own = dense.directions(passages[:: len(passages) // _EXAMPLE_PASSAGES + 1]).sum(axis=0)
            if own.any():
                parts.append(own)
            else:
                stored = self.view.snapshot.passage(int(passages[0]))
                texts.append(embedded_text(stored.title, stored.passage))
        if texts:
            encoder = self.reader.model.interactive_encoder()
            if not (self._wait or encoder.is_loaded):
                raise ModelUnavailableError("the model is loading")
            if len(texts) == 1 and not parts:
                return encoder.encode_query(texts[0])
            parts += map(encoder.encode_query, texts)
        vector: Array = unit_rows(unit_rows(np.array(parts)).sum(axis=0, keepdims=True))[0]
        return vector
