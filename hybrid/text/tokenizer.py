"""Finds the words in UTF-8 text.

A word is a run of letters and digits, or one ideograph; C++, C# and don't stay whole. An *extra* word shares the
position of the word before it and adds nothing to the text's length. Those are the parts of a camelCase name, the
whole of a dotted number (1.0.21) or of a pair of ideographs, and emoji.
"""

import functools
import itertools
import re
import string
import unicodedata

import numpy as np

from hybrid.compiled.jit import Array, inlined, kernel
from hybrid.compiled.memory import address_of, load_character, unsigned

INVISIBLE = "\u00ad\u200c\u200d\u2060\ufeff"  # the soft hyphen and the joiners: they never break a word

START, END, IS_EXTRA = range(3)

_SEPARATOR, _MARK, _EMOJI, _IDEOGRAPH, _DIGIT, _SMALL, _CAPITAL = range(7)  # letters without case count as small
_CLASSIFIED = 0x33000  # no letter lies above
_IDEOGRAPH_RANGES = ((0x3040, 0x3100), (0x3400, 0xA000), (0xF900, 0xFB00), (0x20000, _CLASSIFIED))
_EMOJI_RANGES = (
    (0x231A, 0x231C),
    (0x23E9, 0x23FB),
    (0x2600, 0x2768),
    (0x2B50, 0x2B56),
    (0x1F300, 0x1F3FB),
    (0x1F400, 0x1FB00),
)
_DOT, _PLUS, _HASH, _APOSTROPHE, _ZERO, _X = map(ord, ".+#'0x")
_CURLY_APOSTROPHE = tuple("’".encode())

# The first pass knows bytes by these classes, and looks at the last three.
_BYTE_SETS = ("", ".+#'", string.digits, string.ascii_lowercase, string.ascii_uppercase)
_PLAIN, _JOINER, _DIGIT_BYTE, _SMALL_BYTE, _CAPITAL_BYTE, _WIDE = range(6)
_BYTE_BITS, _EDGE_SHIFT = 3, 32
_DOUBTS = (1 << _EDGE_SHIFT) - 1
_BYTE_CLASSES = np.array(
    [max(kind * (chr(byte) in own) for kind, own in enumerate(_BYTE_SETS)) for byte in range(128)] + [_WIDE] * 128,
    np.uint8,
)


def _step(earlier: int, before: int, own: int) -> int:
    """Two if a word here may have parts or go on, plus one if a run starts or ends."""
    has_parts = (before, own) == (_SMALL_BYTE, _CAPITAL_BYTE) or (
        earlier > _JOINER and (before, own) == (_CAPITAL_BYTE, _SMALL_BYTE)
    )
    is_doubtful = has_parts or before == _WIDE or (before > _JOINER and own == _JOINER)
    return 2 * is_doubtful + ((before > _JOINER) != (own > _JOINER))


_STEPS = np.array([_step(*classes) for classes in itertools.product(range(1 << _BYTE_BITS), repeat=3)], np.uint8)

is_one_word = re.compile("[A-ZА-ЯЁ]?[a-zа-яё0-9]+").fullmatch
"""A quick test, which says no to some words."""


def word_spans(text: bytes) -> Array:
    """A row of START, END and IS_EXTRA for each word, in byte offsets."""
    return _find_words(np.frombuffer(text, np.uint8), _character_classes())


@functools.cache
def _character_classes() -> Array:
    characters = np.arange(_CLASSIFIED, dtype=np.uint32).view("U1")
    is_letter = np.strings.isalnum(characters)
    classes: Array = is_letter.astype(np.uint8) * np.uint8(_SMALL)
    classes[is_letter & np.strings.isupper(characters)] = _CAPITAL
    classes[ord("0") : ord("9") + 1] = _DIGIT
    for start, stop in _IDEOGRAPH_RANGES:
        classes[start:stop][is_letter[start:stop]] = _IDEOGRAPH
    for start, stop in _EMOJI_RANGES:
        classes[start:stop] = _EMOJI
    others = np.flatnonzero(~is_letter[:0x3100]).tolist()
    classes[[code for code in others if unicodedata.category(chr(code)).startswith("M")]] = _MARK
    classes[[ord(character) for character in INVISIBLE]] = _MARK
    return classes


