"""Builds the inverted index of one field of one segment in memory."""

from array import array
from collections.abc import Sequence

import numpy as np

from hybrid.compiled.jit import Array
from hybrid.lexical.format import FORM_LIST, STEM_LIST, TEXT_END
from hybrid.lexical.postings_writer import EXTRA, NO_TERM, Stream, encode_lists
from hybrid.lexical.vocabulary import Vocabulary, hash_slots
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
        self._words, self._breaks = array("I"), array("I")
        self._word_counts, self._lengths, self._copies = array("H"), array("H"), array("I")  # by text

    @property
    def words(self) -> int:
        return len(self._words)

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
        self._batch.append(text.encode())
        self._copies.append(passages)
        self._batch_bytes += len(self._batch[-1]) + 1
        if self._batch_bytes >= _BATCH_BYTES:
            self._tokenize_batch()

    def finish(self) -> dict[str, Array]:
        self._tokenize_batch()
        terms, form_of_word, stem_of_word = self._analyze_vocabulary()
        stream = self._stream()
        stems = encode_lists(stream, stem_of_word, len(terms), (1, 0))

        # Only a form that shares its stem with another needs a list of its own.
        stem_of_form = np.full(len(terms), NO_TERM)
        stem_of_form[form_of_word[1:]] = stem_of_word[1:]
        is_form = stem_of_form != NO_TERM
        is_sole_form = is_form & (np.bincount(stem_of_form[is_form], minlength=len(terms))[stem_of_form] == 1)
        form_of_word[1:][is_sole_form[form_of_word[1:]]] = NO_TERM
        forms = encode_lists(stream, form_of_word, len(terms), (1 + len(stems.postings), len(stems.positions)))

        joined = np.frombuffer("\0".join([*terms, ""]).encode(), np.uint8)
        text = joined[joined != 0]
        entries = np.zeros((len(terms) + 1, 3), np.uint32)
        entries[1:, TEXT_END] = np.flatnonzero(joined == 0) - np.arange(len(terms))
        entries[1:, STEM_LIST] = stems.list_offsets
        entries[1:, FORM_LIST] = np.where(is_sole_form, stems.list_offsets[stem_of_form], forms.list_offsets)
        return {
            "lengths": stream.lengths,
            "breaks": self._breaks_by_passage(),
            "terms": text,
            "entries": entries,
            "slots": hash_slots(text, entries[:, TEXT_END].astype(np.int64), len(terms) * 3 // 2 + 1),
            "postings": np.concatenate([np.zeros(1, np.uint8), stems.postings, forms.postings]),
            "positions": np.concatenate([stems.positions, forms.positions]),
            "posting_count": np.array([stems.posting_count + forms.posting_count]),
        }

    def _tokenize_batch(self) -> None:
        text = b"\n".join(self._batch)
        spans = word_spans(text)
        is_extra = spans[:, IS_EXTRA] == 1
        text_starts = np.cumsum([0, *(len(each) + 1 for each in self._batch)])
        word_starts = spans[:, START][~is_extra]
        firsts = word_starts.searchsorted(text_starts)
        if self._batch_breaks:
            texts, offsets = np.array(self._batch_breaks).T
            breaks = np.column_stack([texts + len(self._lengths), word_starts.searchsorted(offsets) - firsts[texts]])
            self._breaks.frombytes(breaks.astype(np.uint32).tobytes())
        # An extra word may start before the words that it follows, but never in an earlier text.
        self._word_counts.frombytes(np.diff(spans[:, START].searchsorted(text_starts)).astype(np.uint16).tobytes())
        self._lengths.frombytes(np.diff(firsts).astype(np.uint16).tobytes())
        self._words.frombytes((self._vocabulary.number(text, spans) | is_extra * np.uint32(EXTRA)).tobytes())
        self._batch, self._batch_bytes, self._batch_breaks = [], 0, []

    def _stream(self) -> Stream:
        words, counts, copies = np.asarray(self._words), np.asarray(self._word_counts), np.asarray(self._copies)
        if np.any(copies != 1):
            sizes = counts.astype(np.int64)
            words = words[ranges(np.repeat(np.cumsum(sizes) - sizes, copies), np.repeat(sizes, copies))]
        return Stream(words, np.repeat(counts, copies), np.repeat(self._lengths, copies))

    def _breaks_by_passage(self) -> Array:
        texts, positions = np.asarray(self._breaks).reshape(-1, 2).T
        copies = np.asarray(self._copies, np.int64)
        passages = ranges((np.cumsum(copies) - copies)[texts], copies[texts])
        return np.column_stack([passages, np.repeat(positions, copies[texts])]).astype(np.uint32)

    def _analyze_vocabulary(self) -> tuple[list[str], Array, Array]:
        """The sorted terms, and for each word number the term that is its form and the term that is its stem."""
        forms = list(map(fold, self._vocabulary.words()))
        stems = list(map(stem, forms))
        terms = sorted({*forms, *stems})
        number_of = dict(zip(terms, range(len(terms)), strict=True)).__getitem__
        return terms, *(np.array([NO_TERM, *map(number_of, each)], np.int32) for each in (forms, stems))  # type: ignore[return-value]
