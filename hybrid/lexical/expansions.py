"""What no segment stores, and a query must work out: the lists of phrases and prefixes, and similar words."""

import ctypes
import functools
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hybrid.compiled.hashing import PADDING
from hybrid.compiled.jit import Array
from hybrid.lexical.corpus import Corpus
from hybrid.lexical.format import NO_LIST
from hybrid.lexical.lookup import NO_GUESS, WorkedOut, packer
from hybrid.lexical.neighbours import COUNT, prefix_postings, similar_forms
from hybrid.lexical.phrases import PASSAGE_SHIFT, Places, match_phrase, reaches
from hybrid.lexical.postings_writer import encode_one_list
from hybrid.query.tree import BODY, FIELD_NAMES, KEY
from hybrid.store.snapshot import Snapshot, join

_MOST_SIMILAR_ROWS = 1 << 17
_COMPLETION_ROWS = 200
_REMEMBERED_PREFIXES = 64
_PACKERS = [packer(1 << field, NO_GUESS) for field in range(len(FIELD_NAMES))]


class Neighbour(NamedTuple):
    form: str
    edits: int
    df: int


class Prefixed:
    """All the forms with a prefix."""

    def __init__(self, lists: WorkedOut, rows: dict[int, Array]) -> None:
        self.lists, self._rows = lists, rows

    @functools.cached_property
    def commonest(self) -> list[Neighbour]:
        best = {field: rows[np.argsort(-rows[:, COUNT])[:_COMPLETION_ROWS]] for field, rows in self._rows.items()}
        return _neighbours(best)


class Expansions:
    def __init__(self, corpus: Corpus, snapshot: Snapshot) -> None:
        self._corpus, self._flat_corpus, self._snapshot = corpus, corpus.flatten(), snapshot
        self.filled = sum(1 << field for field, row in enumerate(corpus.segments) if row["entry_count"].any())
        """The fields that have any term."""
        self._places: dict[int, Places] = {}
        self._prefixes: dict[tuple[str, int], Prefixed] = {}  # typing repeats a word's root with every key

    def phrase(self, labels: Sequence[str], fields: int, slack: int | None = None) -> WorkedOut:
        if slack is None:
            reach = _in_a_row(len(labels))
        else:
            times = Counter(labels)
            labels, reach = list(times), np.array([(len(labels) + slack - 1, 0, n) for n in times.values()])
        lists = WorkedOut([NO_LIST] * len(FIELD_NAMES), [])
        for field in _fields_in(fields & self.filled):
            packed = _PACKERS[field](map(str.encode, labels)) + PADDING
            buffer, lists.addresses[field] = match_phrase(
                self._flat_corpus, packed, reach, field, *self._places_of(field)
            )
            lists.buffers.append(buffer)
        return lists

    def prefix(self, prefix: str, fields: int) -> Prefixed:
        """Its lists are as one word's."""
        known = self._prefixes
        if (found := known.get((prefix, fields))) is None:
            text, is_live = np.frombuffer(prefix.encode(), np.uint8), self._snapshot.is_live
            parts = {
                field: prefix_postings(self._corpus.segments[field], is_live, text)
                for field in _fields_in(fields & self.filled)
            }
            lists = self._encoded((field, passages, counts) for field, (passages, counts, _) in parts.items())
            found = Prefixed(lists, {field: rows for field, (_, _, rows) in parts.items()})
            self._prefixes = (known if len(known) < _REMEMBERED_PREFIXES else {}) | {(prefix, fields): found}
        return found

    def commonest_forms(self, prefix: str, count: int) -> list[Neighbour]:
        """Of the body. It reads no postings, so the prefix may be empty."""
        text, no_passages = np.frombuffer(prefix.encode(), np.uint8), self._snapshot.is_live[:0]
        rows = prefix_postings(self._corpus.segments[BODY], no_passages, text)[2]
        return _neighbours({BODY: rows[np.argsort(-rows[:, COUNT])[: count * self._corpus.segments.shape[1]]]})[:count]

    def key(self, documents: Array) -> WorkedOut:
        """As if these documents, in rising order, had a key."""
        passages = self._snapshot.layout.first_passage[documents].astype(np.int64)
        return self._encoded([(KEY, passages, np.ones_like(passages))])

    def similar_words(self, form: str, fields: int, most_edits: int, prefix: str = "") -> list[Neighbour]:
        """The nearest first, then the commonest."""
        word, start = np.array([ord(letter) for letter in form], np.int64), np.frombuffer(prefix.encode(), np.uint8)
        rows = {
            field: similar_forms(self._corpus.segments[field], word, start, most_edits, _MOST_SIMILAR_ROWS)
            for field in _fields_in(fields & self.filled)
        }
        return _neighbours(rows)

    def _encoded(self, postings: Iterable[tuple[int, Array, Array]]) -> WorkedOut:
        lists = WorkedOut([NO_LIST] * len(FIELD_NAMES), [])
        for field, passages, frequencies in postings:
            buffer, lists.addresses[field] = encode_one_list(passages, frequencies, self._corpus.lengths[field])
            lists.buffers.append(buffer)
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
def _in_a_row(words: int) -> Array:
    return np.array([reaches(offset) for offset in range(words)])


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
