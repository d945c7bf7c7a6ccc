"""Exact top-k by block-max MaxScore (Turtle and Flood, 1995), one window of passages at a time.

In each window the terms are sorted by the bounds of their blocks there. The weakest, whose bounds together stay
below the threshold, are optional: no passage can win on them alone. The other, essential terms are summed into
the window and yield the candidates. The optional ones are then sought for those candidates only, strongest first,
and a candidate is dropped as soon as it cannot reach the threshold.
"""

from typing import NamedTuple

import numpy as np

from hybrid.compiled.branchless import one_if
from hybrid.compiled.jit import Array, Record, inlined, kernel
from hybrid.compiled.memory import trailing_zeros, unsigned
from hybrid.lexical.bm25 import Scorer, damping, saturation, score_bound, term_score, term_weight
from hybrid.lexical.cursor import (
    CURSOR,
    END,
    current,
    frequency,
    gallop,
    last_passage,
    load_block,
    open_cursor,
    passage_at,
    place_in_block,
    reach_block,
    seek,
    skip_entry,
    work_done,
)
from hybrid.lexical.dictionary import Lists, look_up
from hybrid.lexical.format import BLOCK, NO_LIST, SKIP_BOUND
from hybrid.store.snapshot import Layout
from hybrid.store.top_k import THRESHOLD, collector_size, finish_collecting, offer, start_collecting

WINDOW = 64 * 64  # one word of bits tells which words of `touched` are in use
_FIRST_WINDOW = 256  # nothing is pruned until k passages are found, so the windows start small


class Corpus(NamedTuple):
    segments: Array
    layout: Layout
    lengths: Array
    text_passages: int
    average_length: float

    def flatten(self) -> "FlatCorpus":
        """Numba takes a microsecond longer to recognise named tuples, which is much of a short query."""
        return self.segments, *self.layout, self.lengths, self.text_passages, self.average_length


FlatCorpus = tuple[Array, Array, Array, Array, Array, int, float]


class _Search(NamedTuple):
    layout: Layout
    scorer: Scorer
    top: Array
    cursors: Array
    terms: Array  # the terms that the current segment holds, weakest first
    sums: Array  # by passage in the window; all zero between windows
    touched: Array  # one bit for each sum
    candidates: Array
    scores: Array  # by candidate
    matches: Array


