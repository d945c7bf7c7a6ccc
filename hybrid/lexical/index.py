"""The lexical side of a snapshot."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hybrid.compiled.jit import Array, kernel
from hybrid.lexical import bm25
from hybrid.lexical.dictionary import SEGMENT, look_up, pack_terms
from hybrid.lexical.intersection import intersect
from hybrid.lexical.maxscore import Corpus, top_passages
from hybrid.query.parser import Term
from hybrid.settings import Settings
from hybrid.store.segment import Segment
from hybrid.store.snapshot import Snapshot
from hybrid.store.top_k import NO_FLOOR, NOTHING, SCORE_UNIT, Ranking

_EVERYWHERE = np.empty(0, np.int32)


class Required(NamedTuple):
    documents: Array
    postings_scanned: int
    probes: int


class LexicalSize(NamedTuple):
    terms: int
    postings: int
    postings_bytes: int


class _Deletions(NamedTuple):
    runs: Array
    live_counts: Array


class LexicalIndex:
    def __init__(self, snapshot: Snapshot, previous: "LexicalIndex | None" = None) -> None:
        self._snapshot = snapshot
        self._deletions: dict[int, _Deletions] = {}
        rows = []
        for segment, base in zip(snapshot.segments, snapshot.passage_bases, strict=False):
            deletions = _find_deletions(segment, snapshot.is_live[base : base + segment.passages])
            known = previous._deletions.get(segment.id) if previous else None
            self._deletions[segment.id] = known if known and np.array_equal(known.runs, deletions.runs) else deletions
            rows.append(_segment_row(segment, base, self._deletions[segment.id]))
        lengths = snapshot.column("lengths", np.uint16)
        average = int(lengths.sum(where=snapshot.is_live, dtype=np.int64)) / max(snapshot.text_passages, 1)
        self._corpus = Corpus(np.array(rows, SEGMENT), snapshot.layout, lengths, snapshot.text_passages, average or 1.0)

        self._flat_corpus = self._corpus.flatten()

    def required_documents(self, terms: Sequence[Term], all_words: bool) -> Required | None:
        """The documents that hold every required term; None if no term is required."""
        required = [term for term in terms if term.required or (all_words and not term.is_part)]
        if not required:
            return None
        return Required(*intersect(self._corpus.segments, self._corpus.layout, pack_terms(required)))

    def top(
        self,
        terms: Sequence[Term],
        settings: Settings,
        k: int,
        *,
        by_document: bool,
        within: Array | None = None,
        floor: int = NO_FLOOR,
    ) -> Ranking:
        k = min(k, self._snapshot.live_passages)
        if not k or (within is not None and not len(within)):
            return NOTHING
        packed, documents = pack_terms(terms, settings.form_share > 0), _EVERYWHERE if within is None else within
        knobs = float(settings.k1), float(settings.b), float(settings.form_share)
        return Ranking._make(top_passages(self._flat_corpus, packed, *knobs, k, by_document, floor, documents))

    def document_frequencies(self, terms: Sequence[Term]) -> list[int]:
        frequencies: list[int] = look_up(self._corpus.segments, pack_terms(terms)).df.tolist()
        return frequencies

    def explain_term(
        self, term: Term, passage: int, frequencies: tuple[int, int], df: int, settings: Settings
    ) -> tuple[float, float]:
        """A term's idf, and its part of a passage's score, from the frequencies of the term and of its typed form."""
        share = float(settings.form_share) if term.favours_form else 0.0
        return _explain_term(self._corpus, passage, *frequencies, df, float(settings.k1), float(settings.b), share)

    def size(self) -> LexicalSize:
        files = [segment.file for segment in self._snapshot.segments]
        return LexicalSize(
            terms=sum(file.count("entries") // 4 - 1 for file in files),
            postings=sum(int(file.read("posting_count")[0]) for file in files),
            postings_bytes=sum(file.count("postings") for file in files),
        )


def _find_deletions(segment: Segment, is_live: Array) -> _Deletions:
    runs = np.flatnonzero(np.diff(is_live, prepend=True, append=True)).astype(np.uint32)
    return _Deletions(runs, np.zeros(segment.file.count("entries") // 2 if len(runs) else 0, np.uint32))


def _segment_row(segment: Segment, base: int, deletions: _Deletions) -> tuple[int, ...]:
    file = segment.file
    return (
        *(base, base + segment.passages),
        *file.pages_fields,
        *(file.count("slots"), len(deletions.runs) // 2),
        *map(file.address, ("terms", "entries", "slots", "postings")),
        *(array.ctypes.data for array in deletions),
    )


@kernel
def _explain_term(
    corpus: Corpus, passage: int, frequency: int, form_frequency: int, df: int, k1: float, b: float, form_share: float
) -> tuple[float, float]:
    scorer = bm25.Scorer(corpus.lengths, *bm25.saturation(k1, b, corpus.average_length))
    weight = bm25.term_weight(df, corpus.text_passages, k1)
    score = bm25.term_score(scorer, weight * (1 - form_share), frequency, passage)
    if form_share and form_frequency:
        score += bm25.term_score(scorer, weight * form_share, form_frequency, passage)
    return bm25.idf(df, corpus.text_passages), score / SCORE_UNIT
