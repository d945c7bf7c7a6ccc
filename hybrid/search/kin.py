"""Finds words that are not the typed Russian one, but likely mean it."""

import functools
from weakref import WeakKeyDictionary

from hybrid.lexical.expansions import Neighbour
from hybrid.lexical.index import LexicalIndex
from hybrid.query.spelling import is_known_word
from hybrid.query.transliteration import latin_spellings, sounds_alike
from hybrid.query.tree import ANY_FIELD, Word

_SHORTEST_ROOT, _ROOT_SHARE = 5, 0.7
_SHORTEST_NAME, _SHORTEST_WORD = 3, 5  # short everyday words resemble English ones by chance: файл and fail
_MAX_SPELLINGS, _REMEMBERED = 3, 2000

_known: WeakKeyDictionary[LexicalIndex, dict[str, list[Neighbour]]] = WeakKeyDictionary()  # typing repeats words


@functools.lru_cache(maxsize=1 << 12)
def root_of(word: Word) -> Word | None:
    """The prefix that it shares with its derivatives, which the stemmer keeps apart: испанский and испанцы."""
    root = word.form[: max(_SHORTEST_ROOT, int(_ROOT_SHARE * len(word.label)))]
    return Word(f"{root}*", root, word.fields) if len(root) >= _SHORTEST_ROOT <= len(word.label) + 1 else None


def in_latin(word: Word, lexical: LexicalIndex) -> list[Neighbour]:
    """The nearest first."""
    if len(_known.get(lexical, ())) > _REMEMBERED:
        _known[lexical] = {}
    known = _known.setdefault(lexical, {})
    if word.form not in known:
        near: list[Neighbour] = []
        shortest = _SHORTEST_WORD if is_known_word(word.form) else _SHORTEST_NAME
        for russian in {each for each in (word.label, word.form) if len(word.label) >= shortest}:
            for spelling in filter(str.isascii, latin_spellings(russian)):
                similar = lexical.expansions.similar_words(
                    spelling, ANY_FIELD, 1 if len(russian) < shortest + 2 else 2, spelling[:1]
                )
                near += (each for each in similar if each.form.isalpha() and sounds_alike(spelling, each.form))
        nearest: dict[str, Neighbour] = {}
        for each in sorted(near, key=lambda each: (each.edits, -each.df, each.form)):
            nearest.setdefault(each.form, each)
        known[word.form] = list(nearest.values())[:_MAX_SPELLINGS]
    return known[word.form]