@kernel
def top_passages(
    flat: FlatCorpus,
    terms: Array,
    k1: float,
    b: float,
    form_share: float,
    k: int,
    by_document: bool,
    floor: int,
    within: Array,
) -> tuple[Array, Array, int, int, int]:
    """The fields of a Ranking. `within`, unless it is empty, lists the only documents that count, in rising order."""
    corpus = Corpus(flat[0], Layout(flat[1], flat[2], flat[3]), flat[4], flat[5], flat[6])
    lists = look_up(corpus.segments, terms)
    count = len(lists.df)
    cursors, order, top = np.zeros(count, CURSOR), np.empty(count, np.int64), np.empty(collector_size(k), np.int64)
    sums, touched = np.zeros(WINDOW, np.int64), np.zeros(WINDOW // 64, np.int64)
    candidates, candidate_scores = np.empty(WINDOW, np.int64), np.empty(WINDOW, np.int64)
    matches = np.empty(BLOCK + 1, np.int64)
    scorer = Scorer(corpus.lengths, *saturation(k1, b, corpus.average_length))
    start_collecting(top, by_document, max(floor, 1))

    scored = 0
    for number in range(len(corpus.segments)):
        segment, present = corpus.segments[number], 0
        for term in range(count):
            if lists.addresses[number, term] != NO_LIST:
                cursor = cursors[term]
                open_cursor(cursor, segment, lists.addresses[number, term])
                cursor.weight = _weight(lists, term, corpus.text_passages, k1, form_share)
                cursor.bound = cursor.ceiling = score_bound(cursor.weight, damping(scorer, cursor.list_bound))
                order[present], present = term, present + 1
        search = _Search(
            corpus.layout, scorer, top, cursors, order[:present], sums, touched, candidates, candidate_scores, matches
        )
        scored += _score_documents(search, segment, within) if len(within) else _score_windows(search, segment)

    passages, scores = np.empty(k, np.int64), np.empty(k, np.float64)
    found = finish_collecting(top, passages, scores)
    scanned, probes = work_done(cursors)
    return passages[:found], scores[:found], scanned, scored, probes


@inlined
def _weight(lists: Lists, term: int, passages: int, k1: float, form_share: float) -> float:
    if lists.is_favoured_form[term]:
        return term_weight(lists.df[term - 1], passages, k1) * form_share
    has_form = term + 1 < len(lists.df) and lists.is_favoured_form[term + 1]
    return term_weight(lists.df[term], passages, k1) * (1 - form_share if has_form else 1.0)


@inlined
def _score_windows(search: _Search, segment: Record) -> int:
    scored, size = 0, _FIRST_WINDOW if search.top[THRESHOLD] == 1 else WINDOW
    start = _next_window(search, segment.base)
    while start < segment.stop:
        stop = min(start + size, segment.stop)
        for term in search.terms:
            search.cursors[term].bound = _window_bound(search.cursors[term], search.scorer, start, stop)
        total = _sort_by_bound(search)

        optional = optional_total = 0
        for term in search.terms:
            if optional_total + search.cursors[term].bound >= search.top[THRESHOLD]:
                break
            optional, optional_total = optional + 1, optional_total + search.cursors[term].bound
        if optional < len(search.terms):
            count = _find_candidates(search, optional, total, optional_total, start, stop)
            scored += count
            _finish_candidates(search, count, optional, optional_total)
        start, size = _next_window(search, stop), min(4 * size, WINDOW)
    return scored


@inlined
def _score_documents(search: _Search, segment: Record, documents: Array) -> int:
    """The candidates are given, so every term is optional."""
    total = _sort_by_bound(search)
    scored = count = 0
    for document in documents:
        first = search.layout.first_passage[document]
        if segment.base <= first < segment.stop:
            for passage in range(first, search.layout.first_passage[document + 1]):
                search.candidates[count], search.scores[count] = passage, 0
                count, scored = count + 1, scored + 1
                if count == _FIRST_WINDOW:
                    _finish_candidates(search, count, len(search.terms), total)
                    count = 0
    _finish_candidates(search, count, len(search.terms), total)
    return scored


@inlined
def _next_window(search: _Search, start: int) -> int:
    """The first passage from `start` on at which enough lists can have a posting to reach the threshold."""
    while start != END:
        reachable, following = 0, END
        for term in search.terms:
            passage = current(search.cursors[term])
            if passage <= start:
                reachable += search.cursors[term].ceiling
            else:
                following = min(following, passage)
        if reachable >= search.top[THRESHOLD]:
            break
        start = following
    return start


@inlined
def _window_bound(cursor: Record, scorer: Scorer, start: int, stop: int) -> int:
    """Reads skip entries only."""
    if current(cursor) >= stop:
        return 0
    block = cursor.window_block = gallop(cursor, cursor.window_block, start)
    least = _block_damping(cursor, scorer, block)
    while last_passage(cursor, block) < stop - 1:
        block += 1
        least = min(least, _block_damping(cursor, scorer, block))
    return score_bound(cursor.weight, least)


@inlined
def _block_damping(cursor: Record, scorer: Scorer, block: int) -> float:
    return damping(scorer, skip_entry(cursor, block) + SKIP_BOUND if block < cursor.full_blocks else cursor.list_bound)


@inlined
def _sort_by_bound(search: _Search) -> int:
    """Returns the sum of the bounds. An insertion sort, as the order changes little between windows."""
    terms, total = search.terms, 0
    for index in range(len(terms)):
        term, place = terms[index], index
        total += search.cursors[term].bound
        while place and search.cursors[terms[place - 1]].bound > search.cursors[term].bound:
            terms[place], place = terms[place - 1], place - 1
        terms[place] = term
    return total


@inlined
def _find_candidates(search: _Search, optional: int, total: int, optional_total: int, start: int, stop: int) -> int:
    """A posting that loses even with every other term's bound is left out at once."""
    words = 0
    for term in search.terms[optional:]:
        cursor = search.cursors[term]
        count = _score_postings(search, cursor, start, stop, search.top[THRESHOLD] - (total - cursor.bound))
        if optional == len(search.terms) - 1:  # one list needs no summing
            return count
        for index in range(count):
            slot = search.candidates[index] - start
            search.sums[unsigned(slot)] += search.scores[index]
            search.touched[unsigned(slot >> 6)] |= 1 << (slot & 63)
            words |= 1 << (slot >> 6)
    return _take_candidates(search, start, words, search.top[THRESHOLD] - optional_total)


@inlined
def _score_postings(search: _Search, cursor: Record, start: int, stop: int, needed: int) -> int:
    """Make candidates of a list's postings in a range that score `needed`. A block that cannot is not decoded."""
    block, count, weight = max(cursor.block, cursor.window_block), 0, cursor.weight
    while True:
        if score_bound(weight, _block_damping(cursor, search.scorer, block)) >= needed:
            if block != cursor.block:
                load_block(cursor, block)
            seek(cursor, start)
            end = BLOCK if passage_at(cursor, BLOCK - 1) < stop else place_in_block(cursor, stop)
            for index in range(cursor.index, end):
                passage = passage_at(cursor, index)
                score = term_score(search.scorer, weight, frequency(cursor, index), passage)
                search.candidates[unsigned(count)], search.scores[unsigned(count)] = passage, score
                count += one_if(score >= needed)
            cursor.index = min(end, BLOCK - 1)
        if last_passage(cursor, block) >= stop - 1:
            return count
        block += 1


@inlined
def _take_candidates(search: _Search, start: int, words: int, needed: int) -> int:
    """Empty the window, keeping the passages whose sums reach `needed`."""
    count = 0
    while words:
        word = trailing_zeros(words)
        bits = search.touched[unsigned(word)]
        slot = word << 6 | trailing_zeros(bits)
        bits ^= 1 << (slot & 63)
        search.touched[unsigned(word)] = bits
        words ^= one_if(bits == 0) << word
        score, search.sums[unsigned(slot)] = search.sums[unsigned(slot)], 0
        search.candidates[unsigned(count)], search.scores[unsigned(count)] = start + slot, score
        count += one_if(score >= needed)
    return count


@inlined
def _finish_candidates(search: _Search, count: int, optional: int, remaining: int) -> None:
    """Add the `optional` weakest terms, whose bounds sum to `remaining`, and collect what survives."""
    for place in range(optional - 1, -1, -1):
        if not remaining or not count:
            break
        cursor = search.cursors[search.terms[place]]
        _add_optional(search, cursor, count)
        remaining -= cursor.bound
        needed, kept = search.top[THRESHOLD] - remaining, 0
        for index in range(count):
            passage, score = search.candidates[index], search.scores[index]
            search.candidates[unsigned(kept)], search.scores[unsigned(kept)] = passage, score
            kept += one_if(score >= needed)
        count = kept
    for index in range(count):
        offer(search.top, search.layout, search.candidates[index], search.scores[index])


@inlined
def _add_optional(search: _Search, cursor: Record, count: int) -> None:
    """Block by block: first find which candidates it holds, so that the searches overlap, then score those."""
    candidate = 0
    while candidate < count:
        reach_block(cursor, search.candidates[candidate])
        last, matched, index = passage_at(cursor, BLOCK - 1), 0, 0
        while candidate < count and search.candidates[unsigned(candidate)] <= last:
            passage = search.candidates[unsigned(candidate)]
            index = place_in_block(cursor, passage)
            search.matches[unsigned(matched)] = candidate << 8 | index
            matched += one_if(passage_at(cursor, index) == passage)
            candidate += 1
        cursor.index = index
        for match in search.matches[:matched]:
            held, index = match >> 8, match & 0xFF
            score = term_score(search.scorer, cursor.weight, frequency(cursor, index), passage_at(cursor, index))
            search.scores[unsigned(held)] += score
