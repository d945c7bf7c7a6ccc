"""Kernels over stored vectors: the exact scan, the join of passages to rows, and row checksums."""

from typing import NamedTuple

import numpy as np

from hybrid.compiled.hashing import hash_bytes, mix
from hybrid.compiled.jit import Array, inlined, kernel
from hybrid.compiled.memory import address_of
from hybrid.store.snapshot import Layout
from hybrid.store.top_k import SCORE_UNIT, new_collector, offer, winners

NONE = -1

# A unit query in 16-bit steps of this size: with int8 rows, the sum fits int32 at any dimension in use.
QUERY_STEPS = 1 << 14


class Join(NamedTuple):
    row_of: Array
    """By passage; NONE where it is deleted or has no vector yet."""
    first_passage: Array
    """By row. Copies of a text share its row, and are chained through `next_passage`."""
    next_passage: Array


@kernel
def scan(
    rows: Array,
    codes: Array,
    row_of: Array,
    layout: Layout,
    query: Array,
    passages: Array,
    k: int,
    by_document: bool,
    floor: int,
) -> tuple[Array, Array]:
    """The best of `passages` by cosine. Integer sums give every processor the same order."""
    top = new_collector(layout, k, by_document, floor, 0, int(SCORE_UNIT) - 1)
    for passage in passages:
        row = row_of[passage]
        if row != NONE:
            offer(top, layout, passage, int(_dot(codes[row], query) * (SCORE_UNIT / QUERY_STEPS * rows[row].scale)))
    return winners(top, layout)


@inlined
def _dot(code: Array, query: Array) -> np.int32:
    total = np.int32(0)  # narrowed at every step, or Numba's 64-bit sum would halve the SIMD width
    for index in range(len(query)):
        total = np.int32(total + np.int32(code[index]) * np.int32(query[index]))
    return total


@kernel
def join_rows(rows: Array, is_intact: Array, passage_keys: Array, is_live: Array) -> Join:
    """A hash join. The keys are hashes already."""
    mask = 1
    while mask < 2 * len(rows):
        mask = 2 * mask + 1
    slots = np.full(mask + 1, NONE, np.int32)
    for row in range(len(rows)):
        if is_intact[row]:
            slots[_slot_of(slots, rows, rows[row].key)] = row
    join = Join(
        np.full(len(passage_keys), NONE, np.int32),
        np.full(len(rows), NONE, np.int32),
        np.full(len(passage_keys), NONE, np.int32),
    )
    for passage in range(len(passage_keys)):
        row = slots[_slot_of(slots, rows, passage_keys[passage])]
        if is_live[passage] and row != NONE:
            join.row_of[passage], join.next_passage[passage] = row, join.first_passage[row]
            join.first_passage[row] = passage
    return join


@inlined
def _slot_of(slots: Array, rows: Array, key: int) -> int:
    slot = key & (len(slots) - 1)
    while slots[slot] != NONE and rows[slots[slot]].key != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def passages_of_rows(join: Join, rows: Array) -> Array:
    """The rows must differ."""
    passages, count = np.empty(len(join.row_of), np.int32), 0
    for row in rows:
        passage = join.first_passage[row]
        while passage != NONE:
            passages[count], count = passage, count + 1
            passage = join.next_passage[passage]
    return passages[:count]


@kernel
def row_checksums(rows: Array, codes: Array) -> Array:
    checksums = np.empty(len(rows), np.uint32)
    width = codes.shape[1]
    for row in range(len(rows)):
        key_and_scale = hash_bytes(address_of(rows) + row * rows.itemsize, 12, 1)
        checksums[row] = mix(hash_bytes(address_of(codes) + row * width, width, key_and_scale), 1)
    return checksums
