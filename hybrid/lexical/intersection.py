"""Finds the documents that match every clause, by galloping, shortest clause first."""

import numpy as np

from hybrid.compiled.jit import Array, Record, inlined, kernel
from hybrid.compiled.memory import trailing_zeros
from hybrid.lexical.corpus import FlatCorpus, unflatten
from hybrid.lexical.cursor import CURSOR, add_work, current, first_at_least, open_cursor, seek
from hybrid.lexical.format import NO_LIST
from hybrid.lexical.lookup import NEW_CLAUSE, look_up
from hybrid.store.snapshot import DELETED, Layout


@kernel
def intersect(flat: FlatCorpus, packed: bytes, within: Array, enough: int) -> tuple[Array, int, int, int]:
    """The documents in rising order, and the counts of `add_work`. There must be a clause.

    `within`, unless it is empty, lists the only documents that count. The last clause may stop at `enough`.
    """
    corpus = unflatten(flat)
    lists = look_up(corpus.segments, packed)
    clause_of, sizes, clauses = np.empty(len(lists.terms), np.int64), np.zeros(len(lists.terms), np.int64), 0
    for term in range(len(lists.terms)):
        clauses += lists.terms[term].role == NEW_CLAUSE
        clause_of[term] = clauses - 1
        sizes[clauses - 1] += lists.counts[term].sum()

    cursor, work = np.empty(1, CURSOR), np.zeros(3, np.int64)
    marks, documents = np.zeros(len(corpus.layout.order) // 64 + 1, np.int64), within
    for turn in range(clauses):
        clause, marked, most = sizes[:clauses].argmin(), 0, enough if turn == clauses - 1 else len(corpus.layout.order)
        sizes[clause] = 1 << 62
        for term in range(len(lists.terms)):
            for number in range(len(lists.addresses) if clause_of[term] == clause else 0):
                for field in range(len(corpus.segments)):
                    segment, at = corpus.segments[field, number], lists.addresses[number, term, field]
                    if at != NO_LIST and marked < most:
                        open_cursor(cursor[0], segment, at, lists.terms[term].is_stored)
                        marked += _leapfrog(cursor[0], segment, corpus.layout, documents, marks, most - marked)
                        add_work(work, cursor)
        documents = np.empty(marked, np.int32)
        _take_marked(marks, documents)
        if not marked:
            break
    return documents, work[0], work[1], work[2]


@inlined
def _leapfrog(cursor: Record, segment: Record, layout: Layout, candidates: Array, marks: Array, most: int) -> int:
    """Mark the candidates that a list holds, or any document if there are none. Returns how many are new.

    A document's passages are consecutive, so a list holds it if a seek to its first passage stays inside it.
    """
    document, at, marked = layout.document_of[segment.base], 0, 0
    while marked < most:
        if len(candidates):
            at = first_at_least(candidates, at, document)
            if at == len(candidates):
                break
            document = candidates[at]
        if seek(cursor, layout.first_passage[document]) >= segment.stop:
            break
        holder = layout.document_of[current(cursor)]
        if holder == document or not len(candidates):
            if layout.order[holder] != DELETED and not marks[holder >> 6] >> (holder & 63) & 1:
                marks[holder >> 6], marked = marks[holder >> 6] | 1 << (holder & 63), marked + 1
            holder += 1
        document = holder
    return marked


@inlined
def _take_marked(marks: Array, documents: Array) -> None:
    word = 0
    for place in range(len(documents)):
        while not marks[word]:
            word += 1
        documents[place] = word << 6 | trailing_zeros(marks[word])
        marks[word] &= marks[word] - 1
