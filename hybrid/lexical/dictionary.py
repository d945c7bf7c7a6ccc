"""A field's dictionary in one segment: finds a term's entry, and counts the live passages that hold it."""

import numpy as np

from hybrid.compiled.hashing import hash_word, same_bytes
from hybrid.compiled.jit import Array, Record, inlined
from hybrid.compiled.memory import load_u8, load_u32, prefetch, store_u32
from hybrid.lexical.cursor import END, list_length, open_cursor, postings_before, seek
from hybrid.lexical.format import ENTRY_BYTES, FORM_LIST, NO_LIST, STEM_LIST, TEXT_END
from hybrid.lexical.vocabulary import home_slot, next_slot, slot_tag
from hybrid.store.paged_file import PAGES_FIELDS, verify_range

# All that kernels know of one field of a segment.
SEGMENT = np.dtype(
    [
        ("base", "i8"),
        ("stop", "i8"),
        *PAGES_FIELDS,  # not first, or Numba would take this for a subtype of a file's own record, and warn
        ("slot_count", "i8"),
        ("entry_count", "i8"),
        ("deleted_runs", "i8"),
        # Addresses.
        ("terms", "i8"),
        ("entries", "i8"),
        ("slots", "i8"),
        ("postings", "i8"),
        ("positions", "i8"),
        ("deleted", "i8"),  # uint32 (start, stop) of each run of deleted passages, counted from `base`
        ("live_counts", "i8"),  # uint32 for each entry's stem and form: its live postings plus one; 0 until counted
    ]
)


@inlined
def find_entry(segment: Record, text: int, length: int) -> int:
    """The number of a term's entry, or 0."""
    hashed = hash_word(text, length)
    slot = home_slot(hashed, segment.slot_count)
    while True:
        entry, slot = _next_likely(segment, hashed, slot)
        if not entry:
            return 0
        own_text, own_length = entry_text(segment, entry)
        if own_length == length and same_bytes(own_text, text, length):
            return entry


@inlined
def prefetch_entries(segments: Array, text: int, length: int) -> None:
    """A look-up misses the cache three times in a row. Taking each step in all segments at once overlaps the misses."""
    hashed = hash_word(text, length)
    for segment in segments:
        prefetch(segment.slots + 4 * home_slot(hashed, segment.slot_count))
    for has_entry in range(2):
        for segment in segments:
            at = segment.entries + _next_likely(segment, hashed, home_slot(hashed, segment.slot_count))[0] * ENTRY_BYTES
            if has_entry:
                verify_range(segment, at, at + ENTRY_BYTES)
                prefetch(segment.postings + load_u32(at + 4 * STEM_LIST))
                prefetch(segment.terms + load_u32(at + 4 * TEXT_END) - 1)
            prefetch(at - ENTRY_BYTES)
            prefetch(at + ENTRY_BYTES - 1)


@inlined
def _next_likely(segment: Record, hashed: int, slot: int) -> tuple[int, int]:
    """From a slot on, the first entry with the hash's tag, or 0; and the slot after it."""
    tag = slot_tag(hashed, segment.entry_count)
    while True:
        verify_range(segment, segment.slots + 4 * slot, segment.slots + 4 * slot + 4)
        stored, slot = load_u32(segment.slots + 4 * slot), next_slot(slot, segment.slot_count)
        if not stored or stored ^ tag <= segment.entry_count:
            return stored and stored ^ tag, slot


@inlined
def entry_text(segment: Record, entry: int) -> tuple[int, int]:
    """Its address and length. This also verifies the entry."""
    at = segment.entries + entry * ENTRY_BYTES
    verify_range(segment, at - ENTRY_BYTES, at + ENTRY_BYTES)
    start, stop = segment.terms + load_u32(at - ENTRY_BYTES + 4 * TEXT_END), segment.terms + load_u32(at + 4 * TEXT_END)
    verify_range(segment, start, stop)
    return start, stop - start


@inlined
def pass_prefix(segment: Record, entry: int, prefix: int, length: int, past: int) -> int:
    """Gallop from `entry` to the first entry with the prefix or, if `past` is 1, to the first after those."""
    low, high, step = entry, entry, 1
    while high <= segment.entry_count and _compare(segment, high, prefix, length) < past:
        low, high, step = high + 1, min(high + step, segment.entry_count + 1), 2 * step
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if _compare(segment, middle, prefix, length) < past else (low, middle)
    return low


@inlined
def live_list(segment: Record, entry: int, column: int, cursor: Record) -> tuple[int, int]:
    """The address of a verified entry's list, and its number of live postings. The cursor is for scratch."""
    offset = load_u32(segment.entries + entry * ENTRY_BYTES + 4 * column) if entry else NO_LIST
    if offset == NO_LIST:
        return NO_LIST, 0
    live = _live_postings(segment, segment.postings + offset, 2 * entry + (column == FORM_LIST), cursor)
    return segment.postings + offset if live else NO_LIST, live


@inlined
def _compare(segment: Record, entry: int, prefix: int, length: int) -> int:
    """Negative if the entry sorts before all that have the prefix, 0 if it has it."""
    text, own_length = entry_text(segment, entry)
    for offset in range(min(length, own_length)):
        if load_u8(text + offset) != load_u8(prefix + offset):
            return load_u8(text + offset) - load_u8(prefix + offset)
    return min(own_length - length, 0)


@inlined
def _live_postings(segment: Record, at: int, count_slot: int, cursor: Record) -> int:
    """Leaves deleted passages out, so that scores equal a fresh build's. Counted once for each set of deletions."""
    live = list_length(segment, at)
    if not segment.deleted_runs:
        return live
    known = load_u32(segment.live_counts + 4 * count_slot)
    if known:
        return known - 1
    open_cursor(cursor, segment, at, True)
    for run in range(segment.deleted_runs):
        if seek(cursor, segment.base + load_u32(segment.deleted + 8 * run)) == END:
            break
        first = postings_before(cursor)
        seek(cursor, segment.base + load_u32(segment.deleted + 8 * run + 4))
        live -= postings_before(cursor) - first
    store_u32(segment.live_counts + 4 * count_slot, live + 1)  # threads that race here store the same number
    return live
