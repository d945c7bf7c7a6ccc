"""A batch of passages on their way through MaxScore: drawn from the essential lists, then sought in the others.

Each loop first gathers its yes-or-no answers as the bits of a mask, and then visits the bits that are set. So no branch
and no store's address hangs on a score, and the processor can overlap the work on many passages.
"""

from typing import NamedTuple

import numpy as np

from hybrid.compiled.jit import Array, Record, inlined, kernel, outlined
from hybrid.compiled.memory import trailing_zeros, unsigned
from hybrid.lexical.bm25 import Scorer, damping, length_of, list_score, score_all, score_bound
from hybrid.lexical.cursor import (
    PROBES_IN_BLOCK,
    frequency,
    gallop,
    index_in_block,
    last_passage,
    load_block,
    passage_at,
    place_in_block,
    seek,
    skip_entry,
)
from hybrid.lexical.format import BLOCK, SKIP_BOUND, unpack

WINDOW = 64 * 64  # one word of bits tells which words of `touched` are in use
_MASK_BITS = 64
_TABLE, _POSTINGS_PER_SEARCH = 1 << 14, 8

# The lowest bit of a candidate's score says that it may still earn the proximity bonus.
MAY_EARN_BONUS = 1


class Candidates(NamedTuple):
    passages: Array
    scores: Array
    """Doubled, to make room for MAY_EARN_BONUS."""
    sums: Array
    """By passage in a window; those whose bit in `touched` is clear mean nothing."""
    touched: Array
    scratch: Array
    table: Array
    """An index in a block, by the low bits of a passage. It is never cleared, so what it says is checked."""


