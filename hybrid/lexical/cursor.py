"""A cursor over one list. It only moves forward, and speaks in the snapshot's passage ids."""

import numpy as np

from hybrid.compiled.jit import Array, Record, inlined, outlined
from hybrid.compiled.lanes import LANES, MOST_BITS, sum_gaps
from hybrid.compiled.memory import address_of, load_u8, load_u32, prefetch, unsigned
from hybrid.lexical.format import (
    BLOCK,
    MAX_HEADER_BYTES,
    MAX_TAIL_POSTING_BYTES,
    NO_LIST,
    SKIP_BYTES,
    SKIP_END,
    SKIP_FREQUENCY_BITS,
    SKIP_GAP_BITS,
    SKIP_LAST,
    packed_bytes,
    read_vbyte,
    unpack,
)
from hybrid.store.paged_file import verify_range

END = 2**31 - 1
PROBES_IN_BLOCK = BLOCK.bit_length() - 1

# The tail counts as one more block, padded with END, so a seek always lands somewhere.
CURSOR = np.dtype(
    [
        ("passages", "i4", BLOCK),  # the loaded block
        ("tail_frequencies", "u2", BLOCK + 4),  # less one; `unpack` reads them as 16-bit values
        ("df", "i8"),
        ("base", "i8"),  # the segment's first passage
        ("list_bound", "i8"),  # address
        ("skips", "i8"),  # address
        ("full_blocks", "i8"),
        ("block", "i8"),
        ("index", "i8"),  # within the loaded block
        ("frequencies", "i8"),  # address
        ("frequency_bits", "i8"),
        ("scanned", "i8"),
        ("probes", "i8"),
        ("positions", "i8"),  # address of the list's positions
        ("positions_bytes", "i8"),
        ("position_block", "i8"),  # the posting whose positions were reached last
        ("position_index", "i8"),
        ("position_at", "i8"),  # address
        ("position_stop", "i8"),  # address
        ("stem_list", "i8"),  # address; NO_LIST unless this is a form's own list
        ("has_stem_cursor", "i8"),
        # The scorer's own state.
        ("field", "i8"),
        ("term", "i8"),
        ("weight", "f8"),
        ("ceiling", "i8"),  # the highest score in the list
        ("priority", "f8"),  # the lowest are the first to become optional
        ("is_needed_for_bonus", "i8"),
        ("essential_windows", "i8"),
    ]
)


@inlined
def list_length(segment: Record, at: int) -> int:
    verify_range(segment, at, at + MAX_HEADER_BYTES)
    return read_vbyte(at)[0] >> 1


@outlined
def open_cursor(cursor: Record, segment: Record, at: int, is_stored: bool) -> None:
    """Place the cursor before the first posting of a list whose header `list_length` has verified.

    A list that is not stored was worked out for the query, and spans all segments.
    """
    doubled, cursor.list_bound = read_vbyte(at)
    to_stem, after = read_vbyte(cursor.list_bound + 2) if doubled & 1 else (0, cursor.list_bound + 2)
    cursor.df, cursor.stem_list, cursor.has_stem_cursor = doubled >> 1, at - to_stem if to_stem else NO_LIST, False
    cursor.positions_bytes, after = read_vbyte(after)
    positions, cursor.skips = read_vbyte(after) if cursor.positions_bytes else (0, after)
    cursor.positions, cursor.full_blocks = segment.positions + positions, cursor.df // BLOCK
    cursor.base = segment.base if is_stored else 0
    if is_stored:
        verify_range(segment, cursor.skips, skip_entry(cursor, cursor.full_blocks))
        tail = _block_start(cursor, cursor.full_blocks)
        verify_range(segment, cursor.skips, tail + cursor.df % BLOCK * MAX_TAIL_POSTING_BYTES)
    cursor.block, cursor.position_block, cursor.scanned, cursor.probes = -1, -1, 0, 0
    cursor.index, cursor.passages[BLOCK - 1] = BLOCK - 1, -1


@inlined
def passage_at(cursor: Record, index: int) -> int:
    return cursor.passages[unsigned(index)]  # type: ignore[no-any-return]


@inlined
def current(cursor: Record) -> int:
    return passage_at(cursor, cursor.index)


@inlined
def frequency(cursor: Record, index: int) -> int:
    """Frequencies are never decoded in bulk: most postings that a seek passes are not scored."""
    return unpack(cursor.frequencies, cursor.frequency_bits, index) + 1


