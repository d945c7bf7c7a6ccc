"""Finds the words in UTF-8 text."""

import functools
import re
import unicodedata

import numpy as np

from hybrid.compiled.jit import Array, inlined, kernel

INVISIBLE = "\u00ad\u200c\u200d\u2060\ufeff"  # the soft hyphen and the joiners: they never break a word

_SEPARATOR, _LETTER, _MARK, _IDEOGRAPH = range(4)
_CLASSIFIED = 0x33000  # no letter lies above
_IDEOGRAPH_RANGES = ((0x3040, 0x3100), (0x3400, 0xA000), (0xF900, 0xFB00), (0x20000, _CLASSIFIED))
_BELOW_IDEOGRAPHS = re.compile(f"[0-{chr(_IDEOGRAPH_RANGES[0][0] - 1)}]+").fullmatch


def word_spans(text: bytes) -> Array:
    """A (start, end) row of byte offsets for each word: a run of letters and digits, or one ideograph."""
    return _find_words(np.frombuffer(text, np.uint8), _character_classes())


def is_one_word(text: str) -> bool:
    """A quick test, which says no to some words."""
    return text.isalnum() and (text.isascii() or _BELOW_IDEOGRAPHS(text) is not None)


@functools.cache
def _character_classes() -> Array:
    is_letter = np.strings.isalnum(np.arange(_CLASSIFIED, dtype=np.uint32).view("U1"))
    classes: Array = is_letter.astype(np.uint8) * np.uint8(_LETTER)
    for start, stop in _IDEOGRAPH_RANGES:
        classes[start:stop][is_letter[start:stop]] = _IDEOGRAPH
    others = np.flatnonzero(~is_letter[:0x3100]).tolist()
    classes[[code for code in others if unicodedata.category(chr(code)).startswith("M")]] = _MARK
    classes[[ord(character) for character in INVISIBLE]] = _MARK
    return classes


@inlined
def _decode(text: Array, at: int) -> tuple[int, int]:
    """The code point at an offset of valid UTF-8, and its size in bytes."""
    code = int(np.int64(text[at]))
    if code < 0x80:
        return code, 1
    size = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
    code &= 0x7F >> size
    for following in range(at + 1, at + size):
        code = code << 6 | text[following] & 0x3F
    return code, size


@kernel
def _find_words(text: Array, classes: Array) -> Array:
    spans = np.empty((len(text) // 2 + 1, 2), np.int32)
    count, at, inside = 0, 0, _SEPARATOR
    while at < len(text):
        code, size = _decode(text, at)
        kind = np.int64(classes[code]) if code < _CLASSIFIED else _SEPARATOR
        if kind != _MARK and (kind != inside or kind == _IDEOGRAPH):
            if inside != _SEPARATOR:
                spans[count, 1] = at
                count += 1
            if kind != _SEPARATOR:
                spans[count, 0] = at
            inside = kind  # type: ignore[assignment]
        at += size
    if inside != _SEPARATOR:
        spans[count, 1] = at
        count += 1
    return spans[:count]