@kernel
def new_candidates() -> Candidates:
    rows = np.empty((4, WINDOW + 24), np.int64)  # not a power of two, or the rows would share lines of the cache
    for word in range(WINDOW // 64):
        rows[3, word] = 0
    touched, scratch, table = rows[3, : WINDOW // 64], rows[3, WINDOW // 64 :], rows[3, -_TABLE // 8 :].view(np.uint8)
    return Candidates(rows[0], rows[1], rows[2], touched, scratch, table)


@outlined
def draw(found: Candidates, cursor: Record, scorer: Scorer, stop: int, needed: int, enough: int) -> int:
    """Make candidates of the postings that score `needed`, from the cursor's on, until `stop` or until there are
    `enough`. A block that cannot is not decoded. The cursor is left on the first posting that was not looked at."""
    block, count = cursor.block, 0
    while True:
        if _block_bound(cursor, scorer, block) >= needed:
            if block != cursor.block:
                load_block(cursor, block)
            end = BLOCK if passage_at(cursor, BLOCK - 1) < stop else place_in_block(cursor, stop)
            count = _draw_from_block(found, count, cursor, scorer, end, needed)
            cursor.index = min(end, BLOCK - 1)
        if count >= enough or last_passage(cursor, block) >= stop - 1:
            seek(cursor, min(last_passage(cursor, block) + 1, stop))
            return count
        block += 1


@inlined
def _draw_from_block(found: Candidates, count: int, cursor: Record, scorer: Scorer, end: int, needed: int) -> int:
    scores, lengths, start = found.scratch, found.scratch[BLOCK:], cursor.index
    for offset in range(end - start):  # a short loop, so that many lengths are fetched at once
        lengths[offset] = length_of(scorer, passage_at(cursor, start + offset))
    packed, bits = cursor.frequencies, cursor.frequency_bits
    for offset in range(end - start):
        scores[offset] = unpack(packed, bits, start + offset) + 1
    score_all(scorer, scores, lengths, end - start)
    for first in range(0, end - start, _MASK_BITS):
        passing = 0
        for offset in range(min(end - start - first, _MASK_BITS)):
            passing |= (scores[unsigned(first + offset)] >= needed) << offset
        while passing:
            offset, passing = first + trailing_zeros(passing), passing & passing - 1
            found.passages[unsigned(count)] = passage_at(cursor, start + offset)
            found.scores[unsigned(count)], count = 2 * scores[unsigned(offset)] + MAY_EARN_BONUS, count + 1
    return count


@inlined
def add_to_window(found: Candidates, count: int, start: int) -> int:
    """Returns the words of `touched` that it used, as bits."""
    words = 0
    for index in range(count):
        slot = found.passages[index] - start
        bits = found.touched[unsigned(slot >> 6)]
        known = found.sums[unsigned(slot)] & -(bits >> (slot & 63) & 1)
        found.sums[unsigned(slot)] = known + (found.scores[index] >> 1)
        found.touched[unsigned(slot >> 6)] = bits | 1 << (slot & 63)
        words |= 1 << (slot >> 6)
    return words


@inlined
def take_window(found: Candidates, start: int, words: int, needed: int) -> int:
    """Empty the window, keeping the passages whose sums reach `needed`."""
    count = 0
    while words:
        word, words = trailing_zeros(words), words & words - 1
        bits, found.touched[unsigned(word)] = found.touched[unsigned(word)], 0
        while bits:
            slot, bits = word << 6 | trailing_zeros(bits), bits & bits - 1
            found.passages[unsigned(count)] = start + slot
            found.scores[unsigned(count)], count = 2 * found.sums[unsigned(slot)] + MAY_EARN_BONUS, count + 1
    return _keep(found, count, needed, 0)


@outlined
def add_list(found: Candidates, count: int, cursor: Record, scorer: Scorer, needed: int, credit: int) -> int:
    """Add a list's scores, and keep the candidates that then reach `needed`, less `credit` if they may earn the bonus.

    Block by block: first find which candidates it holds, so that the searches overlap, then score those.
    """
    candidate, lost = 0, credit and cursor.is_needed_for_bonus
    while candidate < count:
        if passage_at(cursor, BLOCK - 1) < found.passages[unsigned(candidate)]:
            block = gallop(cursor, cursor.block + 1, found.passages[unsigned(candidate)])
            last, least = last_passage(cursor, block), 2 * (needed - credit - _block_bound(cursor, scorer, block))
            while candidate < count and found.passages[unsigned(candidate)] <= last:
                if found.scores[unsigned(candidate)] >= least:
                    load_block(cursor, block)
                    break
                candidate += 1
            if cursor.block != block:
                continue
        first, (candidate, held) = candidate, _find_in_block(found, candidate, count, cursor)
        for offset in range(candidate - first if lost else 0):
            found.scores[unsigned(first + offset)] &= ~MAY_EARN_BONUS | held >> offset
        while held:
            offset, held = trailing_zeros(held), held & held - 1
            index = found.scratch[unsigned(offset)]
            score = list_score(scorer, frequency(cursor, index), passage_at(cursor, index))
            found.scores[unsigned(first + offset)] += 2 * score
    return _keep(found, count, needed, credit)


@inlined
def _find_in_block(found: Candidates, first: int, count: int, cursor: Record) -> tuple[int, int]:
    """For some candidates from `first` on: where they stop, and a mask of those that the loaded block holds, whose
    indexes go to `scratch`. Where they are many, a table of the block's postings is quicker than a search for each."""
    stop, last, held = first + 1, passage_at(cursor, BLOCK - 1), 0
    while stop < min(count, first + _MASK_BITS) and found.passages[unsigned(stop)] <= last:
        stop += 1
    lowest, highest = found.passages[unsigned(first)], found.passages[unsigned(stop - 1)]
    start, end = cursor.index, place_in_block(cursor, highest)
    cursor.index, found.scratch[unsigned(stop - 1 - first)] = end, end
    if end - start < _POSTINGS_PER_SEARCH * (stop - 1 - first) and highest - lowest < _TABLE:
        for index in range(start, end):  # in rising order, so that one before `lowest` overwrites no other
            found.table[unsigned(passage_at(cursor, index) & _TABLE - 1)] = index
        for offset in range(stop - 1 - first):
            passage = found.passages[unsigned(first + offset)]
            found.scratch[offset] = index = found.table[unsigned(passage & _TABLE - 1)] & BLOCK - 1
            held |= (passage_at(cursor, index) == passage) << offset
        cursor.probes += stop - 1 - first
    else:
        for offset in range(stop - 1 - first):
            passage = found.passages[unsigned(first + offset)]
            found.scratch[offset] = index = index_in_block(cursor, passage)
            held |= (passage_at(cursor, index) == passage) << offset
        cursor.probes += PROBES_IN_BLOCK * (stop - 1 - first)
    return stop, held | (passage_at(cursor, end) == highest) << stop - 1 - first


@inlined
def _keep(found: Candidates, count: int, needed: int, credit: int) -> int:
    kept = 0
    for first in range(0, count, _MASK_BITS):
        passing = 0
        for offset in range(min(count - first, _MASK_BITS)):
            score = found.scores[unsigned(first + offset)]
            passing |= ((score >> 1) + (credit & -(score & MAY_EARN_BONUS)) >= needed) << offset
        while passing:
            place, passing = unsigned(first + trailing_zeros(passing)), passing & passing - 1
            found.passages[unsigned(kept)], found.scores[unsigned(kept)] = found.passages[place], found.scores[place]
            kept += 1
    return kept


@inlined
def _block_bound(cursor: Record, scorer: Scorer, block: int) -> int:
    bound_at = skip_entry(cursor, block) + SKIP_BOUND if block < cursor.full_blocks else cursor.list_bound
    return score_bound(scorer, damping(scorer, bound_at))
