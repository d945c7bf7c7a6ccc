"""Finds written forms in the sorted dictionaries: those with a prefix, and those within a few edits of a word."""

import numpy as np

from hybrid.compiled.jit import Array, inlined, kernel
from hybrid.compiled.memory import address_of, load_character, load_u8
from hybrid.lexical.cursor import CURSOR, END, frequency, load_block, open_cursor, passage_at
from hybrid.lexical.dictionary import entry_text, live_list, pass_prefix
from hybrid.lexical.format import BLOCK, FORM_LIST
from hybrid.text.analyzer import MAX_FORM_LENGTH

TEXT, LENGTH, COUNT, EDITS = range(4)  # the row of a form that was found; TEXT is an address


@kernel
def prefix_postings(segments: Array, is_live: Array, prefix: Array) -> tuple[Array, Array, Array]:
    """In one field's segments: the live passages that hold a form with the prefix, the highest frequency of such a
    form in each, and a row for every form in every segment. With `is_live` empty, the rows alone."""
    text, length, cursors = address_of(prefix), len(prefix), np.empty(1, CURSOR)
    bounds, entries = np.empty((len(segments), 2), np.int64), 0
    for number in range(len(segments)):
        first = pass_prefix(segments[number], 1, text, length, 0)
        bounds[number, 0], bounds[number, 1] = first, pass_prefix(segments[number], first, text, length, 1)
        entries += bounds[number, 1] - first
    passages, frequencies = np.empty(len(is_live) + 1, np.int64), np.empty(len(is_live) + 1, np.int64)
    rows, found, count = np.zeros((entries, 4), np.int64), 0, 0
    for number in range(len(segments)):
        segment, cursor = segments[number], cursors[0]  # a record does not keep its array alive; the loop does
        has_postings = len(is_live) > 0 and bounds[number, 0] < bounds[number, 1]
        highest = np.zeros(segment.stop - segment.base if has_postings else 0, np.uint16)
        for entry in range(bounds[number, 0], bounds[number, 1]):
            rows[found, TEXT], rows[found, LENGTH] = entry_text(segment, entry)
            at, rows[found, COUNT] = live_list(segment, entry, FORM_LIST, cursor)
            is_held = rows[found, COUNT] > 0
            found += is_held
            if is_held and has_postings:
                open_cursor(cursor, segment, at, True)
                for block in range(cursor.full_blocks + 1):
                    load_block(cursor, block)
                    for index in range(BLOCK):
                        if passage_at(cursor, index) == END:
                            break
                        slot = passage_at(cursor, index) - segment.base
                        highest[slot] = max(highest[slot], frequency(cursor, index))
        for slot in range(len(highest)):
            passages[count], frequencies[count] = segment.base + slot, highest[slot]
            count += (highest[slot] > 0) & is_live[segment.base + slot]
    return passages[:count], frequencies[:count], rows[:found]


@kernel
def similar_forms(segments: Array, word: Array, prefix: Array, most_edits: int, room: int) -> Array:
    """A row for each form, in each segment, that has the prefix and is within `most_edits` of a word's code points.

    An edit adds, drops or changes a letter, or swaps two. Sorted neighbours share the rows of the distance table
    for their common prefix, and once a prefix is too far, all that have it are skipped.
    """
    table, letters = np.empty((MAX_FORM_LENGTH + 1, len(word) + 1), np.int64), np.empty(MAX_FORM_LENGTH, np.int64)
    for column in range(len(word) + 1):
        table[0, column] = column
    rows, cursor, found, known = np.empty((room, 4), np.int64), np.empty(1, CURSOR), 0, 0
    sought, letter, size = np.empty(4 * MAX_FORM_LENGTH + 4, np.uint8), 0, 0
    for segment in segments:
        entry = pass_prefix(segment, 1, address_of(prefix), len(prefix), 0)
        stop = pass_prefix(segment, entry, address_of(prefix), len(prefix), 1)
        while entry < stop and found < room:
            text, length = entry_text(segment, entry)
            read, depth, is_near = 0, 0, True
            while read < length and is_near:
                letter, size = load_character(text + read)
                if depth >= known or letters[depth] != letter:
                    letters[depth] = letter
                    is_near = _add_row(table, letters, depth, word) <= most_edits
                    known = depth + is_near
                read, depth = read + size, depth + 1
            if is_near and table[depth, len(word)] <= most_edits:
                rows[found, TEXT], rows[found, LENGTH], rows[found, EDITS] = text, length, table[depth, len(word)]
                rows[found, COUNT] = live_list(segment, entry, FORM_LIST, cursor[0])[1]
                found += rows[found, COUNT] > 0
            if is_near:
                entry += 1
                continue
            # No edit is left, so only one of the word's own letters can follow what came before this one.
            following, read = _next_own_letter(word, depth - 1, most_edits, letter), read - size
            for offset in range(read):
                sought[offset] = load_u8(text + offset)
            length = _write_letter(sought, read, following) if following else read
            entry = pass_prefix(segment, entry + 1, address_of(sought), length, 0 if following else 1)
    return rows[:found]


@inlined
def _next_own_letter(word: Array, depth: int, most_edits: int, after: int) -> int:
    """The lowest above `after` among the word's letters that can stand at this depth, or 0."""
    lowest = 0
    for letter in word[max(depth - most_edits - 1, 0) : depth + most_edits + 1]:
        lowest = letter if letter > after and (letter < lowest or not lowest) else lowest
    return lowest


@inlined
def _write_letter(text: Array, at: int, code: int) -> int:
    """In UTF-8. Returns the offset after it."""
    more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
    text[at] = (0xFF80 >> more if more else 0) | code >> 6 * more
    for following in range(1, more + 1):
        text[at + following] = 0x80 | code >> 6 * (more - following) & 0x3F
    return at + more + 1


@inlined
def _add_row(table: Array, letters: Array, depth: int, word: Array) -> int:
    """Fill the row for the letter at `depth`, and return its lowest distance."""
    row, letter = depth + 1, letters[depth]
    lowest = table[row, 0] = row
    for column in range(1, len(word) + 1):
        changed = table[depth, column - 1] + (word[column - 1] != letter)
        edits = min(changed, table[depth, column] + 1, table[row, column - 1] + 1)
        if depth and column > 1 and word[column - 2] == letter and word[column - 1] == letters[depth - 1]:
            edits = min(edits, table[depth - 1, column - 2] + 1)
        table[row, column], lowest = edits, min(lowest, edits)
    return lowest
