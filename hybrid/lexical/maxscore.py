"""Exact top-k by block-max MaxScore (Turtle and Flood, 1995), one window of passages at a time.

In each window the terms are sorted by the bounds of their blocks there. The weakest, whose bounds together stay
below the threshold, are optional: no passage can win on them alone. The other, essential terms are summed into
the window and yield the candidates. The optional ones are then sought for those candidates only, strongest first,
and a candidate is dropped as soon as it cannot reach the threshold.

Here every list is a term of its own, and their scores are summed. For plain BM25 that sum is the score. Otherwise it
bounds the score, and the candidates that survive are scored in full; see scoring.py.
"""

from typing import NamedTuple

import numpy as np

from hybrid.compiled.branchless import one_if
from hybrid.compiled.jit import Array, Record, inlined, kernel
from hybrid.compiled.memory import trailing_zeros, unsigned
from hybrid.lexical.bm25 import Scorer, damping, list_score, score_bound, scorer_for
from hybrid.lexical.corpus import FlatCorpus, unflatten
from hybrid.lexical.cursor import (
    CURSOR,
    END,
    add_work,
    current,
    first_at_least,
    frequency,
    gallop,
    last_passage,
    load_block,
    passage_at,
    place_in_block,
    reach_block,
    seek,
    skip_entry,
)
from hybrid.lexical.format import BLOCK, SKIP_BOUND
from hybrid.lexical.lookup import look_up, open_lists
from hybrid.lexical.scoring import Scoring, full_score, is_plain_sum, least_sum, start_scoring
from hybrid.store.top_k import THRESHOLD, collector_size, finish_collecting, offer, start_collecting

WINDOW = 64 * 64  # one word of bits tells which words of `touched` are in use
_FIRST_WINDOW = 256  # nothing is pruned until k passages are found, so the windows start small
_POSTINGS_PER_SEEK = 4  # what scoring a given passage costs, against scanning a list

_NEEDED, _IS_PLAIN_SUM, _WITHIN_AT, _WINDOWS = range(4)
POSTINGS, CEILING, BLOCKS, BLOCKS_READ, WINDOWS, ESSENTIAL, TRACE_COLUMNS = range(7)


class _Search(NamedTuple):
    scoring: Scoring
    segment: int
    top: Array
    state: Array  # _NEEDED is the least sum that can still reach the collector's threshold
    within: Array
    cursors: Array
    terms: Array  # the cursors' numbers, weakest first
    sums: Array  # by passage in the window; all zero between windows
    touched: Array  # one bit for each sum
    candidates: Array
    scores: Array  # by candidate
    matches: Array


