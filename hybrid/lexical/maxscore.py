"""Exact top-k by block-max MaxScore (Turtle and Flood, 1995), in stages that go from the rarest clause on.

The best passages mostly hold the rarest word, so the first stage looks only at those, and the threshold is high before
a common list is read. Each later stage drops the clauses that have led. It may meet their passages again, with too low
a score, which the collector ignores.

Within a stage, the leading lists whose ceilings, with all the others', stay below the threshold are optional: no
passage can win on them alone. The essential ones yield candidates, which are then sought in the rest, strongest first,
and dropped as soon as they cannot reach the threshold.

Every list's score is added. For plain BM25 that sum is the score. Otherwise it bounds the score, and the candidates
that survive are scored in full; see scoring.py.
"""

from typing import NamedTuple

import numpy as np

from hybrid.compiled.jit import Array, Record, inlined, kernel
from hybrid.lexical.bm25 import Scorer, scorer_for
from hybrid.lexical.candidates import (
    MAY_EARN_BONUS,
    WINDOW,
    Candidates,
    add_list,
    add_to_window,
    draw,
    new_candidates,
    take_window,
)
from hybrid.lexical.corpus import FlatCorpus, unflatten
from hybrid.lexical.cursor import CURSOR, END, add_work, current, first_at_least, seek
from hybrid.lexical.format import BLOCK
from hybrid.lexical.lookup import Lists, look_up, open_lists
from hybrid.lexical.scoring import Scoring, bonus_credit, full_score, is_plain_sum, start_scoring
from hybrid.lexical.stages import LAST_STAGE, order_lists, plan_stages
from hybrid.store.top_k import THRESHOLD, Collector, new_collector, offer, winners

_BATCH = 128  # candidates, after which the threshold should get a chance to rise
_POSTINGS_PER_SEEK = 4  # what scoring a given passage costs, against scanning a list

# The search's state. The first three are the counts of `add_work`, and the last four hold for one segment.
_SCANNED, _PROBES, _STEPS, _SCORED, _WITHIN_AT, _HAS_BONUS, _PENALTY = range(7)
_SEGMENT, _WINDOWS, _IS_PLAIN_SUM, _RESCORING, _STATE = range(7, 12)
POSTINGS, CEILING, BLOCKS, BLOCKS_READ, WINDOWS, ESSENTIAL, TRACE_COLUMNS = range(7)

# What is ranked. ALL_WORDS are the passages that every list holds; each clause must then have one list.
PASSAGES, DOCUMENTS, ALL_WORDS = range(3)

WRONG_GUESS = -1  # in place of the number of passages scored


class _Search(NamedTuple):
    scoring: Scoring
    lists: Lists
    top: Collector
    found: Candidates
    state: Array
    within: Array
    cursors: Array
    order: Array
    below: Array  # see order_lists