@inlined
def seek(cursor: Record, target: int) -> int:
    """Move to the first posting at or after `target`, and return its passage."""
    if current(cursor) < target:
        cursor.probes += 1
        if cursor.index < BLOCK - 1 and passage_at(cursor, cursor.index + 1) >= target:
            cursor.index += 1
        else:
            reach_block(cursor, target)
            cursor.index = place_in_block(cursor, target)
    return current(cursor)


@inlined
def reach_block(cursor: Record, target: int) -> None:
    """Load the block in which `target` would be."""
    if cursor.passages[BLOCK - 1] < target:
        load_block(cursor, gallop(cursor, cursor.block + 1, target))


@inlined
def place_in_block(cursor: Record, target: int) -> int:
    cursor.probes += PROBES_IN_BLOCK
    return index_in_block(cursor, target)


@inlined
def index_in_block(cursor: Record, target: int) -> int:
    """Of the loaded block's first posting at or after `target`, by a binary search without branches."""
    index = 0
    for level in range(PROBES_IN_BLOCK - 1, -1, -1):
        index += (passage_at(cursor, index + (1 << level) - 1) < target) << level
    return index


@inlined
def gallop(cursor: Record, block: int, target: int) -> int:
    """The first block, from `block` on, that ends at or after `target`: doubling steps, then bisection."""
    low, high, step = block, block, 1
    while last_passage(cursor, high) < target:
        low, high, step = high + 1, min(high + step, cursor.full_blocks), 2 * step
        cursor.probes += 1
    cursor.probes += 1
    while low < high:
        middle = (low + high) >> 1
        if last_passage(cursor, middle) < target:
            low = middle + 1
        else:
            high = middle
        cursor.probes += 1
    return low


@inlined
def skip_entry(cursor: Record, block: int) -> int:
    return cursor.skips + block * SKIP_BYTES  # type: ignore[no-any-return]


@inlined
def last_passage(cursor: Record, block: int) -> int:
    return cursor.base + load_u32(skip_entry(cursor, block) + SKIP_LAST) if block < cursor.full_blocks else END


@outlined
def load_block(cursor: Record, block: int) -> None:
    at = _block_start(cursor, block)
    passage = last_passage(cursor, block - 1) if block else cursor.base - 1
    cursor.block, cursor.index = block, 0
    if block == cursor.full_blocks:
        _load_tail(cursor, at, passage)
        return
    bits = load_u8(skip_entry(cursor, block) + SKIP_GAP_BITS)
    if bits <= MOST_BITS:
        for group in range(BLOCK // LANES):
            passage = sum_gaps(at + group * bits, bits, address_of(cursor.passages) + 4 * LANES * group, passage)
    else:
        for index in range(BLOCK):
            passage += unpack(at, bits, index) + 1
            cursor.passages[index] = passage
    cursor.frequencies = at + packed_bytes(bits)
    cursor.frequency_bits = load_u8(skip_entry(cursor, block) + SKIP_FREQUENCY_BITS)
    cursor.scanned += BLOCK
    prefetch(cursor.frequencies)
    prefetch(cursor.frequencies + packed_bytes(cursor.frequency_bits) + 32)


@inlined
def postings_before(cursor: Record) -> int:
    return cursor.block * BLOCK + cursor.index  # type: ignore[no-any-return]


@inlined
def add_work(work: Array, cursors: Array) -> None:
    """Add the cursors' postings scanned, probes made and postings passed to three counts."""
    for cursor in cursors:
        work[0], work[1] = work[0] + cursor.scanned, work[1] + cursor.probes
        work[2] += min(postings_before(cursor) + 1, cursor.df)


@inlined
def first_at_least(values: Array, start: int, target: int) -> int:
    """The same galloping over a sorted array; its length if every value from `start` on is lower."""
    low, high, step = start, start, 1
    while high < len(values) and values[high] < target:
        low, high, step = high + 1, min(high + step, len(values)), 2 * step
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if values[middle] < target else (low, middle)
    return low


@inlined
def _load_tail(cursor: Record, at: int, passage: int) -> None:
    for index in range(BLOCK):
        cursor.passages[index] = END
    for index in range(cursor.df % BLOCK):
        code, at = read_vbyte(at)
        passage += (code >> 1) + 1
        repeats = -1
        if code & 1:
            repeats, at = read_vbyte(at)
        cursor.passages[index], cursor.tail_frequencies[index] = passage, repeats + 1
    cursor.frequencies, cursor.frequency_bits = address_of(cursor.tail_frequencies), 16
    cursor.scanned += cursor.df % BLOCK


@inlined
def _block_start(cursor: Record, block: int) -> int:
    return skip_entry(cursor, cursor.full_blocks) + (load_u32(skip_entry(cursor, block - 1) + SKIP_END) if block else 0)
