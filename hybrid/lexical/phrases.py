"""Finds phrases, and words near each other, from positions.

Every word of a field has a *place*. In the body places run on from passage to passage, so a phrase may cross them.
Each occurrence of a word allows a match to start within a range of places. The rarest word gives the first ranges,
and each further word is sought, by galloping, only where the ranges that are left need it.
"""

from typing import NamedTuple

import numpy as np

from hybrid.compiled.jit import Array, Record, inlined, kernel
from hybrid.lexical.corpus import FlatCorpus, unflatten
from hybrid.lexical.cursor import CURSOR, END, current, first_at_least, frequency, open_cursor, reach_positions, seek
from hybrid.lexical.format import NO_LIST, read_vbyte
from hybrid.lexical.lookup import look_up
from hybrid.store.snapshot import DELETED

# The other fields repeat their text for each passage, so there the passages lie further apart than any match reaches.
PASSAGE_SHIFT = 17

_LOW, _HIGH, _PASSAGE = range(3)  # a range's row; the passage is that of the word that gave its upper end
_BEFORE, _AFTER, _TIMES = range(3)


class Places(NamedTuple):
    starts: Array
    """By passage, with one more at the end: the place of its first word. Empty outside the body."""
    breaks: Array
    """The places, in rising order, that no match reaches across."""


def reaches(offset_in_phrase: int) -> tuple[int, int, int]:
    """How far a match may start before a word, at most and at least, and how often it holds the word."""
    return offset_in_phrase, offset_in_phrase, 1


@kernel
def match_phrase(flat: FlatCorpus, packed: Array, reach: Array, field: int, places: Places) -> tuple[Array, Array]:
    """The live passages in which a match starts, and how many do. `reach` has a row, as `reaches` gives, a term."""
    corpus = unflatten(flat)
    lists = look_up(corpus.segments, packed)
    cursor = np.empty(1, CURSOR)
    passages, frequencies, count = np.empty(0, np.int64), np.empty(0, np.int64), 0
    for number in range(corpus.segments.shape[1]):
        segment, sizes = corpus.segments[field, number], lists.counts[:, field].copy()
        ranges = np.empty((1, 3), np.int64)
        ranges[0, _LOW], ranges[0, _HIGH] = _start_of(places, segment.base), _start_of(places, segment.stop) - 1
        ranges[0, _PASSAGE], left = segment.base, 1
        for term in range(len(sizes)):
            left *= lists.addresses[number, term, field] != NO_LIST
        for _ in range(len(sizes)):
            if not left:
                break
            term = int(sizes.argmin())
            sizes[term] = 1 << 62
            open_cursor(cursor[0], segment, lists.addresses[number, term, field], True)
            found = np.empty((cursor[0].positions_bytes, 3), np.int64)  # a position takes at least a byte
            allowed = _allowed_starts(
                found, _gather(cursor[0], segment, places, ranges[:left], reach[term], found), places, reach[term]
            )
            kept = np.empty((left + allowed, 3), np.int64)
            ranges, left = kept, _overlap(ranges[:left], found[:allowed], kept)
        if count + left > len(passages):
            passages, frequencies = _grown(passages, count, left), _grown(frequencies, count, left)
        for row in range(left):
            passage = _passage_at(places, ranges[row, _PASSAGE], ranges[row, _HIGH], segment)
            if corpus.layout.order[corpus.layout.document_of[passage]] != DELETED:
                if not count or passages[count - 1] != passage:
                    passages[count], frequencies[count], count = passage, 0, count + 1
                frequencies[count - 1] += 1
    return passages[:count], frequencies[:count]


@kernel
def _grown(values: Array, count: int, more: int) -> Array:
    grown = np.empty(2 * count + more, np.int64)
    for index in range(count):
        grown[index] = values[index]
    return grown


@inlined
def _start_of(places: Places, passage: int) -> int:
    return places.starts[passage] if len(places.starts) else passage << PASSAGE_SHIFT


@inlined
def _passage_at(places: Places, near: int, place: int, segment: Record) -> int:
    """The passage of a place, found by walking from one near it."""
    while near > segment.base and _start_of(places, near) > place:
        near -= 1
    while near + 1 < segment.stop and _start_of(places, near + 1) <= place:
        near += 1
    return near


@inlined
def _gather(cursor: Record, segment: Record, places: Places, ranges: Array, reach: Array, found: Array) -> int:
    """Note the word's occurrences in every passage that a match starting within the ranges can reach."""
    count, unread = 0, segment.base
    for row in range(len(ranges)):
        passage = _passage_at(places, ranges[row, _PASSAGE], ranges[row, _LOW] + reach[_AFTER], segment)
        passage, last_place = seek(cursor, max(passage, unread)), ranges[row, _HIGH] + reach[_BEFORE]
        while passage != END and _start_of(places, passage) <= last_place:
            at, place, stop = (
                reach_positions(cursor, segment),
                _start_of(places, passage),
                _start_of(places, passage + 1),
            )
            for _ in range(frequency(cursor, cursor.index)):
                gap, at = read_vbyte(at)
                place += gap
                # A word is there twice in aAa, and an emoji has no place in a passage without words.
                if place < stop and not (count and found[count - 1, _HIGH] == place):
                    found[count, _HIGH], found[count, _PASSAGE], count = place, passage, count + 1
            cursor.position_index, cursor.position_at, unread = cursor.index + 1, at, passage + 1
            passage = seek(cursor, unread)
        if current(cursor) == END:
            break
    return count


@inlined
def _allowed_starts(found: Array, count: int, places: Places, reach: Array) -> int:
    """Turn occurrences into ranges, in place. A match starts after the last break before each of its words."""
    ranges = after_break = 0
    for row in range(count - reach[_TIMES] + 1):
        last = found[row + reach[_TIMES] - 1, _HIGH]
        after_break = first_at_least(places.breaks, after_break, last + 1)
        low = max(last - reach[_BEFORE], places.breaks[after_break - 1] if after_break else 0)
        high = found[row, _HIGH] - reach[_AFTER]
        if low <= high:
            if not ranges or found[ranges - 1, _HIGH] < low:
                found[ranges, _LOW], ranges = low, ranges + 1
            found[ranges - 1, _HIGH], found[ranges - 1, _PASSAGE] = high, found[row, _PASSAGE]
    return ranges


@inlined
def _overlap(left: Array, right: Array, both: Array) -> int:
    one = other = count = 0
    while one < len(left) and other < len(right):
        low, high = max(left[one, _LOW], right[other, _LOW]), min(left[one, _HIGH], right[other, _HIGH])
        if low <= high:
            both[count, _LOW], both[count, _HIGH], both[count, _PASSAGE] = low, high, right[other, _PASSAGE]
            count += 1
        one, other = (one + 1, other) if left[one, _HIGH] == high else (one, other + 1)
    return count
