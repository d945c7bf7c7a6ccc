"""A passage's full score: BM25F for each term, the best member of each clause, and the bonuses.

The sum of the lists' separate scores bounds all but the proximity bonus, since saturating a sum gives no more than
summing what is saturated, and the best member no more than all members. That bonus is capped at a share of the rest.
"""

from typing import NamedTuple

import numpy as np

from hybrid.compiled.jit import Array, Record, inlined, kernel, outlined
from hybrid.lexical.bm25 import PROXIMITY, field_share, list_score, saturated_score, scorer_for, term_weight
from hybrid.lexical.corpus import Corpus, FlatCorpus, unflatten
from hybrid.lexical.cursor import CURSOR, current, frequency, seek
from hybrid.lexical.format import read_vbyte
from hybrid.lexical.lookup import NEW_CLAUSE, TYPED_FORM, Lists, list_count, look_up, open_lists
from hybrid.lexical.positions import reach_positions
from hybrid.query.tree import BODY, KEY

_CURSOR, _POSITION, _AT, _LEFT = range(4)


class Scoring(NamedTuple):
    corpus: Corpus
    terms: Array
    knobs: Array
    cursors: Array
    stem_cursors: Array
    nearby: Array  # a row for each clause that the passage's text holds
    words: int  # how many clauses the text of any passage holds; the bonus needs them all
    proximity: float  # the cap of the bonus, as a share of the terms' scores


class Explained(NamedTuple):
    """By passage, then by term, then by field."""

    totals: Array
    scores: Array
    frequencies: Array
    df: Array
    """By term alone."""


@kernel
def start_scoring(corpus: Corpus, lists: Lists, knobs: Array) -> Scoring:
    """Sets the terms' weights. A key outweighs all else, so that the document it names comes first."""
    words, total, is_counted = 0, 0.0, False
    for number in range(len(lists.terms)):
        term = lists.terms[number]
        is_counted &= term.role != NEW_CLAUSE
        if term.body_postings and not is_counted:
            words, is_counted = words + 1, True
        if term.df and not lists.counts[number, KEY]:
            term.weight = term_weight(term.df, knobs) * term.boost
            total += term.weight
    proximity = knobs[PROXIMITY] if words > 1 else 0.0
    for number in range(len(lists.terms)):
        if lists.counts[number, KEY]:
            lists.terms[number].weight = total * (1 + proximity) * lists.terms[number].boost
    cursors, nearby = np.empty((2, list_count(lists)), CURSOR), np.empty((words, 4), np.int64)
    return Scoring(corpus, lists.terms, knobs, cursors[0], cursors[1], nearby, words, proximity)


@inlined
def is_plain_sum(scoring: Scoring) -> bool:
    """Whether the lists that are open, when summed, give the full score but for the proximity bonus."""
    members = 0
    for term in scoring.terms:
        lists = term.stop_cursor - term.first_cursor
        members = (0 if term.role == NEW_CLAUSE else members) + (lists > 0 and term.role != TYPED_FORM)
        if lists > 1 or members > 1:
            return False
    return True


@inlined
def bonus_credit(scoring: Scoring, threshold: int) -> int:
    """How far short of the threshold a passage's lists may sum, if it holds every word and so can earn the bonus."""
    return threshold - int(threshold / (1 + scoring.proximity)) + 2 if scoring.proximity else 0


@outlined
def full_score(scoring: Scoring, segment: int, passage: int, threshold: int) -> int:
    """Passages must come in rising order. A score that cannot reach the threshold is left without its bonus."""
    terms, total, by_name, near, start = scoring.terms, 0, 0, 0, 0
    while start < len(terms):
        best, score, start = _best_member(scoring, start, passage)
        if not score:
            continue
        term, cursor = terms[best], scoring.cursors[terms[best].first_cursor]
        total, by_name = (total, score) if cursor.field == KEY else (total + score, by_name)
        if scoring.proximity and term.is_stored and cursor.field == BODY and current(cursor) == passage:
            scoring.nearby[near, _CURSOR], near = term.first_cursor, near + 1
    cap = total * scoring.proximity
    if near > 1 and near == scoring.words and total + by_name + cap >= threshold:
        window = _smallest_window(scoring, scoring.corpus.segments[BODY, segment], near)
        total += int(cap * (near / max(window, near)))
    return total + by_name


