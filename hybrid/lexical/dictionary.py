"""Finds a query's terms in every segment, and counts the live passages that hold each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hybrid.compiled.hashing import same_bytes
from hybrid.compiled.jit import Array, Record, inlined, kernel
from hybrid.compiled.memory import address_of, load_u32, store_u32
from hybrid.lexical.cursor import CURSOR, END, list_length, open_cursor, seek
from hybrid.lexical.format import ENTRY_BYTES, FORM_LIST, NO_LIST, STEM_LIST, TEXT_END
from hybrid.lexical.vocabulary import home_slot, next_slot
from hybrid.query.parser import Term
from hybrid.store.paged_file import PAGES_FIELDS, verify_range

# All that kernels know of a segment.
SEGMENT = np.dtype(
    [
        ("base", "i8"),
        ("stop", "i8"),
        *PAGES_FIELDS,  # not first, or Numba would take this for a subtype of a file's own record, and warn
        ("slot_count", "i8"),
        ("deleted_runs", "i8"),
        # Addresses.
        ("terms", "i8"),
        ("entries", "i8"),
        ("slots", "i8"),
        ("postings", "i8"),
        ("deleted", "i8"),  # uint32 (start, stop) of each run of deleted passages, counted from `base`
        ("live_counts", "i8"),  # uint32 for each entry's stem and form: its live postings plus one; 0 until counted
    ]
)

_EXACT, _FAVOURED = ord("="), ord("~")
_BYTES = np.dtype(np.uint8)


class Lists(NamedTuple):
    addresses: Array
    """By segment and term; NO_LIST where the segment has no live posting of it."""
    df: Array
    is_favoured_form: Array
    """The typed form of the term before it, which shares that term's weight."""


def pack_terms(terms: Sequence[Term], with_forms: bool = False) -> Array:
    """Each term's label and a NUL; `with_forms`, also ~, the form and a NUL where it favours that."""
    labels = [f"{t.label}\0~{t.form}\0" if with_forms and t.favours_form else f"{t.label}\0" for t in terms]
    return np.frombuffer("".join(labels).encode(), _BYTES)


@kernel
def look_up(segments: Array, terms: Array) -> Lists:
    count = 0
    for byte in terms:
        count += byte == 0
    lists = Lists(np.zeros((len(segments), count), np.int64), np.zeros(count, np.int64), np.zeros(count, np.bool_))
    cursor = np.empty(1, CURSOR)
    start = 0
    for term in range(count):
        lists.is_favoured_form[term] = terms[start] == _FAVOURED
        column = FORM_LIST if terms[start] == _EXACT or terms[start] == _FAVOURED else STEM_LIST
        start = stop = start + (column == FORM_LIST)
        while terms[stop]:
            stop += 1
        for number in range(len(segments)):
            segment = segments[number]
            entry = _find_entry(segment, address_of(terms) + start, stop - start)
            offset = load_u32(segment.entries + entry * ENTRY_BYTES + 4 * column) if entry else NO_LIST
            if offset != NO_LIST:
                live = _live_postings(segment, segment.postings + offset, 2 * entry + (column == FORM_LIST), cursor[0])
                lists.addresses[number, term] = segment.postings + offset if live else NO_LIST
                lists.df[term] += live
        start = stop + 1
    return lists


@inlined
def _find_entry(segment: Record, text: int, length: int) -> int:
    """The number of a term's entry, or 0."""
    slot = home_slot(text, length, segment.slot_count)
    while True:
        verify_range(segment, segment.slots + 4 * slot, segment.slots + 4 * slot + 4)
        entry = load_u32(segment.slots + 4 * slot)
        if not entry:
            return 0
        at = segment.entries + entry * ENTRY_BYTES
        verify_range(segment, at - ENTRY_BYTES, at + ENTRY_BYTES)
        start = load_u32(at - ENTRY_BYTES + 4 * TEXT_END)
        if load_u32(at + 4 * TEXT_END) - start == length:
            verify_range(segment, segment.terms + start, segment.terms + start + length)
            if same_bytes(segment.terms + start, text, length):
                return entry
        slot = next_slot(slot, segment.slot_count)


@inlined
def _live_postings(segment: Record, at: int, count_slot: int, cursor: Record) -> int:
    """Leaves deleted passages out, so that scores equal a fresh build's. Counted once for each set of deletions."""
    live = list_length(segment, at)
    if not segment.deleted_runs:
        return live
    known = load_u32(segment.live_counts + 4 * count_slot)
    if known:
        return known - 1
    open_cursor(cursor, segment, at)
    for run in range(segment.deleted_runs):
        if seek(cursor, segment.base + load_u32(segment.deleted + 8 * run)) == END:
            break
        first = _postings_before(cursor)
        seek(cursor, segment.base + load_u32(segment.deleted + 8 * run + 4))
        live -= _postings_before(cursor) - first
    store_u32(segment.live_counts + 4 * count_slot, live + 1)  # threads that race here store the same number
    return live


@inlined
def _postings_before(cursor: Record) -> int:
    return cursor.block * len(cursor.passages) + cursor.index  # type: ignore[no-any-return]