@kernel
def top_passages(
    flat: FlatCorpus, packed: bytes, knobs: Array, k: int, ranked: int, floor: int, within: Array, trace: Array
) -> tuple[Array, Array, int, int, int, int]:
    """The fields of a Ranking. `within`, unless it is empty, lists the only documents that count, in rising order.

    `trace`, unless it is empty, gets a row of counts for each term.
    """
    corpus = unflatten(flat)
    lists = look_up(corpus.segments, packed)
    if not lists.is_as_guessed:
        return np.empty(0, np.int64), np.empty(0, np.float64), 0, WRONG_GUESS, 0, 0
    scoring, allowed, highest = start_scoring(corpus, lists, knobs), 0, 0.0
    for document in within:
        allowed += corpus.layout.first_passage[document + 1] - corpus.layout.first_passage[document]
    is_narrow = 0 < allowed * _POSTINGS_PER_SEEK * len(lists.terms) < lists.counts.sum()
    clauses, most = plan_stages(lists, is_narrow), len(scoring.cursors)
    for clause in clauses:
        highest += clause.cap * (1 + scoring.proximity)
    top = new_collector(corpus.layout, k, ranked == DOCUMENTS, max(floor, 1), 0, int(highest))
    numbers, cursors = np.zeros(_STATE + 2 * most + 1, np.int64), np.empty(most, CURSOR)
    state, order, below = numbers[:_STATE], numbers[_STATE : _STATE + most], numbers[_STATE + most :]
    search = _Search(scoring, lists, top, new_candidates(), state, within, cursors, order, below)

    state[_HAS_BONUS] = scoring.proximity > 0
    state[_PENALTY] = int(highest) + 1 if ranked == ALL_WORDS else 0
    for stage in range(1 if ranked == ALL_WORDS else min(LAST_STAGE, len(clauses)) + 1):
        state[_WITHIN_AT] = left = 0
        for number in range(corpus.segments.shape[1]):
            opened = open_lists(corpus.segments, lists, number, cursors)
            followers, count = order_lists(scoring, clauses, stage, cursors[:opened], order, below)
            state[_SEGMENT], state[_IS_PLAIN_SUM], state[_RESCORING], state[_WINDOWS] = (
                number,
                is_plain_sum(scoring),
                0,
                0,
            )
            if ranked != ALL_WORDS or opened == len(clauses):
                _search_segment(search, followers, count, is_narrow)
            add_work(state, cursors[:opened])
            add_work(state, scoring.cursors[: state[_RESCORING]])
            for term in range(len(trace)):
                _trace(search, lists.terms[term], not stage, trace[term])
            left = max(left, below[followers])
        for clause in clauses:  # the passages that have not been seen lack this word
            state[_HAS_BONUS] &= not (clause.stage == stage and clause.body_lists)
        if not left or left + _credit(search) < _needed(search):
            break
    passages, scores = winners(top, corpus.layout)
    return passages, scores, state[_SCANNED], state[_SCORED], state[_PROBES], state[_STEPS]


