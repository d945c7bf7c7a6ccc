"""Encodes one list, in the format that format.py describes."""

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


class Postings(NamedTuple):
    passages: Array
    frequencies: Array
    position_ends: Array


@kernel
def encode_one_list(passages: Array, frequencies: Array, lengths: Array) -> tuple[Array, int]:
    """A list without positions, for postings that a query has worked out; and its address, or NO_LIST."""
    count = len(passages)
    if not count:
        return np.empty(0, np.uint8), NO_LIST
    encoded = np.empty(count * MAX_TAIL_POSTING_BYTES + MAX_HEADER_BYTES + 8, np.uint8)  # `unpack` reads past the end
    postings = Postings(passages, frequencies, np.zeros(count, np.int64))
    write_list(address_of(encoded), postings, count, 0, 0, lengths, np.empty(BLOCK, np.int64))
    return encoded, address_of(encoded)


@inlined
def write_list(
    at: int, postings: Postings, count: int, to_stem: int, positions: int, lengths: Array, values: Array
) -> int:
    """Returns the address after it. `to_stem` is how far back a form's stem has its list, or 0; `values` is scratch."""
    at = write_vbyte(at, count << 1 | (to_stem > 0))
    _write_bound_of(at, postings, 0, count, lengths)
    at = write_vbyte(at + 2, to_stem) if to_stem else at + 2
    skip = write_vbyte(at, postings.position_ends[count - 1])
    skip = write_vbyte(skip, positions) if postings.position_ends[count - 1] else skip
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
def _write_bound_of(at: int, postings: Postings, start: int, stop: int, lengths: Array) -> None:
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
