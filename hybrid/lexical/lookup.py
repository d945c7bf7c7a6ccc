"""Carries a query's clauses into the kernels, and finds their lists in every field and segment."""

import struct
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hybrid.compiled.hashing import PADDING
from hybrid.compiled.jit import Array, inlined, kernel, outlined
from hybrid.compiled.memory import address_of, load_f64, load_i64, load_u8, load_u16, load_u32
from hybrid.lexical.cursor import CURSOR, open_cursor
from hybrid.lexical.dictionary import find_entry, live_list, prefetch_entries
from hybrid.lexical.format import FORM_LIST, NO_LIST, STEM_LIST, read_vbyte
from hybrid.query.tree import ANY_FIELD, BODY, FIELD_NAMES, Term

# How a term stands to the one before it.
NEW_CLAUSE, ALTERNATIVE, TYPED_FORM = range(3)

TERM = np.dtype(
    [
        ("role", "i8"),
        ("is_stored", "i8"),
        ("df", "i8"),
        ("boost", "f8"),
        ("weight", "f8"),
        ("clause", "i8"),
        ("body_postings", "i8"),  # 0 unless it is stored, and so has positions
        ("first_cursor", "i8"),  # in the current segment
        ("stop_cursor", "i8"),
        ("score", "i8"),  # for the passage scored last; 0 unless it is its clause's best
    ]
)

# What a caller that made no plan takes for granted about a term.
NO_GUESS, PRESENT, ABSENT = range(3)

# A packed term is this header, then its label or the addresses of its WorkedOut, and a NUL.
_HEADER = struct.Struct("<BBHId?")  # role, fields, guess, df, boost, whether it is worked out
_ADDRESSES = struct.Struct(f"<{len(FIELD_NAMES)}q")
_HEADER_BYTES, _ADDRESSES_BYTES, _PADDING_BYTES = _HEADER.size, _ADDRESSES.size, len(PADDING)
_EXACT = ord("=")


class WorkedOut(NamedTuple):
    """The lists of a phrase or a prefix, which no segment stores."""

    addresses: list[int]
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
    is_as_guessed: bool


def pack(clauses: Iterable[Clause], form_share: float = 0.0, default_fields: int = ANY_FIELD) -> bytes:
    """A term for each member and, where it favours its typed form by a share, another for that."""
    parts: list[bytes] = []
    for clause in clauses:
        role = NEW_CLAUSE
        for term, boost, df, lists, _ in clause:
            share = form_share and form_share * term.favours_form
            fields = default_fields if term.fields == ANY_FIELD else term.fields
            text = _ADDRESSES.pack(*lists.addresses) if lists else term.label.encode()
            parts.append(_HEADER.pack(role, fields, NO_GUESS, df, boost * (1 - share), bool(lists)) + text)
            if share:
                parts.append(
                    _HEADER.pack(TYPED_FORM, fields, NO_GUESS, df, boost * share, False) + f"={term.form}".encode()
                )
            role = ALTERNATIVE
    parts.append(PADDING)
    return b"\0".join(parts)


def packer(fields: int, guess: int) -> Callable[[Iterable[bytes]], bytes]:
    """Packs one or more labels as a clause each, without the objects that `pack` takes. PADDING must follow."""
    header = _HEADER.pack(NEW_CLAUSE, fields, guess, 0, 1.0, False)
    template, join = header.replace(b"%", b"%%") + b"%b\0", (b"\0" + header).join
    return lambda labels: template % join(labels)


def term_count(clause: Clause, form_share: float) -> int:
    """How many terms `pack` makes of it."""
    return sum(1 + bool(form_share and member.term.favours_form) for member in clause)


@kernel
def look_up(segments: Array, packed: bytes) -> Lists:
    """A term's df is the body's: a word of a novel's title is in all its passages, and no more common for that."""
    at = start = address_of(np.frombuffer(packed, np.uint8))
    count, is_as_guessed = 0, True
    while at < start + len(packed) - _PADDING_BYTES:
        at, count = at + _HEADER_BYTES + _label_length(at) + 1, count + 1
    fields, segment_count = segments.shape
    addresses, counts = np.zeros((segment_count, count, fields), np.int64), np.zeros((count, fields), np.int64)
    terms, cursor, at = np.empty(count, TERM), np.empty(1, CURSOR), start
    for number in range(count):
        text, length, worked_out = at + _HEADER_BYTES, _label_length(at), load_u8(at + 16)
        is_form = load_u8(text) == _EXACT
        most = 0
        if segment_count > 2 and not worked_out and load_u8(at + 1) >> BODY & 1:
            prefetch_entries(segments[BODY], text + is_form, length - is_form)
        for field in range(fields):
            for place in range(segment_count if load_u8(at + 1) >> field & 1 else 0):
                if not worked_out:
                    segment = segments[field, place]
                    entry = find_entry(segment, text + is_form, length - is_form) if segment.entry_count else 0
                    found, live = live_list(segment, entry, FORM_LIST if is_form else STEM_LIST, cursor[0])
                    addresses[place, number, field], counts[number, field] = found, counts[number, field] + live
                elif load_i64(text + 8 * field) != NO_LIST:
                    addresses[place, number, field] = load_i64(text + 8 * field)
                    counts[number, field] = read_vbyte(addresses[place, number, field])[0] >> 1
            most = max(most, counts[number, field])
        term, guess = terms[number], load_u16(at + 2)
        is_as_guessed &= guess == NO_GUESS or (guess == PRESENT) == (most > 0)
        term.role, term.is_stored, term.boost = load_u8(at), not worked_out, load_f64(at + 8)
        term.clause = terms[number - 1].clause + (term.role == NEW_CLAUSE) if number else 0
        term.body_postings = 0 if worked_out else counts[number, BODY]
        own_df = terms[number - 1].df if term.role == TYPED_FORM else counts[number, BODY] or most
        term.df, term.weight, at = load_u32(at + 4) or own_df, 0.0, text + length + 1
    return Lists(terms, addresses, counts, is_as_guessed)


@kernel
def term_frequencies(segments: Array, packed: bytes) -> Array:
    """Each term's df. Handing all of `look_up`'s result to Python would take longer than finding it."""
    terms = look_up(segments, packed).terms
    frequencies = np.empty(len(terms), np.int64)
    for number in range(len(terms)):
        frequencies[number] = terms[number].df
    return frequencies


@inlined
def _label_length(term: int) -> int:
    length = _ADDRESSES_BYTES * load_u8(term + 16)
    while load_u8(term + _HEADER_BYTES + length):
        length += 1
    return length


@outlined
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
                cursors[count].field, cursors[count].term, cursors[count].weight = field, number, term.weight
                count += 1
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