@inlined
def _trace(search: _Search, term: Record, is_first_stage: bool, row: Array) -> None:
    """Add a segment's counts. A list that the query worked out spans all segments, and counts once."""
    ceiling = essential = 0
    for cursor in search.cursors[term.first_cursor : term.stop_cursor]:
        if is_first_stage and (term.is_stored or not search.state[_SEGMENT]):
            row[POSTINGS], row[BLOCKS] = row[POSTINGS] + cursor.df, row[BLOCKS] + (cursor.df + BLOCK - 1) // BLOCK
        row[BLOCKS_READ] = min(row[BLOCKS_READ] + (cursor.scanned + BLOCK - 1) // BLOCK, row[BLOCKS])
        ceiling, essential = ceiling + cursor.ceiling, max(essential, cursor.essential_windows)
    row[CEILING], row[WINDOWS] = max(row[CEILING], ceiling), row[WINDOWS] + search.state[_WINDOWS]
    row[ESSENTIAL] += essential


@inlined
def _scorer(search: _Search, cursor: Record) -> Scorer:
    return scorer_for(cursor, search.scoring.knobs, search.scoring.corpus.lengths)


@inlined
def _needed(search: _Search) -> int:
    """The least that a passage's lists must sum to without a bonus: the threshold, less what rounding may add."""
    return search.top.state[THRESHOLD] - len(search.scoring.terms)  # type: ignore[no-any-return]


@inlined
def _credit(search: _Search) -> int:
    return bonus_credit(search.scoring, search.top.state[THRESHOLD]) if search.state[_HAS_BONUS] else 0


@inlined
def _search_segment(search: _Search, optional: int, count: int, is_narrow: bool) -> None:
    segment = search.scoring.corpus.segments[0, search.state[_SEGMENT]]
    start, document = segment.base, 0
    if is_narrow:
        document = first_at_least(search.within, 0, search.scoring.corpus.layout.document_of[segment.base])
    while start < segment.stop:
        needed = _needed(search) - _credit(search)
        while optional < count and search.below[optional + 1] < needed:
            optional += 1
        if optional == count:
            return
        if is_narrow:
            drawn, document, start = _draw_given(search, document, start, segment.stop)
        else:
            drawn, start = _draw_essential(search, optional, count, start, segment.stop, needed)
        search.state[_SCORED], search.state[_WINDOWS] = search.state[_SCORED] + drawn, search.state[_WINDOWS] + 1
        _finish(search, drawn, count if is_narrow else optional)


@inlined
def _draw_given(search: _Search, document: int, start: int, stop: int) -> tuple[int, int, int]:
    """The passages of `within`, for which every list is optional. Returns their number, and where to go on."""
    first_passage, drawn = search.scoring.corpus.layout.first_passage, 0
    while drawn < 4 * _BATCH:
        start = max(start, first_passage[search.within[document]]) if document < len(search.within) else stop
        if start >= stop:
            break
        search.found.passages[drawn], search.found.scores[drawn] = start, MAY_EARN_BONUS
        drawn, start = drawn + 1, start + 1
        document += start == first_passage[search.within[document] + 1]
    return drawn, document, start


@inlined
def _draw_essential(search: _Search, optional: int, count: int, start: int, stop: int, needed: int) -> tuple[int, int]:
    """Returns the number of candidates, and where to go on. Lists are summed only where several have postings."""
    leader, first, second, total = optional, END, END, search.below[optional]
    for place in range(optional, count):
        cursor = search.cursors[search.order[place]]
        passage, total = seek(cursor, start), total + cursor.ceiling
        cursor.essential_windows += 1
        second = min(second, max(first, passage))
        leader, first = (place, passage) if passage < first else (leader, first)
    if first >= stop:
        return 0, stop
    if second - first >= WINDOW or second >= stop:
        cursor, stop = search.cursors[search.order[leader]], min(second, stop)
        drawn = draw(search.found, cursor, _scorer(search, cursor), stop, needed - search.below[optional], _BATCH)
        return drawn, min(current(cursor), stop)
    words, stop = 0, min(first + WINDOW, stop)
    for place in range(optional, count):
        cursor = search.cursors[search.order[place]]
        if current(cursor) < stop:  # a posting that loses even with every other list's ceiling is left out at once
            drawn = draw(search.found, cursor, _scorer(search, cursor), stop, needed - (total - cursor.ceiling), END)
            words |= add_to_window(search.found, drawn, first)
    return take_window(search.found, first, words, needed - search.below[optional]), stop


@inlined
def _finish(search: _Search, count: int, optional: int) -> None:
    """Add the first `optional` lists, and collect what survives."""
    found, state, needed, credit = search.found, search.state, _needed(search), _credit(search)
    penalty = state[_PENALTY]  # for lacking a word, which also loses a candidate the bonus
    for place in range(optional - 1, -1, -1):
        if not count:
            return
        cursor = search.cursors[search.order[place]]
        count = add_list(
            found, count, cursor, _scorer(search, cursor), needed - search.below[place] + penalty, credit + penalty
        )
    for index in range(count):
        passage, score = found.passages[index], found.scores[index] >> 1
        may_earn_bonus = found.scores[index] & MAY_EARN_BONUS & state[_HAS_BONUS]
        if score + (_credit(search) if may_earn_bonus else 0) >= _needed(search) and _is_allowed(search, passage):
            if may_earn_bonus or not state[_IS_PLAIN_SUM]:
                score = _rescore(search.scoring, search.lists, state, passage, search.top.state[THRESHOLD])
            offer(search.top, search.scoring.corpus.layout, passage, score)


@inlined
def _rescore(scoring: Scoring, lists: Lists, state: Array, passage: int, threshold: int) -> int:
    if not state[_RESCORING]:
        state[_RESCORING] = open_lists(scoring.corpus.segments, lists, state[_SEGMENT], scoring.cursors)
    return full_score(scoring, state[_SEGMENT], passage, threshold)


@inlined
def _is_allowed(search: _Search, passage: int) -> bool:
    if not len(search.within):
        return True
    document = search.scoring.corpus.layout.document_of[passage]
    at = search.state[_WITHIN_AT] = first_at_least(search.within, search.state[_WITHIN_AT], document)
    return at < len(search.within) and search.within[at] == document
