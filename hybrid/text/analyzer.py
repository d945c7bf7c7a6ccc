"""From a word as written to its form (normalised, case folded) and its stem."""

import functools
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import Stemmer

from hybrid.compiled.jit import Array
from hybrid.text import irregular
from hybrid.text.stop_words import STOP_WORDS
from hybrid.text.tokenizer import INVISIBLE, IS_EXTRA, START, word_spans

# Indexes record this, and are rebuilt when it changes. Raise the number with any change to tokens, forms or stems.
ANALYZER_VERSION = f"5 snowball {Stemmer.version()}"

MAX_FORM_LENGTH = 64

# Accents and stress marks go. The marks that make й, ў and ї letters of their own stay.
_DROPPED = re.compile(f"(?<![иу])\u0306|(?<!і)\u0308|[\u0300-\u0305\u0307\u0309-\u036f{INVISIBLE}]")

_PLAIN_RUSSIAN = re.compile("[А-я]+")

# Such a text needs no tokenizer: its words are its runs of letters and digits.
_is_plain_text = re.compile(rf"(?:[0-9A-Za-zА-яЁё]{{0,{MAX_FORM_LENGTH}}}+(?:[ !\"$-&(-*,-/:-@\[-`]++|\Z))*+").fullmatch
_plain_words = re.compile("[0-9a-zа-я]+").findall

# Without its cache a stemmer holds no state between calls, so threads can share it.
_RUSSIAN, _ENGLISH = Stemmer.Stemmer("russian", 0), Stemmer.Stemmer("english", 0)
_IRREGULAR = irregular.VERBS | {form: _RUSSIAN.stemWord(noun) for form, noun in irregular.NOUNS.items()}


class Token(NamedTuple):
    start: int
    end: int
    form: str
    stem: str
    is_extra: bool
    """It takes no position of its own; see tokenizer.py."""


def fold(word: str) -> str:
    if not (word.isascii() or _PLAIN_RUSSIAN.fullmatch(word)):
        decomposed = unicodedata.normalize("NFD", unicodedata.normalize("NFKC", word).casefold())
        word = unicodedata.normalize("NFC", _DROPPED.sub("", decomposed)).replace("’", "'")
    return word.lower()[:MAX_FORM_LENGTH]


def stem(form: str) -> str:
    """Both stemmers cut endings, so the last letter's script chooses between them."""
    if (last := form[-1:]) < "a":
        return form
    stemmed: str = _IRREGULAR.get(form) or _RUSSIAN.stemWord(form) if "а" <= last <= "я" else _ENGLISH.stemWord(form)
    return stemmed


def is_russian(form: str) -> bool:
    return "а" <= form[-1:] <= "я"


def analyze(text: str, like: Iterable[str] | None = None) -> list[Token]:
    """The words of a text, with character offsets into it.

    Given forms or stems that they are to be `like`, it may leave out words that cannot have or begin with any.
    """
    encoded = text.encode(errors="replace")
    spans = word_spans(encoded)
    if like is not None:
        first_bytes = np.frombuffer(encoded, np.uint8)[spans[:, START]]
        spans = spans[_first_bytes(frozenset(each[0] for each in like))[first_bytes]]
    if len(encoded) != len(text):
        character_starts = np.flatnonzero(np.frombuffer(encoded, np.uint8) & 0xC0 != 0x80)
        spans[:, :IS_EXTRA] = np.searchsorted(character_starts, spans[:, :IS_EXTRA])
    return [Token(start, end, *_form_and_stem(text[start:end]), extra == 1) for start, end, extra in spans.tolist()]


def telling_words(text: str) -> list[Token]:
    """Those that can say what a text is about."""
    return [
        each for each in analyze(text) if len(each.form) > 2 and each.form.isalpha() and each.form not in STOP_WORDS
    ]


def forms_of(text: str) -> list[str]:
    """Of the words that are not extra."""
    if _is_plain_text(text):
        return _plain_words(text.lower().replace("ё", "е"))
    return [token.form for token in analyze(text) if not token.is_extra]


@functools.lru_cache(maxsize=64)
def _first_bytes(letters: frozenset[str]) -> Array:
    """An ASCII first letter survives folding and stemming. Any other may turn into anything."""
    allowed = np.arange(256) >= 0x80
    allowed[list("".join(letter + letter.upper() for letter in letters).encode())] = True
    return allowed


@functools.lru_cache(maxsize=1 << 16)
def _form_and_stem(word: str) -> tuple[str, str]:
    form = fold(word)
    return form, stem(form)