@kernel
def top_passages(
    flat: FlatCorpus, packed: Array, knobs: Array, k: int, by_document: bool, floor: int, within: Array, trace: Array
) -> tuple[Array, Array, int, int, int, int]:
    """The fields of a Ranking. `within`, unless it is empty, lists the only documents that count, in rising order.

    `trace`, unless it is empty, gets a row of counts for each term.
    """
    corpus = unflatten(flat)
    lists = look_up(corpus.segments, packed)
    scoring = start_scoring(corpus, lists, knobs)
    cursors, order = np.empty(len(scoring.cursors), CURSOR), np.arange(len(scoring.cursors))
    top, state, work = np.empty(collector_size(k), np.int64), np.zeros(4, np.int64), np.zeros(3, np.int64)
    window = np.empty((3, WINDOW), np.int64)
    sums, touched, matches = window[0], np.zeros(WINDOW // 64, np.int64), np.empty(BLOCK + 1, np.int64)
    sums[:] = 0
    start_collecting(top, by_document, max(floor, 1))

    allowed = 0
    for document in within:
        allowed += corpus.layout.first_passage[document + 1] - corpus.layout.first_passage[document]
    is_narrow = 0 < allowed * _POSTINGS_PER_SEEK * len(lists.terms) < lists.counts.sum()

    scored = 0
    for number in range(corpus.segments.shape[1]):
        count = open_lists(corpus.segments, lists, number, cursors)
        state[_IS_PLAIN_SUM] = is_plain_sum(scoring, count)
        rescoring = 0 if state[_IS_PLAIN_SUM] else open_lists(corpus.segments, lists, number, scoring.cursors)
        search = _Search(
            scoring, number, top, state, within, cursors, order[:count], sums, touched, window[1], window[2], matches
        )
        for place in range(count):
            cursor, order[place] = cursors[place], place
            cursor.essential_windows = 0
            cursor.bound = cursor.ceiling = _bound(_scorer(search, cursor), cursor.list_bound)
        _update_needed(search)
        state[_WINDOWS] = 0
        segment = corpus.segments[0, number]
        scored += _score_documents(search, segment) if is_narrow else _score_windows(search, segment)
        add_work(work, cursors[:count])
        add_work(work, scoring.cursors[:rescoring])
        for term in range(len(trace)):
            _trace(search, lists.terms[term], segment, trace[term])

    passages, scores = np.empty(k, np.int64), np.empty(k, np.float64)
    found = finish_collecting(top, passages, scores)
    return passages[:found], scores[:found], work[0], scored, work[1], work[2]


@inlined
def _trace(search: _Search, term: Record, segment: Record, row: Array) -> None:
    """Add a segment's counts. A list that the query worked out spans all segments, and counts once."""
    ceiling = essential = 0
    for cursor in search.cursors[term.first_cursor : term.stop_cursor]:
        if term.is_stored or not segment.base:
            row[POSTINGS], row[BLOCKS] = row[POSTINGS] + cursor.df, row[BLOCKS] + (cursor.df + BLOCK - 1) // BLOCK
        row[BLOCKS_READ] = min(row[BLOCKS_READ] + (cursor.scanned + BLOCK - 1) // BLOCK, row[BLOCKS])
        ceiling, essential = ceiling + cursor.ceiling, max(essential, cursor.essential_windows)
    row[CEILING], row[WINDOWS] = max(row[CEILING], ceiling), row[WINDOWS] + search.state[_WINDOWS]
    row[ESSENTIAL] += essential


@inlined
def _scorer(search: _Search, cursor: Record) -> Scorer:
    return scorer_for(cursor, search.scoring.knobs, search.scoring.corpus.lengths)


@inlined
def _bound(scorer: Scorer, bound_at: int) -> int:
    return score_bound(scorer, damping(scorer, bound_at))


@inlined
def _update_needed(search: _Search) -> None:
    threshold = search.top[THRESHOLD]
    search.state[_NEEDED] = threshold if search.state[_IS_PLAIN_SUM] else least_sum(search.scoring, threshold)


@inlined
def _score_windows(search: _Search, segment: Record) -> int:
    scored, size = 0, _FIRST_WINDOW if search.state[_NEEDED] == 1 else WINDOW
    start = _next_window(search, segment.base)
    while start < segment.stop:
        stop = min(start + size, segment.stop)
        for term in search.terms:
            search.cursors[term].bound = _window_bound(search, search.cursors[term], start, stop)
        total = _sort_by_bound(search)

        optional = optional_total = 0
        for term in search.terms:
            if optional_total + search.cursors[term].bound >= search.state[_NEEDED]:
                break
            optional, optional_total = optional + 1, optional_total + search.cursors[term].bound
        search.state[_WINDOWS] += 1
        if optional < len(search.terms):
            count = _find_candidates(search, optional, total, optional_total, start, stop)
            scored += count
            _finish_candidates(search, count, optional, optional_total)
        start, size = _next_window(search, stop), min(4 * size, WINDOW)
    return scored


@inlined
def _score_documents(search: _Search, segment: Record) -> int:
    """The candidates are given, so every term is optional."""
    total = _sort_by_bound(search)
    scored = count = 0
    first_passage = search.scoring.corpus.layout.first_passage
    for document in search.within:
        if segment.base <= first_passage[document] < segment.stop:
            for passage in range(first_passage[document], first_passage[document + 1]):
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
        if reachable >= search.state[_NEEDED]:
            break
        start = following
    return start


@inlined
def _window_bound(search: _Search, cursor: Record, start: int, stop: int) -> int:
    """Reads skip entries only."""
    if current(cursor) >= stop:
        return 0
    scorer = _scorer(search, cursor)
    block = cursor.window_block = gallop(cursor, cursor.window_block, start)
    least = _block_damping(cursor, scorer, block)
    while last_passage(cursor, block) < stop - 1:
        block += 1
        least = min(least, _block_damping(cursor, scorer, block))
    return score_bound(scorer, least)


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
        cursor.essential_windows += 1
        count = _score_postings(search, cursor, start, stop, search.state[_NEEDED] - (total - cursor.bound))
        if optional == len(search.terms) - 1:  # one list needs no summing
            return count
        for index in range(count):
            slot = search.candidates[index] - start
            search.sums[unsigned(slot)] += search.scores[index]
            search.touched[unsigned(slot >> 6)] |= 1 << (slot & 63)
            words |= 1 << (slot >> 6)
    return _take_candidates(search, start, words, search.state[_NEEDED] - optional_total)


@inlined
def _score_postings(search: _Search, cursor: Record, start: int, stop: int, needed: int) -> int:
    """Make candidates of a list's postings in a range that score `needed`. A block that cannot is not decoded."""
    block, count, scorer = max(cursor.block, cursor.window_block), 0, _scorer(search, cursor)
    while True:
        if score_bound(scorer, _block_damping(cursor, scorer, block)) >= needed:
            if block != cursor.block:
                load_block(cursor, block)
            seek(cursor, start)
            end = BLOCK if passage_at(cursor, BLOCK - 1) < stop else place_in_block(cursor, stop)
            for index in range(cursor.index, end):
                passage = passage_at(cursor, index)
                score = list_score(scorer, frequency(cursor, index), passage)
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
        needed, kept = search.state[_NEEDED] - remaining, 0
        for index in range(count):
            passage, score = search.candidates[index], search.scores[index]
            search.candidates[unsigned(kept)], search.scores[unsigned(kept)] = passage, score
            kept += one_if(score >= needed)
        count = kept
    for index in range(count):
        passage, score = search.candidates[index], search.scores[index]
        if score >= search.state[_NEEDED] and _is_allowed(search, passage):
            if not search.state[_IS_PLAIN_SUM]:
                score = full_score(search.scoring, search.segment, passage, search.top[THRESHOLD])
            offer(search.top, search.scoring.corpus.layout, passage, score)
            _update_needed(search)


@inlined
def _is_allowed(search: _Search, passage: int) -> bool:
    if not len(search.within):
        return True
    document = search.scoring.corpus.layout.document_of[passage]
    at = search.state[_WITHIN_AT] = first_at_least(search.within, search.state[_WITHIN_AT], document)
    return at < len(search.within) and search.within[at] == document


@inlined
def _add_optional(search: _Search, cursor: Record, count: int) -> None:
    """Block by block: first find which candidates it holds, so that the searches overlap, then score those."""
    candidate, scorer = 0, _scorer(search, cursor)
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
            score = list_score(scorer, frequency(cursor, index), passage_at(cursor, index))
            search.scores[unsigned(held)] += score
