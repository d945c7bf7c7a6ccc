"""Keeps the best k passages, or the best passage of each of the best k documents, for either side.

Scores are fixed-point integers. Their sums do not depend on the order of the terms, so pruning cannot turn a tie
into a win. Ties go to the earlier path, then to the earlier passage.
"""

from typing import NamedTuple

import numpy as np

from hybrid.compiled.branchless import one_if
from hybrid.compiled.jit import Array, inlined, kernel, outlined
from hybrid.compiled.memory import unsigned
from hybrid.store.snapshot import DELETED, Layout

SCORE_UNIT = 2.0**32
NO_FLOOR = -(2**62)

# A collector's state. _LOW is the bucket of the k-th best, and _ABOVE how many are counted from there up.
THRESHOLD, _K, _BY_DOCUMENT, _SIZE, _LOWEST, _SHIFT, _LOW, _ABOVE, _LAST_KEY, _LAST_SCORE, _STATE = range(11)
_SCORES, _TIES, _SPARE = 0, 1, 2  # the rows of its entries; the last two are for sorting
_PASSAGE_BITS = 32
_BUCKETS = 1024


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


class Collector(NamedTuple):
    """No heap: offers are appended, a histogram of their scores raises the threshold, and few are left to sort."""

    state: Array
    """`state[THRESHOLD]` is a score below which nothing can enter any more."""
    counts: Array
    entries: Array
    seen: Array
    """A bit for each passage, or document, that is counted."""


@kernel
def new_collector(layout: Layout, k: int, by_document: bool, floor: int, lowest: int, highest: int) -> Collector:
    """Scores outside the range from `lowest` to `highest` only make it slower."""
    keys = len(layout.order) if by_document else len(layout.document_of)
    zeros = np.zeros(_STATE + _BUCKETS + keys // 64 + 1, np.int64)
    state, entries = zeros[:_STATE], np.empty((4, 2 * k + 512), np.int64)
    state[THRESHOLD], state[_K], state[_BY_DOCUMENT], state[_LOWEST], state[_LAST_KEY] = (
        floor,
        k,
        by_document,
        lowest,
        -1,
    )
    while (highest - lowest) >> state[_SHIFT] >= _BUCKETS:
        state[_SHIFT] += 1
    return Collector(state, zeros[_STATE : _STATE + _BUCKETS], entries, zeros[_STATE + _BUCKETS :])


@inlined
def offer(top: Collector, layout: Layout, passage: int, score: int) -> None:
    """In any order. A passage may come again, though not with a higher score."""
    state = top.state
    if score < state[THRESHOLD]:
        return
    document = layout.document_of[unsigned(passage)]
    place, key = layout.order[unsigned(document)], document if state[_BY_DOCUMENT] else passage
    if place == DELETED or (key == state[_LAST_KEY] and score < state[_LAST_SCORE]):
        return
    is_new = not _is_seen(top, key)
    if is_new or key == state[_LAST_KEY]:
        if not is_new:
            _count(top, state[_LAST_SCORE], -1)
        top.seen[unsigned(key >> 6)] |= 1 << (key & 63)
        state[_LAST_KEY], state[_LAST_SCORE] = key, score
        _count(top, score, 1)
        while state[_ABOVE] - top.counts[unsigned(state[_LOW])] >= state[_K]:
            state[_ABOVE], state[_LOW] = state[_ABOVE] - top.counts[unsigned(state[_LOW])], state[_LOW] + 1
            state[THRESHOLD] = max(state[THRESHOLD], state[_LOWEST] + (state[_LOW] << state[_SHIFT]))
    size = unsigned(state[_SIZE])
    top.entries[_SCORES, size], top.entries[_TIES, size] = score, np.int64(place) << _PASSAGE_BITS | passage
    state[_SIZE] += 1
    if state[_SIZE] == top.entries.shape[1]:
        _settle(top, layout)


@kernel
def winners(top: Collector, layout: Layout) -> tuple[Array, Array]:
    """Their passages and scores, best first."""
    _settle(top, layout)
    passages, scores = np.empty(top.state[_SIZE], np.int64), np.empty(top.state[_SIZE], np.float64)
    for place in range(len(passages)):
        passages[place], scores[place] = _passage_of(top, place), top.entries[_SCORES, place] / SCORE_UNIT
    return passages, scores


@inlined
def _is_seen(top: Collector, key: int) -> int:
    return top.seen[unsigned(key >> 6)] >> (key & 63) & 1  # type: ignore[no-any-return]


@inlined
def _passage_of(top: Collector, place: int) -> int:
    return top.entries[_TIES, place] & ((1 << _PASSAGE_BITS) - 1)  # type: ignore[no-any-return]


@inlined
def _count(top: Collector, score: int, step: int) -> None:
    bucket = min(max(score - top.state[_LOWEST], 0) >> top.state[_SHIFT], _BUCKETS - 1)
    top.counts[unsigned(bucket)] += step
    top.state[_ABOVE] += step * (bucket >= top.state[_LOW])


@outlined
def _settle(top: Collector, layout: Layout) -> None:
    """Keep the best k entries, in order, and of those with the same key only the first."""
    state, entries, size = top.state, top.entries, 0
    for place in range(state[_SIZE]):
        entries[_SCORES, unsigned(size)], entries[_TIES, unsigned(size)] = (
            entries[_SCORES, place],
            entries[_TIES, place],
        )
        size += one_if(entries[_SCORES, place] >= state[THRESHOLD])
    row, state[_SIZE] = _sort(entries, size), 0
    for is_keeping in range(2):  # the first pass clears the entries' bits, and the second sets them again
        for place in range(size):
            passage = entries[row + _TIES, place] & ((1 << _PASSAGE_BITS) - 1)
            key = layout.document_of[passage] if state[_BY_DOCUMENT] else passage
            if _is_seen(top, key) != is_keeping:
                top.seen[unsigned(key >> 6)] ^= 1 << (key & 63)
                if is_keeping and state[_SIZE] < state[_K]:
                    for part in (_SCORES, _TIES):
                        entries[part, state[_SIZE]] = entries[row + part, place]
                    state[_SIZE] += 1
    if state[_SIZE] == state[_K]:
        state[THRESHOLD] = entries[_SCORES, state[_K] - 1]


@inlined
def _sort(entries: Array, size: int) -> int:
    """A merge sort whose comparisons take no branch. Returns the first of the two rows that the result is in."""
    source, width = 0, 1
    while width < size:
        scores, ties, target = entries[source + _SCORES], entries[source + _TIES], _SPARE - source
        for start in range(0, size, 2 * width):
            middle, stop = min(start + width, size), min(start + 2 * width, size)
            left, right = start, middle
            for place in range(start, stop):
                one, other = unsigned(left), unsigned(min(right, stop - 1))
                is_worse = (scores[one] < scores[other]) | ((scores[one] == scores[other]) & (ties[one] > ties[other]))
                is_right = one_if((left == middle) | ((right < stop) & is_worse))
                taken = unsigned(left + (right - left & -is_right))
                entries[target + _SCORES, place], entries[target + _TIES, place] = scores[taken], ties[taken]
                left, right = left + 1 - is_right, right + is_right
        source, width = target, 2 * width
    return source
