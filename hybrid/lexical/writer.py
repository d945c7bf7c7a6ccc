"""Builds the inverted index of one segment in memory."""

from array import array

import numpy as np

from hybrid.compiled.jit import Array
from hybrid.lexical.format import FORM_LIST, POSITIONS, STEM_LIST, TEXT_END
from hybrid.lexical.postings_writer import EXTRA, NO_TERM, Stream, encode_lists
from hybrid.lexical.vocabulary import Vocabulary, hash_slots
from hybrid.text.analyzer import fold, stem
from hybrid.text.tokenizer import IS_EXTRA, START, word_spans

_BATCH_BYTES = 1 << 18


class LexicalWriter:
    def __init__(self) -> None:
        self._vocabulary = Vocabulary()
        self._batch: list[bytes] = []
        self._batch_bytes = 0
        self._words, self._lengths = array("I"), array("H")
        self._word_counts = array("H")

    @property
    def words(self) -> int:
        return len(self._words)

    @property
    def distinct_words(self) -> int:
        return self._vocabulary.count

    def add(self, passage: str, extra: str = "") -> None:
        """The words of `extra` are found in the passage, but take no positions and add nothing to its length."""
        self._batch += passage.encode(), extra.encode()
        self._batch_bytes += len(self._batch[-2]) + 1
        if self._batch_bytes >= _BATCH_BYTES:
            self._tokenize_batch()

    def finish(self) -> dict[str, Array]:
        self._tokenize_batch()
        terms, form_of_word, stem_of_word = self._analyze_vocabulary()
        stream = Stream(np.asarray(self._words), np.asarray(self._word_counts), np.asarray(self._lengths))
        stems = encode_lists(stream, stem_of_word, len(terms), 1, positions=True)

        # Only a form that shares its stem with another needs a list of its own.
        stem_of_form = np.full(len(terms), NO_TERM)
        stem_of_form[form_of_word[1:]] = stem_of_word[1:]
        is_form = stem_of_form != NO_TERM
        is_sole_form = is_form & (np.bincount(stem_of_form[is_form], minlength=len(terms))[stem_of_form] == 1)
        form_of_word[1:][is_sole_form[form_of_word[1:]]] = NO_TERM
        forms = encode_lists(stream, form_of_word, len(terms), 1 + len(stems.postings), positions=False)

        joined = np.frombuffer("\0".join([*terms, ""]).encode(), np.uint8)
        text = joined[joined != 0]
        entries = np.zeros((len(terms) + 1, 4), np.uint32)
        entries[1:, TEXT_END] = np.flatnonzero(joined == 0) - np.arange(len(terms))
        entries[1:, STEM_LIST] = stems.list_offsets
        entries[1:, FORM_LIST] = np.where(is_sole_form, stems.list_offsets[stem_of_form], forms.list_offsets)
        entries[1:, POSITIONS] = stems.position_offsets
        return {
            "lengths": stream.lengths,
            "terms": text,
            "entries": entries,
            "slots": hash_slots(text, entries[:, TEXT_END].astype(np.int64), len(terms) * 3 // 2 + 1),
            "postings": np.concatenate([np.zeros(1, np.uint8), stems.postings, forms.postings]),
            "positions": stems.positions,
            "posting_count": np.array([stems.posting_count + forms.posting_count]),
        }

    def _tokenize_batch(self) -> None:
        text = b"\n".join(self._batch)
        spans = word_spans(text)
        piece_starts = np.cumsum([0, *(len(piece) + 1 for piece in self._batch)])
        # An extra word starts before the parts that it follows, but never in an earlier piece.
        firsts = spans[:, START].searchsorted(piece_starts)
        is_extra = np.repeat(np.arange(len(self._batch)) % 2 == 1, np.diff(firsts)) | (spans[:, IS_EXTRA] == 1)
        counts, extras = np.diff(firsts[::2]), np.diff(np.flatnonzero(is_extra).searchsorted(firsts[::2]))
        self._word_counts.frombytes(counts.astype(np.uint16).tobytes())
        self._lengths.frombytes((counts - extras).astype(np.uint16).tobytes())
        self._words.frombytes((self._vocabulary.number(text, spans) | is_extra * np.uint32(EXTRA)).tobytes())
        self._batch, self._batch_bytes = [], 0

    def _analyze_vocabulary(self) -> tuple[list[str], Array, Array]:
        """The sorted terms, and for each word number the term that is its form and the term that is its stem."""
        forms = list(map(fold, self._vocabulary.words()))
        stems = list(map(stem, forms))
        terms = sorted({*forms, *stems})
        number_of = dict(zip(terms, range(len(terms)), strict=True)).__getitem__
        return terms, *(np.array([NO_TERM, *map(number_of, each)], np.int32) for each in (forms, stems))  # type: ignore[return-value]
