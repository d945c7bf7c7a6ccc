"""What a mistyped word may have been, as far as can be told without an index."""

import functools
from itertools import groupby
from typing import Any

from hybrid.text.analyzer import fold, is_russian, stem

_LATIN = """`qwertyuiop[]asdfghjkl;'zxcvbnm,.~{}:"<>"""
_RUSSIAN = "ёйцукенгшщзхъфывапролджэячсмитьбюёхъжэбю"
_TO_RUSSIAN = str.maketrans(_LATIN, _RUSSIAN)
_TO_LATIN = str.maketrans(_RUSSIAN[:33], _LATIN[:33])
_COMMON_DF = 10
_LIKELY_READING = 0.1


def in_other_layout(text: str) -> str:
    """What the same keys give with the keyboard switched between QWERTY and ЙЦУКЕН."""
    return text.lower().translate(_TO_RUSSIAN if text.isascii() else _TO_LATIN)


def allowed_edits(written: str) -> int:
    """Short words have too many neighbours, and numbers and abbreviations are what they are."""
    is_abbreviation = len(written) < 6 and written[1:] != written[1:].lower()
    if len(written) < 4 or not written.isalpha() or is_abbreviation:
        return 0
    return 1 if len(written) < 6 else 2


def is_likely_slip(typed: str, meant: str, edits: int, df: int) -> bool:
    """Names such as wget, boto and pytorch lie near common words too, but seldom in the ways that slips do."""
    is_mild = sorted(typed) == sorted(meant) or _consonants(typed) == _consonants(meant)
    if not meant.isalpha() or (len(typed) < 7 and df < _COMMON_DF and not is_known_word(meant)):
        return False
    if edits == 2:
        return is_mild or len(typed) > 7
    return is_mild or len(typed) > 4 or (typed[0] == meant[0] and len(typed) != len(meant))


def is_known_word(form: str) -> bool:
    """Whether a dictionary of its language has it. Such a word is no typo, though the index may lack it."""
    return bool(_russian().word_is_known(form) if is_russian(form) else form in _english())


def load_dictionaries() -> None:
    """Ahead of need, so that no keystroke waits for them."""
    _english()
    _russian()


@functools.lru_cache(maxsize=1 << 14)
def lemmas_of(russian_form: str) -> frozenset[str]:
    return frozenset(_russian().normal_forms(russian_form))


@functools.lru_cache(maxsize=1 << 14)
def stray_forms(russian_form: str) -> tuple[str, ...]:
    """The forms of this noun that the stemmer keeps apart from it: Иванова for Иванов, and кошек for кошка."""
    readings, own = _russian().parse(russian_form), stem(russian_form)
    # An unknown surname in -ов reads as a plural or an adjective, but its dative does not.
    for name in () if is_known_word(russian_form) else (russian_form, own):
        if name.endswith(("ов", "ев")):
            readings += (each for each in _russian().parse(f"{name}у") if fold(each.normal_form) == name)
    nouns = (each for each in readings if each.tag.POS == "NOUN" and each.score >= _LIKELY_READING)
    forms = {
        fold(each.word)
        for noun in nouns
        for each in noun.lexeme
        if "Patr" not in noun.tag or each.tag.gender == noun.tag.gender  # Ивановна is not Иванович
    }
    return tuple(sorted(each for each in forms if each[0] == own[0] and len(each) > 2 and stem(each) != own))


def _consonants(form: str) -> str:
    return "".join(letter for letter, _ in groupby(form) if letter not in "aeiouyаеиоуыэюяьъ")


# Each takes a tenth of a second to load, which most queries do without.
@functools.cache
def _russian() -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer()


@functools.cache
def _english() -> Any:
    import spellchecker

    return spellchecker.SpellChecker(language="en")