@inlined
def _best_member(scoring: Scoring, start: int, passage: int) -> tuple[int, int, int]:
    """For the clause that starts at a term: its best member's term and score, and where the next clause starts."""
    terms, best, best_score, member, score, stop = scoring.terms, start, 0, start, 0, start
    while stop == start or (stop < len(terms) and terms[stop].role != NEW_CLAUSE):
        if terms[stop].role != TYPED_FORM:
            member, score = stop, 0
        terms[stop].score = 0
        score += _term_score(scoring, terms[stop], passage)
        if score > best_score:
            best, best_score = member, score
        stop += 1
    terms[best].score = best_score
    return best, best_score, stop


@inlined
def _term_score(scoring: Scoring, term: Record, passage: int) -> int:
    """With one field, this is exactly the list's own score."""
    fields, score, shares = 0, 0, 0.0
    for number in range(term.first_cursor, term.stop_cursor):
        cursor = scoring.cursors[number]
        if seek(cursor, passage) == passage:
            scorer, tf = scorer_for(cursor, scoring.knobs, scoring.corpus.lengths), frequency(cursor, cursor.index)
            fields, score, shares = (
                fields + 1,
                list_score(scorer, tf, passage),
                shares + field_share(scorer, tf, passage),
            )
    return saturated_score(term.weight, shares) if fields > 1 else score


@inlined
def _smallest_window(scoring: Scoring, segment: Record, count: int) -> int:
    """In words. The window's first word moves on to its next occurrence, until one has no more."""
    nearby, last, smallest = scoring.nearby, 0, 1 << 16
    for row in range(count):
        cursor, stem_cursor = scoring.cursors[nearby[row, _CURSOR]], scoring.stem_cursors[nearby[row, _CURSOR]]
        nearby[row, _POSITION], nearby[row, _AT] = read_vbyte(reach_positions(cursor, stem_cursor, segment))
        nearby[row, _LEFT], last = frequency(cursor, cursor.index) - 1, max(last, nearby[row, _POSITION])
    while True:
        first = 0
        for row in range(1, count):
            first = row if nearby[row, _POSITION] < nearby[first, _POSITION] else first
        smallest = min(smallest, last - nearby[first, _POSITION] + 1)
        if not nearby[first, _LEFT] or smallest <= count:
            return smallest
        gap, nearby[first, _AT] = read_vbyte(nearby[first, _AT])
        nearby[first, _POSITION], nearby[first, _LEFT] = nearby[first, _POSITION] + gap, nearby[first, _LEFT] - 1
        last = max(last, nearby[first, _POSITION])


@kernel
def explain_passages(
    flat: FlatCorpus, packed: bytes, knobs: Array, passages: Array
) -> tuple[Array, Array, Array, Array]:
    """Score passages, which must rise, as ranking does, and keep the parts: the fields of Explained."""
    corpus = unflatten(flat)
    lists = look_up(corpus.segments, packed)
    scoring, count = start_scoring(corpus, lists, knobs), len(lists.terms)
    totals, scores = np.zeros(len(passages), np.int64), np.zeros((len(passages), count), np.int64)
    frequencies, df = np.zeros((len(passages), count, len(corpus.segments)), np.int64), np.zeros(count, np.int64)
    segment = -1
    for row in range(len(passages)):
        while segment < 0 or corpus.segments[BODY, segment].stop <= passages[row]:
            segment += 1
            open_lists(corpus.segments, lists, segment, scoring.cursors)
        totals[row] = full_score(scoring, segment, passages[row], 0)
        for number in range(count):
            term = lists.terms[number]
            scores[row, number], df[number] = term.score, term.df
            for cursor in scoring.cursors[term.first_cursor : term.stop_cursor]:
                if current(cursor) == passages[row]:
                    frequencies[row, number, cursor.field] = frequency(cursor, cursor.index)
    return totals, scores, frequencies, df
