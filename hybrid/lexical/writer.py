"""Builds the inverted index of one field of one segment in memory."""

from array import array
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from hybrid.compiled.hashing import PADDING
from hybrid.compiled.jit import Array, kernel
from hybrid.compiled.memory import unsigned
from hybrid.lexical.format import FORM_LIST, STEM_LIST, TEXT_END
from hybrid.lexical.inversion import Lexicon, Stream, invert
from hybrid.lexical.vocabulary import Vocabulary, hash_slots, sorted_distinct, with_room
from hybrid.store.snapshot import ranges
from hybrid.text.analyzer import fold, stem
from hybrid.text.tokenizer import IS_EXTRA, START, word_spans

_BATCH_BYTES = 1 << 18


class LexicalWriter:
    def __init__(self) -> None:
        self._vocabulary = Vocabulary()
        self._batch: list[bytes] = []
        self._batch_bytes = 0
        self._batch_breaks: list[tuple[int, int]] = []  # the text's place in the batch, and a byte offset in that
        self._words, self._breaks, self.words = np.empty(0, np.uint32), array("I"), 0
        self._word_counts, self._lengths, self._copies = array("H"), array("H"), array("I")  # by text

    @property
    def distinct_words(self) -> int:
        return self._vocabulary.count

    def add(self, text: str, breaks: Sequence[int] = (), passages: int = 1) -> None:
        """The text of the next passage, or of several that share it."""
        if not (text or breaks) and self._batch and not self._batch[-1]:
            self._copies[-1] += passages
            return
        if breaks:
            self._batch_breaks += ((len(self._batch), self._batch_bytes + len(text[:at].encode())) for at in breaks)
        self._batch.append(encoded := text.encode())
        self._copies.append(passages)
        self._batch_bytes += len(encoded) + 1
        if self._batch_bytes >= _BATCH_BYTES:
            self._tokenize_batch()

    def finish(self) -> dict[str, Array]:
        self._tokenize_batch()
        words, self._vocabulary = self._vocabulary.words(), Vocabulary()  # each step frees what the next needs not
        joined, lexicon = _analyze(words)
        del words
        stream = self._stream()
        inverted = invert(stream, lexicon)
        terms = len(inverted.stem_lists)
        text = np.append(joined[joined != 0], np.frombuffer(PADDING, np.uint8))
        entries = np.zeros((terms + 1, 3), np.uint32)
        entries[1:, TEXT_END] = np.flatnonzero(joined == 0) - np.arange(terms)
        entries[1:, STEM_LIST], entries[1:, FORM_LIST] = inverted.stem_lists, inverted.form_lists
        return {
            "lengths": stream.lengths if terms else stream.lengths[:0],
            "breaks": self._breaks_by_passage(),
            "terms": text,
            "entries": entries,
            "slots": hash_slots(text, entries[:, TEXT_END].astype(np.int64), terms * 3 // 2 + 1),
            "postings": inverted.postings,
            "positions": inverted.positions,
            "posting_count": inverted.sizes[2:],
        }

    def _tokenize_batch(self) -> None:
        text = b"\n".join(self._batch)
        spans = word_spans(text)
        counts = _count_words(spans, np.array([*accumulate(len(each) + 1 for each in self._batch)], np.int64))
        if self._batch_breaks:
            texts, offsets = np.array(self._batch_breaks).T
            words_before = spans[:, START][spans[:, IS_EXTRA] == 0].searchsorted(offsets)
            firsts = np.cumsum(counts[1], dtype=np.int64) - counts[1]
            breaks = np.column_stack([texts + len(self._lengths), words_before - firsts[texts]])
            self._breaks.frombytes(breaks.astype(np.uint32).tobytes())
        self._word_counts.frombytes(counts[0].tobytes())
        self._lengths.frombytes(counts[1].tobytes())
        self._words = with_room(self._words, self.words, len(spans))
        self._words[self.words : self.words + len(spans)] = self._vocabulary.number(text, spans)
        self.words += len(spans)
        self._batch, self._batch_bytes, self._batch_breaks = [], 0, []

    def _stream(self) -> Stream:
        words, counts, copies = self._words[: self.words], np.asarray(self._word_counts), np.asarray(self._copies)
        if np.any(copies != 1):
            sizes = counts.astype(np.int64)
            words = words[ranges(np.repeat(np.cumsum(sizes) - sizes, copies), np.repeat(sizes, copies))]
        return Stream(words, np.repeat(counts, copies), np.repeat(self._lengths, copies))

    def _breaks_by_passage(self) -> Array:
        texts, positions = np.asarray(self._breaks).reshape(-1, 2).T
        copies = np.asarray(self._copies, np.int64)
        passages = ranges((np.cumsum(copies) - copies)[texts], copies[texts])
        return np.column_stack([passages, np.repeat(positions, copies[texts])]).astype(np.uint32)


def _analyze(words: list[str]) -> tuple[Array, Lexicon]:
    """The sorted terms, each with a NUL after it, and what every word is among them."""
    forms = list(map(fold, words))
    terms, numbers = sorted_distinct([*forms, *map(stem, forms)])
    form_terms, stem_terms = numbers[: len(words)], numbers[len(words) :]
    pairs, pair_of_word = np.unique(stem_terms << 32 | form_terms, return_inverse=True)
    first_form = np.searchsorted(pairs >> 32, np.arange(len(terms) + 1))
    stem_of_word = np.append(0, stem_terms).astype(np.int32)
    form_of_word = np.append(0, pair_of_word - first_form[stem_terms]).astype(np.uint16)
    joined = np.frombuffer("\0".join([*terms, ""]).encode(), np.uint8)
    return joined, Lexicon(stem_of_word, form_of_word, first_form, pairs & 0xFFFFFFFF)


@kernel
def _count_words(spans: Array, text_ends: Array) -> Array:
    """By text: all its words, and those that are not extra. No word starts in an earlier text than the one before."""
    counts, at = np.zeros((2, len(text_ends)), np.uint16), 0
    for text in range(len(text_ends)):
        first, extra = at, 0
        while at < len(spans) and spans[unsigned(at), START] < text_ends[text]:
            at, extra = at + 1, extra + spans[unsigned(at), IS_EXTRA]
        counts[0, text], counts[1, text] = at - first, at - first - extra
    return counts
