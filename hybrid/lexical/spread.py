"""Counts where in the collection each clause occurs, by reading all its postings."""

import numpy as np

from hybrid.compiled.jit import Array, kernel
from hybrid.lexical.corpus import FlatCorpus, unflatten
from hybrid.lexical.cursor import CURSOR, current, load_block, seek
from hybrid.lexical.format import BLOCK
from hybrid.lexical.lookup import NEW_CLAUSE, list_count, look_up, open_lists


@kernel
def spread(flat: FlatCorpus, packed: bytes, bin_of: Array, bins: int) -> tuple[Array, Array]:
    """By clause and bin, the passages that match; and by passage, the last clause that does, counted from 1.

    A passage whose bin is negative is left out.
    """
    corpus = unflatten(flat)
    lists = look_up(corpus.segments, packed)
    counts, last_clause = np.zeros((len(lists.terms), bins), np.int64), np.zeros(len(bin_of), np.uint16)
    cursors = np.empty(list_count(lists), CURSOR)
    for number in range(corpus.segments.shape[1]):
        open_lists(corpus.segments, lists, number, cursors)
        clause, start, stop = 0, corpus.segments[0, number].base, corpus.segments[0, number].stop
        for term in lists.terms:
            clause += term.role == NEW_CLAUSE
            for cursor in cursors[term.first_cursor : term.stop_cursor]:
                passage = seek(cursor, start)
                while passage < stop:
                    if bin_of[passage] >= 0 and last_clause[passage] != clause:
                        last_clause[passage] = clause
                        counts[clause - 1, bin_of[passage]] += 1
                    cursor.index += 1
                    if cursor.index == BLOCK:
                        load_block(cursor, cursor.block + 1)
                    passage = current(cursor)
    return counts, last_clause