@kernel
def _find_words(text: Array, classes: Array) -> Array:
    spans = np.empty((len(text) + 1, 3), np.int32)
    count = at = 0
    last_ideograph = last_ideograph_end = -1
    number_start = -1  # of the dotted number that is being read
    edges = np.empty(len(text) + 2, np.int64)
    edge, edge_count = 0, _find_runs(text, edges)
    while edge < edge_count:
        opening, closing = edges[unsigned(edge)], edges[unsigned(edge + 1)]
        if at <= opening >> _EDGE_SHIFT and number_start < 0 and not (closing ^ opening) & _DOUBTS:
            count, edge = _add(spans, count, opening >> _EDGE_SHIFT, closing >> _EDGE_SHIFT, False), edge + 2
            continue
        if at >= closing >> _EDGE_SHIFT:
            edge += 2
            continue
        at = max(at, opening >> _EDGE_SHIFT)
        kind, after = _character(text, classes, at)
        if kind <= _EMOJI:
            count, at = _add(spans, count, at, after, True) if kind == _EMOJI else count, after
            continue
        start = part = at
        word, count = count, count + 1  # its parts are found before its end
        while kind != _IDEOGRAPH:
            following, end = _character(text, classes, after)
            if following < _DIGIT and following != _MARK:
                break
            is_hexadecimal = text[part] == _ZERO and part + 1 < after and text[part + 1] == _X
            if following == _CAPITAL and not is_hexadecimal and _starts_part(text, classes, kind, end):
                count, part = _add(spans, count, part, after, True), after
            kind, after = kind if following == _MARK else following, end
        if after == start + 1 and kind != _DIGIT:
            after += _language_sign(text, classes, after)
        if kind >= _SMALL:
            after = _after_contraction(text, classes, after)
        _add(spans, word, start, after, False)
        if kind == _IDEOGRAPH:
            count = _add(spans, count, last_ideograph, after, True) if last_ideograph_end == start else count
            last_ideograph, last_ideograph_end = start, after
        if part != start:
            count = _add(spans, count, part, after, True)

        digits = after
        while digits > start and _character(text, classes, digits - 1)[0] == _DIGIT:
            digits -= 1
        if number_start >= 0 and digits != start:  # 1.2b
            number_start = -1
        if digits < after < len(text) and text[after] == _DOT and _character(text, classes, after + 1)[0] == _DIGIT:
            number_start = digits if number_start < 0 else number_start
        elif number_start >= 0:
            count, number_start = _add(spans, count, number_start, after, True), -1
        at = after
    return spans[:count]


@inlined
def _find_runs(text: Array, edges: Array) -> int:
    """Where each run of letters, digits and other scripts starts and ends, with the number of doubts up to there.

    A run without a doubt is one word. This pass has no branches, so such words cost no mispredicted ones.
    """
    count = doubts = recent = 0
    for at in range(len(text) + 1):
        recent = (recent << _BYTE_BITS | _BYTE_CLASSES[text[at] if at < len(text) else 0]) & len(_STEPS) - 1
        step = _STEPS[unsigned(recent)]
        doubts += step >> 1
        edges[unsigned(count)] = at << _EDGE_SHIFT | doubts
        count += step & 1
    return count


@inlined
def _character(text: Array, classes: Array, at: int) -> tuple[int, int]:
    """The class of the character at an offset, and the offset after it. The end of the text is a separator."""
    if at >= len(text):
        return _SEPARATOR, at
    code, size = load_character(address_of(text) + at)
    return int(np.int64(classes[code])) if code < _CLASSIFIED else _SEPARATOR, at + size


@inlined
def _starts_part(text: Array, classes: Array, before: int, after: int) -> bool:
    """Whether a capital does: in applySecrets, HTTPServer and utf8Decode, but not in URLs."""
    second, after = _character(text, classes, after)
    if before == _SMALL:
        return second != _DIGIT
    return second == _SMALL and _character(text, classes, after)[0] == _SMALL


@inlined
def _language_sign(text: Array, classes: Array, at: int) -> int:
    """The length of a ++ or # after a lone letter."""
    if at + 1 < len(text) and text[at] == _PLUS and text[at + 1] == _PLUS:
        return 2
    return 1 if at < len(text) and text[at] == _HASH and _character(text, classes, at + 1)[0] == _SEPARATOR else 0


@inlined
def _after_contraction(text: Array, classes: Array, at: int) -> int:
    """Past an apostrophe and one or two Latin letters that end the word, as in don't and we'll; else `at` itself."""
    if at < len(text) and text[at] == _APOSTROPHE:
        start = at + 1
    elif at + 2 < len(text) and (text[at], text[at + 1], text[at + 2]) == _CURLY_APOSTROPHE:
        start = at + 3
    else:
        return at
    end = start
    while end < min(start + 2, len(text)) and text[end] < 0x80 and classes[text[end]] >= _SMALL:
        end += 1
    return end if end > start and _character(text, classes, end)[0] == _SEPARATOR else at


@inlined
def _add(spans: Array, count: int, start: int, end: int, is_extra: bool) -> int:
    row = unsigned(count)
    spans[row, START], spans[row, END], spans[row, IS_EXTRA] = start, end, is_extra
    return count + 1
