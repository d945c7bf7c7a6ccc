"""Plans MaxScore's passes: which clause leads in which stage, and in what order a segment's lists are given up."""

import numpy as np

from hybrid.compiled.jit import Array, Record, inlined, kernel, outlined
from hybrid.lexical.bm25 import damping, score_bound, scorer_for
from hybrid.lexical.lookup import TYPED_FORM, Lists
from hybrid.lexical.scoring import Scoring
from hybrid.query.tree import BODY

LAST_STAGE = 8  # each stage reads the commoner lists again, so from this one on all that are left lead together

CLAUSE = np.dtype(
    [
        ("postings", "i8"),
        ("stage", "i8"),
        ("cap", "i8"),  # it scores as one member, however many of its lists a passage is in
        ("body_lists", "i8"),  # with positions; the proximity bonus needs one of them
        ("bound", "i8"),  # scratch
    ]
)


@kernel
def plan_stages(lists: Lists, in_one_stage: bool) -> Array:
    """The clauses of terms whose weights are set. The rarest leads first."""
    clauses = np.zeros(lists.terms[-1].clause + 1 if len(lists.terms) else 0, CLAUSE)
    member = 0
    for number in range(len(lists.terms)):
        term = lists.terms[number]
        clause, member = clauses[term.clause], (member if term.role == TYPED_FORM else 0) + int(term.weight) + 2
        clause.cap, clause.body_lists = max(clause.cap, member), clause.body_lists + (term.body_postings > 0)
        clause.stage = 0 if in_one_stage else LAST_STAGE
        for field in range(lists.counts.shape[1]):
            clause.postings += lists.counts[number, field]
    for stage in range(0 if in_one_stage else LAST_STAGE):
        rarest = -1
        for number in range(len(clauses)):
            is_open = clauses[number].stage == LAST_STAGE and clauses[number].postings
            if is_open and (rarest < 0 or clauses[number].postings < clauses[rarest].postings):
                rarest = number
        if rarest >= 0:
            clauses[rarest].stage = stage
    return clauses


@outlined
def order_lists(
    scoring: Scoring, clauses: Array, stage: int, cursors: Array, order: Array, below: Array
) -> tuple[int, int]:
    """Put the numbers of the cursors that this stage needs in `order`: those that cannot lead, weakest first, then the
    others by their score for each posting. `below[n]` becomes the most that the first n can add to a score.

    Returns how many cannot lead, and how many there are.
    """
    count = followers = 0
    for number in range(len(cursors)):
        cursor = cursors[number]
        clause = _clause_of(cursor, scoring, clauses)
        scorer, clause.bound = scorer_for(cursor, scoring.knobs, scoring.corpus.lengths), 0
        cursor.ceiling, cursor.essential_windows = score_bound(scorer, damping(scorer, cursor.list_bound)), 0
        has_positions = cursor.field == BODY and scoring.terms[cursor.term].body_postings > 0
        cursor.is_needed_for_bonus = has_positions and clause.body_lists == 1
        if clause.stage >= stage:
            cursor.priority = -1 / cursor.ceiling if clause.stage > stage else cursor.ceiling / cursor.df
            place, count, followers = count, count + 1, followers + (clause.stage > stage)
            while place and cursors[order[place - 1]].priority > cursor.priority:
                order[place], place = order[place - 1], place - 1
            order[place] = number
    below[0] = 0
    for place in range(count):
        cursor = cursors[order[place]]
        clause = _clause_of(cursor, scoring, clauses)
        added = min(cursor.ceiling, clause.cap - clause.bound)
        below[place + 1], clause.bound = below[place] + added, clause.bound + added
    return followers, count


@inlined
def _clause_of(cursor: Record, scoring: Scoring, clauses: Array) -> Record:
    return clauses[scoring.terms[cursor.term].clause]
