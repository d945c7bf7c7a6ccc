"""Finds the documents that hold every required term, by galloping, shortest list first."""

import numpy as np

from hybrid.compiled.jit import Array, inlined, kernel
from hybrid.lexical.cursor import CURSOR, END, current, open_cursor, seek, work_done
from hybrid.lexical.dictionary import look_up
from hybrid.lexical.format import NO_LIST
from hybrid.store.snapshot import DELETED, Layout


@kernel
def intersect(segments: Array, layout: Layout, terms: Array) -> tuple[Array, int, int]:
    """The documents in rising order, the postings scanned and the probes made. There must be a term."""
    lists = look_up(segments, terms)
    count = len(lists.df)
    required = np.empty(count, np.int64)
    for term in range(count):
        place = term
        while place and lists.df[required[place - 1]] > lists.df[term]:
            required[place], place = required[place - 1], place - 1
        required[place] = term

    cursors = np.zeros(count, CURSOR)
    documents, found = np.empty(lists.df[required[0]], np.int32), 0
    for segment in range(len(segments)):
        opened = 0
        while opened < count and lists.addresses[segment, required[opened]] != NO_LIST:
            open_cursor(cursors[opened], segments[segment], lists.addresses[segment, required[opened]])
            opened += 1
        if opened == count:
            found = _leapfrog(cursors, layout, segments[segment].base, documents, found)

    scanned, probes = work_done(cursors)
    return documents[:found], scanned, probes


@inlined
def _leapfrog(cursors: Array, layout: Layout, start: int, documents: Array, found: int) -> int:
    """A document's passages are consecutive, so a list holds it if a seek to its first passage stays inside it."""
    while seek(cursors[0], start) != END:
        document = layout.document_of[current(cursors[0])]
        first, start = layout.first_passage[document], layout.first_passage[document + 1]
        if layout.order[document] == DELETED:
            continue
        for other in range(1, len(cursors)):
            passage = seek(cursors[other], first)
            if passage == END:
                return found
            if passage >= start:
                start = layout.first_passage[layout.document_of[passage]]
                break
        else:
            documents[found] = document
            found += 1
    return found
