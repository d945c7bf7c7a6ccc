"""Carries a query's clauses into the kernels, and finds their lists in every field and segment."""

import struct
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hybrid.compiled.jit import Array, inlined, kernel
from hybrid.compiled.memory import address_of, load_f64, load_i64, load_u8, load_u16, load_u32
from hybrid.lexical.cursor import CURSOR, open_cursor
from hybrid.lexical.dictionary import find_entry, live_list
from hybrid.lexical.format import FORM_LIST, NO_LIST, STEM_LIST, read_vbyte
from hybrid.query.tree import ANY_FIELD, BODY, Term

# How a term stands to the one before it.
NEW_CLAUSE, ALTERNATIVE, TYPED_FORM = range(3)

TERM = np.dtype(
    [
        ("role", "i8"),
        ("is_stored", "i8"),
        ("df", "i8"),
        ("boost", "f8"),
        ("weight", "f8"),
        ("first_cursor", "i8"),  # in the current segment
        ("stop_cursor", "i8"),
        ("score", "i8"),  # for the passage scored last; 0 unless it is its clause's best
    ]
)

_HEADER = struct.Struct("<BBHIdq")  # role, fields, the label's bytes, df, boost, address of WorkedOut.addresses
_HEADER_BYTES = _HEADER.size
_EXACT = ord("=")
_BYTES = np.dtype(np.uint8)


class WorkedOut(NamedTuple):
    """The lists of a phrase or a prefix, which no segment stores."""

    addresses: Array
    """By field; NO_LIST where it has no postings."""
    buffers: list[Array]


class Member(NamedTuple):
    """One way to match a clause. A clause scores as its best member, and a passage as the sum of its clauses."""

    term: Term
    boost: float = 1.0
    df: int = 0
    """What its idf comes from; if 0, its own."""
    lists: WorkedOut | None = None
    source: str = ""
    """Why it is there, if it is not what was typed."""


Clause = Sequence[Member]


class Lists(NamedTuple):
    terms: Array
    addresses: Array
    """By segment, term and field; NO_LIST where there is no live posting."""
    counts: Array
    """Live postings, by term and field."""


def pack(clauses: Iterable[Clause], form_share: float = 0.0, default_fields: int = ANY_FIELD) -> Array:
    """A term for each member and, where it favours its typed form by a share, another for that."""
    parts: list[bytes] = []
    for clause in clauses:
        role = NEW_CLAUSE
        for term, boost, df, lists, _ in clause:
            text, share = b"" if lists else term.label.encode(), form_share and form_share * term.favours_form
            fields = default_fields if term.fields == ANY_FIELD else term.fields
            address = lists.addresses.ctypes.data if lists else 0
            parts += _HEADER.pack(role, fields, len(text), df, boost * (1 - share), address), text
            if share:
                text = f"={term.form}".encode()
                parts += _HEADER.pack(TYPED_FORM, fields, len(text), df, boost * share, 0), text
            role = ALTERNATIVE
    return np.frombuffer(b"".join(parts), _BYTES)


def term_count(clause: Clause, form_share: float) -> int:
    """How many terms `pack` makes of it."""
    return sum(1 + bool(form_share and member.term.favours_form) for member in clause)


@kernel
def look_up(segments: Array, packed: Array) -> Lists:
    """A term's df is the body's: a word of a novel's title is in all its passages, and no more common for that."""
    at, count = address_of(packed), 0
    while at < address_of(packed) + len(packed):
        at, count = at + _HEADER_BYTES + load_u16(at + 2), count + 1
    fields, segment_count = segments.shape
    addresses, counts = np.zeros((segment_count, count, fields), np.int64), np.zeros((count, fields), np.int64)
    lists, cursor, at = Lists(np.empty(count, TERM), addresses, counts), np.empty(1, CURSOR), address_of(packed)
    for number in range(count):
        text, length, worked_out = at + _HEADER_BYTES, load_u16(at + 2), load_i64(at + 16)
        is_form = length > 0 and load_u8(text) == _EXACT
        most = 0
        for field in range(fields):
            for place in range(segment_count if load_u8(at + 1) >> field & 1 else 0):
                if not worked_out:
                    segment = segments[field, place]
                    entry = find_entry(segment, text + is_form, length - is_form) if segment.entry_count else 0
                    found, live = live_list(segment, entry, FORM_LIST if is_form else STEM_LIST, cursor[0])
                    addresses[place, number, field], counts[number, field] = found, counts[number, field] + live
                elif load_i64(worked_out + 8 * field) != NO_LIST:
                    addresses[place, number, field] = load_i64(worked_out + 8 * field)
                    counts[number, field] = read_vbyte(addresses[place, number, field])[0]
            most = max(most, counts[number, field])
        term = lists.terms[number]
        term.role, term.is_stored, term.boost = load_u8(at), not worked_out, load_f64(at + 8)
        own_df = lists.terms[number - 1].df if term.role == TYPED_FORM else counts[number, BODY] or most
        term.df, term.weight, at = load_u32(at + 4) or own_df, 0.0, text + length
    return lists


@inlined
def open_lists(segments: Array, lists: Lists, segment: int, cursors: Array) -> int:
    """Open a cursor on each list that a segment has, and return how many there are."""
    count = 0
    for number in range(len(lists.terms)):
        term = lists.terms[number]
        term.first_cursor = count
        for field in range(len(segments)):
            at = lists.addresses[segment, number, field]
            if at != NO_LIST:
                open_cursor(cursors[count], segments[field, segment], at, term.is_stored)
                cursors[count].field, cursors[count].weight, count = field, term.weight, count + 1
        term.stop_cursor = count
    return count


@inlined
def list_count(lists: Lists) -> int:
    """The most that `open_lists` can open."""
    count = 0
    for number in range(len(lists.terms)):
        for live in lists.counts[number]:
            count += live > 0
    return count
