"""Finds phrases, and words near each other, from positions.

Every word of a field has a *place*. In the body places run on from passage to passage, so a phrase may cross them.
Each occurrence of a word allows a match to start within a range of places. The first ranges lie where all the words
are near, and each word, the rarest first, is then sought, by galloping, only where the ranges that are left need it.
"""

from typing import NamedTuple

import numpy as np

from hybrid.compiled.jit import Array, Record, inlined, kernel
from hybrid.lexical.corpus import FlatCorpus, unflatten
from hybrid.lexical.cursor import CURSOR, END, current, first_at_least, frequency, list_length, open_cursor, seek
from hybrid.lexical.format import NO_LIST, read_vbyte
from hybrid.lexical.lookup import look_up
from hybrid.lexical.positions import reach_positions
from hybrid.lexical.postings_writer import encode_one_list
from hybrid.store.snapshot import DELETED, Layout

# The other fields repeat their text for each passage, so there the passages lie further apart than any match reaches.
PASSAGE_SHIFT = 17

_LOW, _HIGH, _PASSAGE = range(3)  # a range's row; the passage is one near it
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
def match_phrase(
    flat: FlatCorpus, packed: bytes, reach: Array, field: int, starts: Array, breaks: Array
) -> tuple[Array, int]:
    """A list of the live passages in which a match starts, with how many do, as `encode_one_list` gives it.

    `reach` has a row a term, as `reaches` gives. The last two are the field's Places.
    """
    corpus, places = unflatten(flat), Places(starts, breaks)
    lists = look_up(corpus.segments, packed)
    terms = len(lists.terms)
    cursors, order = np.empty(terms + 1, CURSOR), np.empty(terms, np.int64)
    for term in range(terms):
        place = term
        while place and lists.counts[order[place - 1], field] > lists.counts[term, field]:
            order[place], place = order[place - 1], place - 1
        order[place] = term
    passages, frequencies, count = np.empty(0, np.int64), np.empty(0, np.int64), 0
    for number in range(corpus.segments.shape[1]):
        segment, addresses, opened = corpus.segments[field, number], lists.addresses[number, :, field], 0
        while opened < terms and addresses[order[opened]] != NO_LIST:
            open_cursor(cursors[opened], segment, addresses[order[opened]], True)
            opened += 1
        if opened < terms:
            continue
        ranges = np.empty((cursors[0].df, 3), np.int64)
        left = _near_all(cursors[:terms], segment, corpus.layout, places, reach, ranges)
        for place in range(terms):
            if not left:
                break
            cursor, term = cursors[place], order[place]
            most = cursor.positions_bytes  # a position takes at least a byte
            if cursor.stem_list != NO_LIST:
                list_length(segment, cursor.stem_list)
                open_cursor(cursors[terms], segment, cursor.stem_list, True)
                most = cursors[terms].positions_bytes
            open_cursor(cursor, segment, addresses[term], True)
            found = np.empty((most, 3), np.int64)
            gathered = _gather(cursor, cursors[terms], segment, places, ranges[:left], reach[term], found)
            allowed = _allowed_starts(found, gathered, places, reach[term])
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
    return encode_one_list(passages[:count], frequencies[:count], corpus.lengths[field])


@inlined
def _near_all(cursors: Array, segment: Record, layout: Layout, places: Places, reach: Array, ranges: Array) -> int:
    """The first ranges, found without positions: around each passage of the rarest word that has every other word in
    it, or in its document within a match's length of it."""
    length = 0
    for term in range(len(reach)):
        length = max(length, reach[term, _BEFORE])
    count, passage = 0, seek(cursors[0], segment.base)
    while passage != END:
        document, following = layout.document_of[passage], -1
        opening, stop = layout.first_passage[document], layout.first_passage[document + 1]
        first = (
            passage
            if passage == opening
            else _passage_at(places, passage, _start_of(places, passage) - length, segment)
        )
        for other in range(1, len(cursors)):
            found = seek(cursors[other], max(first, opening))
            if found == END:
                return count
            if found >= stop:
                following = layout.first_passage[layout.document_of[found]]
            elif found > passage and _start_of(places, found) - length >= _start_of(places, passage + 1):
                following = _passage_at(places, found, _start_of(places, found) - length, segment)
            if following >= 0:
                break
        if following < 0:
            low = max(_start_of(places, passage) - length, _start_of(places, opening))
            if not count or ranges[count - 1, _HIGH] + 1 < low:  # ranges that touch must not cut a match in two
                ranges[count, _LOW], ranges[count, _PASSAGE], count = low, passage, count + 1
            ranges[count - 1, _HIGH] = _start_of(places, passage + 1) - 1
        passage = seek(cursors[0], max(passage + 1, following))
    return count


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
def _gather(
    cursor: Record, stem_cursor: Record, segment: Record, places: Places, ranges: Array, reach: Array, found: Array
) -> int:
    """Note the word's occurrences in every passage that a match starting within the ranges can reach."""
    count, unread = 0, segment.base
    for row in range(len(ranges)):
        passage = _passage_at(places, ranges[row, _PASSAGE], ranges[row, _LOW] + reach[_AFTER], segment)
        passage, last_place = seek(cursor, max(passage, unread)), ranges[row, _HIGH] + reach[_BEFORE]
        while passage != END and _start_of(places, passage) <= last_place:
            at, place, stop = (
                reach_positions(cursor, stem_cursor, segment),
                _start_of(places, passage),
                _start_of(places, passage + 1),
            )
            for _ in range(frequency(cursor, cursor.index)):
                gap, at = read_vbyte(at)
                place += gap
                # A word is there twice in aAa, and an emoji has no place in a passage without words.
                if place < stop and not (count and found[count - 1, _HIGH] == place):
                    found[count, _HIGH], found[count, _PASSAGE], count = place, passage, count + 1
            unread = passage + 1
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
