"""Inverts a stream of words into the lists of its stems and forms."""

from typing import NamedTuple

import numpy as np

from hybrid.compiled.branchless import one_if
from hybrid.compiled.jit import Array, inlined, kernel
from hybrid.compiled.memory import address_of, store_u8, unsigned
from hybrid.lexical.format import BLOCK, MAX_HEADER_BYTES, MAX_TAIL_POSTING_BYTES, NO_LIST, write_vbyte
from hybrid.lexical.postings_writer import Postings, write_list
from hybrid.lexical.vocabulary import EXTRA

# An occurrence is one number: its passage, its position there, and which of its stem's forms it is.
_PASSAGE_SHIFT, _POSITION_SHIFT, _MASK = 32, 16, 0xFFFF
_SORTED_AT_ONCE = 6_000_000  # occurrences; the stream is read again for the rest, which bounds the memory


class Stream(NamedTuple):
    words: Array
    """The passages' word numbers back to back. Those marked EXTRA share the position of the word before them."""
    word_counts: Array
    lengths: Array
    """By passage, as `word_counts` is, but without the extra words."""


class Lexicon(NamedTuple):
    """The forms of term t, as a stem, are the terms in `forms` from first_form[t] to first_form[t + 1]."""

    stem_of_word: Array
    form_of_word: Array
    """Counted from its stem's first form."""
    first_form: Array
    forms: Array


class Inverted(NamedTuple):
    postings: Array
    positions: Array
    stem_lists: Array
    form_lists: Array
    """Both by term, with NO_LIST where it is no stem, or no form."""
    sizes: Array
    """The bytes of `postings` and of `positions` that are in use, and the number of postings."""


class _Scratch(NamedTuple):
    postings: Postings
    stem_frequencies: Array  # by passage, of the stem that was written last
    values: Array


def invert(stream: Stream, lexicon: Lexicon) -> Inverted:
    words, terms = len(stream.words), len(lexicon.first_form) - 1
    # Worst cases. Pages that are never written take no memory.
    postings = np.zeros(1 + 2 * (words * MAX_TAIL_POSTING_BYTES + terms * MAX_HEADER_BYTES), np.uint8)
    lists = np.full((2, terms), NO_LIST, np.int64)
    inverted = Inverted(postings, np.empty(7 * words, np.uint8), lists[0], lists[1], np.array([1, 0, 0]))
    _invert(stream, lexicon, inverted)
    return inverted._replace(postings=postings[: inverted.sizes[0]], positions=inverted.positions[: inverted.sizes[1]])


@kernel
def _invert(stream: Stream, lexicon: Lexicon, inverted: Inverted) -> None:
    """A counting sort by stem."""
    terms, passages = len(inverted.stem_lists), len(stream.lengths)
    counts, starts = np.zeros(len(lexicon.stem_of_word), np.int32), np.zeros(terms + 1, np.int64)
    for word in stream.words:
        counts[unsigned(word & (EXTRA - 1))] += 1
    for word in range(1, len(counts)):
        starts[lexicon.stem_of_word[word] + 1] += counts[word]
    most = 0
    for term in range(terms):
        most, starts[term + 1] = max(most, starts[term + 1]), starts[term + 1] + starts[term]

    rows = np.empty((5, max(passages, BLOCK)), np.int64)
    scratch = _Scratch(Postings(rows[0], rows[1], rows[2]), rows[3], rows[4, :BLOCK])
    occurrences, by_form = np.empty(max(most, _SORTED_AT_ONCE) + 1, np.int64), np.empty(most, np.int64)
    next_free, form_ends = np.empty(terms + 1, np.int32), np.empty(_MASK + 2, np.int64)
    first = 0
    while first < terms:
        stop = first + 1
        while stop < terms and starts[stop + 1] - starts[first] < len(occurrences):
            stop += 1
        for term in range(first, stop):
            next_free[term - first] = starts[term] - starts[first]
        _scatter(stream, lexicon, first, next_free[: stop - first + 1], occurrences)
        for term in range(first, stop):
            own = occurrences[starts[term] - starts[first] : starts[term + 1] - starts[first]]
            if len(own):
                _write_stem(term, own, lexicon, stream.lengths, scratch, by_form, form_ends, inverted)
        first = stop


