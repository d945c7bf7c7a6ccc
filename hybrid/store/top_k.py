"""Keeps the best k passages, or the best passage of each of the best k documents, for either side.

Scores are fixed-point integers. Their sums do not depend on the order of the terms, so pruning cannot turn a tie
into a win. Ties go to the earlier path, then to the earlier passage.
"""

from typing import NamedTuple

import numpy as np

from hybrid.compiled.jit import Array, inlined
from hybrid.store.snapshot import DELETED, Layout

SCORE_UNIT = 2.0**32
NO_FLOOR = -(2**62)

# A collector is one int64 array: these slots, then a min-heap of (score, tie) pairs.
THRESHOLD, _SIZE, _BY_DOCUMENT, _OPEN_SCORE, _OPEN_TIE, _HEAP = range(6)
_PASSAGE_BITS = 32
_NOTHING_OPEN = -1


class Ranking(NamedTuple):
    """Best first. Passage ids hold until the index changes."""

    passages: Array
    scores: Array
    postings_scanned: int = 0
    passages_scored: int = 0
    probes: int = 0
    """Comparisons made by galloping seeks."""
    two_pointer_steps: int = 0


NOTHING = Ranking(np.empty(0, np.int64), np.empty(0, np.float64))


@inlined
def collector_size(k: int) -> int:
    return _HEAP + 2 * k


@inlined
def start_collecting(top: Array, by_document: bool, floor: int) -> None:
    """`top[THRESHOLD]` is from now on the lowest score that can still enter."""
    top[THRESHOLD], top[_SIZE], top[_BY_DOCUMENT], top[_OPEN_TIE] = floor, 0, by_document, _NOTHING_OPEN


@inlined
def offer(top: Array, layout: Layout, passage: int, score: int) -> None:
    """Passages must come in rising order: a document stays open, with its best so far, until the next begins."""
    if score < top[THRESHOLD]:
        return
    place = layout.order[layout.document_of[passage]]
    if place == DELETED:
        return
    if top[_BY_DOCUMENT] and top[_OPEN_TIE] >> _PASSAGE_BITS == place:
        if score <= top[_OPEN_SCORE]:
            return
    elif top[_OPEN_TIE] != _NOTHING_OPEN:
        _push(top, top[_OPEN_SCORE], top[_OPEN_TIE])
    top[_OPEN_SCORE], top[_OPEN_TIE] = score, np.int64(place) << _PASSAGE_BITS | passage


@inlined
def finish_collecting(top: Array, passages: Array, scores: Array) -> int:
    """Write the winners out, best first, and return how many there are."""
    if top[_OPEN_TIE] != _NOTHING_OPEN:
        _push(top, top[_OPEN_SCORE], top[_OPEN_TIE])
    count: int = top[_SIZE]
    for last in range(count - 1, -1, -1):
        passages[last], scores[last] = top[_HEAP + 1] & ((1 << _PASSAGE_BITS) - 1), top[_HEAP] / SCORE_UNIT
        _replace_worst(top, last, top[_HEAP + 2 * last], top[_HEAP + 2 * last + 1])
    return count


@inlined
def _is_worse(score: int, tie: int, other_score: int, other_tie: int) -> bool:
    return (score < other_score) | ((score == other_score) & (tie > other_tie))


@inlined
def _push(top: Array, score: int, tie: int) -> None:
    size, capacity = top[_SIZE], (len(top) - _HEAP) // 2
    if size < capacity:
        node = size
        while node > 0:
            parent = (node - 1) // 2
            if not _is_worse(score, tie, top[_HEAP + 2 * parent], top[_HEAP + 2 * parent + 1]):
                break
            top[_HEAP + 2 * node], top[_HEAP + 2 * node + 1] = top[_HEAP + 2 * parent], top[_HEAP + 2 * parent + 1]
            node = parent
        top[_HEAP + 2 * node], top[_HEAP + 2 * node + 1] = score, tie
        top[_SIZE] = size + 1
    elif _is_worse(top[_HEAP], top[_HEAP + 1], score, tie):
        _replace_worst(top, size, score, tie)
    if top[_SIZE] == capacity:
        top[THRESHOLD] = max(top[THRESHOLD], top[_HEAP])


@inlined
def _replace_worst(top: Array, size: int, score: int, tie: int) -> None:
    at, end = _HEAP, _HEAP + 2 * size
    while 2 * at - _HEAP + 2 < end:
        child = 2 * at - _HEAP + 2
        if child + 2 < end:
            child += 2 * _is_worse(top[child + 2], top[child + 3], top[child], top[child + 1])
        if not _is_worse(top[child], top[child + 1], score, tie):
            break
        top[at], top[at + 1] = top[child], top[child + 1]
        at = child
    top[at], top[at + 1] = score, tie
