"""Reaches the positions of the posting that a cursor is on."""

from hybrid.compiled.jit import Record, inlined
from hybrid.compiled.memory import load_i64, load_u8, load_u32
from hybrid.lexical.cursor import current, frequency, list_length, open_cursor, seek, skip_entry
from hybrid.lexical.format import NO_LIST, SKIP_POSITIONS_END
from hybrid.store.paged_file import verify_range

_LOW_BITS = 0x0101010101010101


@inlined
def reach_positions(cursor: Record, stem_cursor: Record, segment: Record) -> int:
    """Their address. The second cursor belongs to the first, which opens it if it needs its stem's positions."""
    if cursor.stem_list != NO_LIST:
        _enter_block(cursor, segment)
        at: int = cursor.position_at
        while at < cursor.position_stop and load_u8(at) < cursor.index:
            at = _pass_numbers(at + 1, frequency(cursor, load_u8(at)))
        cursor.position_at = at
        if at < cursor.position_stop and load_u8(at) == cursor.index:
            return at + 1
        if not cursor.has_stem_cursor:
            list_length(segment, cursor.stem_list)
            open_cursor(stem_cursor, segment, cursor.stem_list, True)
            cursor.has_stem_cursor = True
        seek(stem_cursor, current(cursor))
        cursor = stem_cursor
    _enter_block(cursor, segment)
    skipped = 0
    for index in range(cursor.position_index, cursor.index):
        skipped += frequency(cursor, index)
    at = _pass_numbers(cursor.position_at, skipped)
    cursor.position_index, cursor.position_at = cursor.index, at
    return at


@inlined
def _enter_block(cursor: Record, segment: Record) -> None:
    block = cursor.block
    if cursor.position_block != block:
        start = load_u32(skip_entry(cursor, block - 1) + SKIP_POSITIONS_END) if block else 0
        is_tail = block == cursor.full_blocks
        stop = cursor.positions_bytes if is_tail else load_u32(skip_entry(cursor, block) + SKIP_POSITIONS_END)
        cursor.position_at, cursor.position_stop = cursor.positions + start, cursor.positions + stop
        verify_range(segment, cursor.position_at, cursor.position_stop)
        cursor.position_block, cursor.position_index = block, 0


@inlined
def _pass_numbers(at: int, count: int) -> int:
    while count >= 8:  # count the bytes that end a number, eight at a time
        count, at = count - ((~load_i64(at) >> 7 & _LOW_BITS) * _LOW_BITS >> 56), at + 8
    while count:
        count, at = count - (load_u8(at) < 0x80), at + 1
    return at
