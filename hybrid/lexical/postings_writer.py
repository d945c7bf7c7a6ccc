"""Inverts a stream of words and encodes the lists, in the format that format.py describes."""

from typing import NamedTuple

import numpy as np

from hybrid.compiled.jit import Array, inlined, kernel
from hybrid.compiled.memory import address_of, store_u8, store_u32
from hybrid.lexical.format import (
    BLOCK,
    MAX_HEADER_BYTES,
    MAX_TAIL_POSTING_BYTES,
    NO_LIST,
    SKIP_BOUND,
    SKIP_BYTES,
    SKIP_END,
    SKIP_FREQUENCY_BITS,
    SKIP_GAP_BITS,
    SKIP_LAST,
    SKIP_POSITIONS_END,
    write_bound,
    write_vbyte,
)

NO_TERM = -1
EXTRA = 1 << 31


class Stream(NamedTuple):
    words: Array
    """The passages' word numbers back to back. Those marked EXTRA share the position of the word before them."""
    word_counts: Array
    lengths: Array
    """By passage, as `word_counts` is, but without the extra words."""


class Occurrences(NamedTuple):
    """Those of term t lie from starts[t] to starts[t + 1], in the order of the text."""

    starts: Array
    passages: Array
    positions: Array


class EncodedLists(NamedTuple):
    postings: Array
    positions: Array
    list_offsets: Array
    """By term; NO_LIST where it does not occur."""
    posting_count: int


class _List(NamedTuple):
    passages: Array
    frequencies: Array
    position_ends: Array


def encode_lists(stream: Stream, term_of_word: Array, terms: int, bases: tuple[int, int]) -> EncodedLists:
    """The offsets of lists, and of their positions, count from `bases`."""
    occurrences = Occurrences(*_invert(stream, term_of_word, terms))
    # Worst cases. Pages that are never written take no memory.
    postings = np.empty(len(occurrences.passages) * MAX_TAIL_POSTING_BYTES + terms * MAX_HEADER_BYTES, np.uint8)
    position_bytes = np.empty(len(occurrences.passages) * 3, np.uint8)
    return EncodedLists(*_encode(occurrences, stream.lengths, postings, position_bytes, *bases))


@kernel
def encode_one_list(passages: Array, frequencies: Array, lengths: Array) -> Array:
    """A list without positions, for postings that a query has worked out."""
    count = len(passages)
    encoded = np.empty(count * MAX_TAIL_POSTING_BYTES + MAX_HEADER_BYTES + 8, np.uint8)  # `unpack` reads past the end
    postings = _List(passages, frequencies, np.zeros(count, np.int64))
    _write_list(address_of(encoded), postings, count, 0, lengths, np.empty(BLOCK, np.int64))
    return encoded


@kernel
def _invert(stream: Stream, term_of_word: Array, terms: int) -> tuple[Array, Array, Array]:
    """A counting sort. While it fills, starts[t + 1] is where term t's next occurrence goes."""
    starts = np.zeros(terms + 2, np.int64)
    for word in stream.words:
        term = term_of_word[word & (EXTRA - 1)]
        if term != NO_TERM:
            starts[term + 2] += 1
    for term in range(2, terms + 2):
        starts[term] += starts[term - 1]
    passages, positions = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.uint16)
    at = 0
    for passage in range(len(stream.lengths)):
        position = -1
        for _ in range(stream.word_counts[passage]):
            term = term_of_word[stream.words[at] & (EXTRA - 1)]
            position += stream.words[at] < EXTRA
            at += 1
            if term != NO_TERM:
                passages[starts[term + 1]], positions[starts[term + 1]] = passage, max(position, 0)
                starts[term + 1] += 1
    return starts[:-1], passages, positions


