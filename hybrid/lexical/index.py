"""The lexical side of a snapshot."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hybrid.compiled.hashing import PADDING
from hybrid.compiled.jit import Array
from hybrid.lexical import bm25
from hybrid.lexical.corpus import Corpus
from hybrid.lexical.dictionary import SEGMENT
from hybrid.lexical.expansions import Expansions
from hybrid.lexical.intersection import intersect
from hybrid.lexical.lookup import ABSENT, NO_GUESS, PRESENT, Clause, Member, pack, packer, term_frequencies
from hybrid.lexical.maxscore import ALL_WORDS, DOCUMENTS, PASSAGES, TRACE_COLUMNS, WRONG_GUESS, top_passages
from hybrid.lexical.scoring import Explained, explain_passages
from hybrid.lexical.spread import spread
from hybrid.query.tree import BODY, FIELD_NAMES, KEY
from hybrid.settings import Settings
from hybrid.store.segment import Segment
from hybrid.store.snapshot import Snapshot
from hybrid.store.top_k import NO_FLOOR, NOTHING, Ranking

_EVERYWHERE = np.empty(0, np.int32)
_NO_TRACE = np.empty((0, TRACE_COLUMNS), np.int64)
_pack_keys = packer(1 << KEY, ABSENT)


class Matching(NamedTuple):
    documents: Array
    postings_scanned: int = 0
    probes: int = 0
    two_pointer_steps: int = 0


class LexicalSize(NamedTuple):
    terms: int
    postings: int
    postings_bytes: int


class _Knobs(NamedTuple):
    settings: Settings
    values: Array
    form_share: float
    fields: int
    pack_words: Callable[[Iterable[bytes]], bytes]


class _Deletions(NamedTuple):
    runs: Array
    live_counts: list[Array]
    """By field."""


class LexicalIndex:
    def __init__(self, snapshot: Snapshot, previous: "LexicalIndex | None" = None) -> None:
        self._snapshot = snapshot
        self._deletions: dict[int, _Deletions] = {}
        segments = np.empty((len(FIELD_NAMES), len(snapshot.segments)), SEGMENT)
        lengths = np.zeros((len(FIELD_NAMES), len(snapshot.is_live)), np.uint16)
        for number, (segment, base) in enumerate(zip(snapshot.segments, snapshot.passage_bases, strict=False)):
            deletions = _find_deletions(segment, snapshot.is_live[base : base + segment.passages])
            known = previous._deletions.get(segment.id) if previous else None
            self._deletions[segment.id] = known if known and np.array_equal(known.runs, deletions.runs) else deletions
            for field, name in enumerate(FIELD_NAMES):
                segments[field, number] = _segment_row(segment, base, field, self._deletions[segment.id])
                if field != KEY and segments[field, number]["entry_count"]:
                    lengths[field, base : base + segment.passages] = segment.file.read(f"{name}.lengths")
        self._corpus = Corpus(segments, snapshot.layout, lengths)
        self._flat_corpus = self._corpus.flatten()
        live = lengths[:KEY] * snapshot.is_live
        holders = [snapshot.text_passages, *(int(np.count_nonzero(row)) for row in live[BODY + 1 :])]
        self._averages = [int(row.sum()) / max(count, 1) or 1.0 for row, count in zip(live, holders, strict=True)]
        self._last_knobs: _Knobs | None = None
        self.expansions = Expansions(self._corpus, snapshot)
        self.is_flat = len(snapshot.layout.order) == len(snapshot.is_live) and self.expansions.filled <= 1 << BODY
        """Whether each document is one passage with nothing but its text, as records often are."""
        self._bins = 0, _EVERYWHERE

    def top(
        self,
        clauses: Sequence[Clause],
        settings: Settings,
        k: int,
        *,
        by_document: bool,
        within: Array | None = None,
        floor: int = NO_FLOOR,
        trace: Array = _NO_TRACE,
    ) -> Ranking:
        k = min(k, self._snapshot.live_passages)
        if not k or (within is not None and not len(within)):
            return NOTHING
        _, knobs, form_share, fields, _ = self._knobs(settings)
        packed, documents = pack(clauses, form_share, fields), _EVERYWHERE if within is None else within
        return Ranking._make(
            top_passages(
                self._flat_corpus, packed, knobs, k, DOCUMENTS if by_document else PASSAGES, floor, documents, trace
            )
        )

    def top_of_words(
        self, stems: Iterable[bytes], keys: Iterable[str], settings: Settings, k: int, needs_all: bool = False
    ) -> Ranking | None:
        """As `top` gives for these stems alone. None if a key names a document, or a stem may be a typo.

        With `needs_all`, of the passages that hold them all, which is the same as documents only if `is_flat`.
        """
        knobs = self._last_knobs
        if knobs is None or knobs.settings is not settings:
            knobs = self._knobs(settings)
        packed = knobs.pack_words(stems) + (_pack_keys(map(str.encode, keys)) + PADDING if keys else PADDING)
        k = min(k, self._snapshot.live_passages + 1)
        found = top_passages(
            self._flat_corpus,
            packed,
            knobs.values,
            k,
            ALL_WORDS if needs_all else PASSAGES,
            NO_FLOOR,
            _EVERYWHERE,
            _NO_TRACE,
        )
        return None if found[3] == WRONG_GUESS else tuple.__new__(Ranking, found)

    def explain(self, clauses: Sequence[Clause], settings: Settings, passages: Sequence[int]) -> Explained:
        """The passages must rise. The terms are those of `pack`."""
        _, knobs, form_share, fields, _ = self._knobs(settings)
        packed = pack(clauses, form_share, fields)
        return Explained(*explain_passages(self._flat_corpus, packed, knobs, np.array(passages, np.int64)))

    def spread(self, clauses: Sequence[Clause], settings: Settings, bins: int) -> tuple[Array, Array]:
        """How many passages match each clause in each stretch of the collection; and which passages match any."""
        bins = max(min(bins, self._snapshot.live_passages), 1)
        known, bin_of = self._bins
        if known != bins:
            bin_of = (self._snapshot.places_by_path() * bins // max(self._snapshot.live_passages, 1)).astype(np.int32)
            self._bins = bins, bin_of
        return spread(self._flat_corpus, pack(clauses, 0.0, self._knobs(settings).fields), bin_of, bins)

    @property
    def average_length(self) -> float:
        return self._averages[BODY]

    def length_of(self, passage: int) -> int:
        return int(self._corpus.lengths[BODY, passage])

    def idf(self, df: int) -> float:
        return bm25.idf.py_func(df, self._snapshot.text_passages)  # type: ignore[attr-defined,no-any-return]

    def matching(
        self,
        clauses: Sequence[Clause],
        within: Array | None = None,
        enough: int = 1 << 62,
        settings: Settings | None = None,
    ) -> Matching:
        """The documents that match every clause, of which there must be one; given settings, in a field that scores."""
        if within is not None and not len(within):
            return Matching(within)
        packed = pack(clauses, 0.0, self._knobs(settings).fields) if settings else pack(clauses)
        return Matching(*intersect(self._flat_corpus, packed, _EVERYWHERE if within is None else within, enough))

    def document_frequencies(self, members: Sequence[Member]) -> list[int]:
        frequencies: list[int] = term_frequencies(self._corpus.segments, pack([members])).tolist()
        return frequencies

    def size(self) -> LexicalSize:
        fields = [(segment.file, name) for segment in self._snapshot.segments for name in FIELD_NAMES]
        return LexicalSize(
            terms=int(self._corpus.segments["entry_count"][BODY].sum()),
            postings=sum(int(file.read(f"{name}.posting_count")[0]) for file, name in fields),
            postings_bytes=sum(file.count(f"{name}.postings") for file, name in fields),
        )

    def _knobs(self, settings: Settings) -> _Knobs:
        knobs = self._last_knobs
        if knobs is None or knobs.settings is not settings:
            values = bm25.knobs_of(settings, self._snapshot.text_passages, self._averages)
            fields = sum(1 << field for field, weight in enumerate(settings.field_weights) if weight)
            pack_words = packer(fields, PRESENT if settings.typos else NO_GUESS)
            share = settings.form_share * settings.is_full
            knobs = self._last_knobs = _Knobs(settings, values, share, fields, pack_words)
        return knobs


def _find_deletions(segment: Segment, is_live: Array) -> _Deletions:
    runs = np.flatnonzero(np.diff(is_live, prepend=True, append=True)).astype(np.uint32)
    sizes = (segment.file.count(f"{name}.entries") if len(runs) else 0 for name in FIELD_NAMES)
    return _Deletions(runs, [np.zeros(size, np.uint32) for size in sizes])


def _segment_row(segment: Segment, base: int, field: int, deletions: _Deletions) -> tuple[int, ...]:
    file, name = segment.file, FIELD_NAMES[field]
    return (
        *(base, base + segment.passages),
        *file.pages_fields,
        *(file.count(f"{name}.slots"), file.count(f"{name}.entries") // 3 - 1, len(deletions.runs) // 2),
        *(file.address(f"{name}.{part}") for part in ("terms", "entries", "slots", "postings", "positions")),
        *(deletions.runs.ctypes.data, deletions.live_counts[field].ctypes.data),
    )
