"""The lexical side of a snapshot."""

import ctypes
import functools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hybrid.compiled.jit import Array
from hybrid.lexical import bm25
from hybrid.lexical.corpus import Corpus
from hybrid.lexical.dictionary import SEGMENT
from hybrid.lexical.intersection import intersect
from hybrid.lexical.lookup import Clause, Member, WorkedOut, look_up, pack
from hybrid.lexical.maxscore import TRACE_COLUMNS, top_passages
from hybrid.lexical.neighbours import COUNT, prefix_postings, similar_forms
from hybrid.lexical.phrases import PASSAGE_SHIFT, Places, match_phrase, reaches
from hybrid.lexical.postings_writer import encode_one_list
from hybrid.lexical.scoring import Explained, explain_passages
from hybrid.lexical.spread import spread
from hybrid.query.tree import BODY, FIELD_NAMES, KEY, Phrase, Word
from hybrid.settings import Settings
from hybrid.store.segment import Segment
from hybrid.store.snapshot import Snapshot, join
from hybrid.store.top_k import NO_FLOOR, NOTHING, Ranking

_EVERYWHERE = np.empty(0, np.int32)
_NO_TRACE = np.empty((0, TRACE_COLUMNS), np.int64)
_MOST_SIMILAR_ROWS = 1 << 17
_COMPLETION_ROWS = 200


class Matching(NamedTuple):
    documents: Array
    postings_scanned: int = 0
    probes: int = 0
    two_pointer_steps: int = 0


class Neighbour(NamedTuple):
    form: str
    edits: int
    df: int


class LexicalSize(NamedTuple):
    terms: int
    postings: int
    postings_bytes: int


class _Knobs(NamedTuple):
    settings: Settings
    values: Array
    form_share: float
    fields: int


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
        self._places: dict[int, Places] = {}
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
        _, knobs, form_share, fields = self._knobs(settings)
        packed, documents = pack(clauses, form_share, fields), _EVERYWHERE if within is None else within
        return Ranking._make(top_passages(self._flat_corpus, packed, knobs, k, by_document, floor, documents, trace))

    def explain(self, clauses: Sequence[Clause], settings: Settings, passages: Sequence[int]) -> Explained:
        """The passages must rise. The terms are those of `pack`."""
        _, knobs, form_share, fields = self._knobs(settings)
        packed = pack(clauses, form_share, fields)
        return explain_passages(self._flat_corpus, packed, knobs, np.array(passages, np.int64))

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
        frequencies: list[int] = look_up(self._corpus.segments, pack([members])).terms["df"].tolist()
        return frequencies

    def phrase_lists(self, phrase: Phrase) -> WorkedOut:
        if phrase.slack is None:
            labels, reach = list(phrase.labels), [reaches(offset) for offset in range(len(phrase.labels))]
        else:
            times = Counter(phrase.labels)
            labels, reach = list(times), [(len(phrase.labels) + phrase.slack - 1, 0, n) for n in times.values()]
        counts = look_up(
            self._corpus.segments, pack([[Member(Word(label, "", phrase.fields)) for label in labels]])
        ).counts
        postings = {}
        for field in np.flatnonzero(counts.all(axis=0)).tolist():
            packed = pack([[Member(Word(label, "", 1 << field)) for label in labels]])
            postings[field] = match_phrase(self._flat_corpus, packed, np.array(reach), field, self._places_of(field))
        return self._encoded(postings)

    def prefix_lists(self, prefix: str, fields: int) -> tuple[WorkedOut, list[Neighbour]]:
        """The lists of all the forms with a prefix, as one word's; and the commonest of those forms."""
        text, postings, rows = np.frombuffer(prefix.encode(), np.uint8), {}, {}
        for field in _fields_in(fields):
            passages, frequencies, found = prefix_postings(self._corpus.segments[field], self._snapshot.is_live, text)
            postings[field], rows[field] = (
                (passages, frequencies),
                found[np.argsort(-found[:, COUNT])[:_COMPLETION_ROWS]],
            )
        return self._encoded(postings), _neighbours(rows)

    def key_lists(self, documents: Array) -> WorkedOut:
        """As if these documents, in rising order, had a key."""
        passages = self._snapshot.layout.first_passage[documents].astype(np.int64)
        return self._encoded({KEY: (passages, np.ones_like(passages))})

    def similar_words(self, form: str, fields: int, most_edits: int, prefix: str = "") -> list[Neighbour]:
        """The nearest first, then the commonest."""
        word, start = np.array([ord(letter) for letter in form], np.int64), np.frombuffer(prefix.encode(), np.uint8)
        rows = {
            field: similar_forms(self._corpus.segments[field], word, start, most_edits, _MOST_SIMILAR_ROWS)
            for field in _fields_in(fields)
        }
        return _neighbours(rows)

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
            knobs = self._last_knobs = _Knobs(settings, values, settings.form_share * settings.is_full, fields)
        return knobs

    def _encoded(self, postings: dict[int, tuple[Array, Array]]) -> WorkedOut:
        lists = WorkedOut(np.zeros(len(FIELD_NAMES), np.int64), [])
        for field, (passages, frequencies) in postings.items():
            if len(passages):
                lists.buffers.append(encode_one_list(passages, frequencies, self._corpus.lengths[field]))
                lists.addresses[field] = lists.buffers[-1].ctypes.data
        return lists

    def _places_of(self, field: int) -> Places:
        if field not in self._places:
            snapshot = self._snapshot
            pairs = [each.file.read(f"{FIELD_NAMES[field]}.breaks").astype(np.int64) for each in snapshot.segments]
            passages = join(
                [each[::2] + base for each, base in zip(pairs, snapshot.passage_bases, strict=False)], np.int64
            )
            positions = join([each[1::2] for each in pairs], np.int64)
            if field == BODY:
                starts = np.concatenate([[0], np.cumsum(self._corpus.lengths[BODY], dtype=np.int64)])
                breaks = np.concatenate([starts[passages] + positions, starts[snapshot.layout.first_passage]])
            else:
                starts, breaks = np.empty(0, np.int64), (passages << PASSAGE_SHIFT) + positions
            self._places[field] = Places(starts, np.sort(breaks))
        return self._places[field]


@functools.cache
def _fields_in(fields: int) -> list[int]:
    return [field for field in range(len(FIELD_NAMES)) if fields >> field & 1]


def _neighbours(rows: dict[int, Array]) -> list[Neighbour]:
    """Joins the segments' rows. A form counts as often as the body holds it, or once."""
    counts: Counter[tuple[str, int]] = Counter()
    for field, found in rows.items():
        for text, length, count, edits in found.tolist():
            counts[ctypes.string_at(text, length).decode(), edits] += count if field == BODY else 0
    neighbours = (Neighbour(form, edits, max(count, 1)) for (form, edits), count in counts.items())
    return sorted(neighbours, key=lambda each: (each.edits, -each.df, each.form))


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