@kernel
def _encode(
    occurrences: Occurrences, lengths: Array, postings: Array, positions: Array, base: int, positions_base: int
) -> tuple[Array, Array, Array, int]:
    terms = len(occurrences.starts) - 1
    list_offsets = np.full(terms, NO_LIST, np.int64)
    scratch = _List(
        np.empty(len(lengths), np.int64), np.empty(len(lengths), np.int64), np.empty(len(lengths), np.int64)
    )
    values = np.empty(BLOCK, np.int64)
    size = position_size = posting_count = 0
    for term in range(terms):
        count = _gather(occurrences, term, scratch, address_of(positions) + position_size)
        if count:
            list_offsets[term] = base + size
            end = _write_list(
                address_of(postings) + size, scratch, count, positions_base + position_size, lengths, values
            )
            size = end - address_of(postings)
            position_size += scratch.position_ends[count - 1]
            posting_count += count
    return postings[:size], positions[:position_size], list_offsets, posting_count


@inlined
def _gather(occurrences: Occurrences, term: int, postings: _List, positions_start: int) -> int:
    """Fold a term's occurrences into postings, and write their positions."""
    count, at, passage, previous = 0, positions_start, -1, 0
    for index in range(occurrences.starts[term], occurrences.starts[term + 1]):
        if occurrences.passages[index] != passage:
            passage, previous = occurrences.passages[index], 0
            postings.passages[count], postings.frequencies[count] = passage, 0
            count += 1
        postings.frequencies[count - 1] += 1
        at = write_vbyte(at, occurrences.positions[index] - previous)
        previous = occurrences.positions[index]
        postings.position_ends[count - 1] = at - positions_start
    return count


@inlined
def _write_list(at: int, postings: _List, count: int, positions: int, lengths: Array, values: Array) -> int:
    at = write_vbyte(at, count)
    _write_bound_of(at, postings, 0, count, lengths)
    skip = write_vbyte(write_vbyte(at + 2, positions), postings.position_ends[count - 1])
    at = blocks = skip + count // BLOCK * SKIP_BYTES
    previous = -1
    for first in range(0, count - BLOCK + 1, BLOCK):
        for index in range(BLOCK):
            values[index] = postings.passages[first + index] - previous - 1
            previous = postings.passages[first + index]
        at = _pack(at, values, skip + SKIP_GAP_BITS)
        for index in range(BLOCK):
            values[index] = postings.frequencies[first + index] - 1
        at = _pack(at, values, skip + SKIP_FREQUENCY_BITS)
        store_u32(skip + SKIP_LAST, previous)
        store_u32(skip + SKIP_END, at - blocks)
        store_u32(skip + SKIP_POSITIONS_END, postings.position_ends[first + BLOCK - 1])
        _write_bound_of(skip + SKIP_BOUND, postings, first, first + BLOCK, lengths)
        skip += SKIP_BYTES
    for index in range(count - count % BLOCK, count):
        repeats = postings.frequencies[index] > 1
        at = write_vbyte(at, (postings.passages[index] - previous - 1) << 1 | repeats)
        if repeats:
            at = write_vbyte(at, postings.frequencies[index] - 2)
        previous = postings.passages[index]
    return at


@inlined
def _write_bound_of(at: int, postings: _List, start: int, stop: int, lengths: Array) -> None:
    highest, lowest = 0, np.inf
    for index in range(start, stop):
        highest = max(highest, postings.frequencies[index])
        lowest = min(lowest, lengths[postings.passages[index]] / postings.frequencies[index])
    write_bound(at, highest, lowest)


@inlined
def _pack(at: int, values: Array, bits_at: int) -> int:
    """Write the values with as few bits each as the largest needs, and that number at `bits_at`."""
    union = bits = 0
    for value in values:
        union |= value
    while union >> bits:
        bits += 1
    store_u8(bits_at, bits)
    pending = filled = 0
    for value in values:
        pending, filled = pending | value << filled, filled + bits
        if filled >= 32:
            store_u32(at, pending)
            at, pending, filled = at + 4, pending >> 32, filled - 32
    return at