@inlined
def _scatter(stream: Stream, lexicon: Lexicon, first: int, next_free: Array, occurrences: Array) -> None:
    """Put the occurrences of the terms from `first` on in their places. All others go to the last place."""
    others, at = len(next_free) - 1, 0
    next_free[others] = len(occurrences) - 1
    for passage in range(len(stream.lengths)):
        position = -1
        for index in range(at, at + stream.word_counts[passage]):
            marked = stream.words[unsigned(index)]
            word, position = unsigned(marked & (EXTRA - 1)), position + (marked < EXTRA)
            term = min(unsigned(lexicon.stem_of_word[word] - first), unsigned(others))
            place = passage << _PASSAGE_SHIFT | max(position, 0) << _POSITION_SHIFT
            occurrences[unsigned(next_free[term])] = place | lexicon.form_of_word[word]
            next_free[term] += one_if(term < unsigned(others))
        at += stream.word_counts[passage]


@inlined
def _write_stem(
    term: int,
    occurrences: Array,
    lexicon: Lexicon,
    lengths: Array,
    scratch: _Scratch,
    by_form: Array,
    form_ends: Array,
    inverted: Inverted,
) -> None:
    """The stem's list, then those of its forms. A sole form shares the stem's."""
    first, forms = lexicon.first_form[term], lexicon.first_form[term + 1] - lexicon.first_form[term]
    if forms > 1:
        _sort_by_form(occurrences, form_ends[: forms + 1], by_form)
    start, stem_list = 0, NO_LIST
    for form in range(-1, forms if forms > 1 else 0):
        own = occurrences if form < 0 else by_form[start : form_ends[form]]
        written = _write(own, stem_list, lengths, scratch, inverted)
        inverted.form_lists[lexicon.forms[first + max(form, 0)]] = written
        start, stem_list = (0, written) if form < 0 else (form_ends[form], stem_list)
    inverted.stem_lists[term] = stem_list


@inlined
def _sort_by_form(occurrences: Array, ends: Array, by_form: Array) -> None:
    for form in range(len(ends)):
        ends[form] = 0
    for occurrence in occurrences:
        ends[(occurrence & _MASK) + 1] += 1
    for form in range(1, len(ends)):
        ends[form] += ends[form - 1]
    for occurrence in occurrences:
        by_form[unsigned(ends[occurrence & _MASK])] = occurrence
        ends[occurrence & _MASK] += 1


@inlined
def _write(occurrences: Array, stem_list: int, lengths: Array, scratch: _Scratch, inverted: Inverted) -> int:
    """Append one list and its positions, and return its offset. For a form, its stem's has just been written."""
    postings, sizes, offset = scratch.postings, inverted.sizes, inverted.sizes[0]
    positions = address_of(inverted.positions) + sizes[1]
    count = _fold(occurrences, postings)
    at, first = positions, 0
    for index in range(count):
        passage, stop = unsigned(postings.passages[index]), first + postings.frequencies[index]
        if stem_list == NO_LIST:
            scratch.stem_frequencies[passage] = stop - first
        if stem_list == NO_LIST or scratch.stem_frequencies[passage] != stop - first:
            store_u8(at, index % BLOCK)
            at, previous = at + (stem_list != NO_LIST), 0
            for each in range(first, stop):
                position = occurrences[unsigned(each)] >> _POSITION_SHIFT & _MASK
                at, previous = write_vbyte(at, position - previous), position
        postings.position_ends[index], first = at - positions, stop
    start, back = address_of(inverted.postings), offset - stem_list if stem_list != NO_LIST else 0
    sizes[0] = write_list(start + offset, postings, count, back, sizes[1], lengths, scratch.values) - start
    sizes[1], sizes[2] = sizes[1] + at - positions, sizes[2] + count
    return offset  # type: ignore[no-any-return]


@inlined
def _fold(occurrences: Array, postings: Postings) -> int:
    """Into postings, without a branch. Returns their number."""
    last, previous, frequency = -1, -1, 0
    for occurrence in occurrences:
        passage = occurrence >> _PASSAGE_SHIFT
        is_new = one_if(passage != previous)
        last, previous, frequency = last + is_new, passage, (frequency & (is_new - 1)) + 1
        postings.passages[unsigned(last)], postings.frequencies[unsigned(last)] = passage, frequency
    return last + 1
