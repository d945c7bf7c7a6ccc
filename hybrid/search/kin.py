"""Finds words that are not the typed Russian one, but likely mean it."""

import functools
from weakref import WeakKeyDictionary

from hybrid.lexical.index import LexicalIndex, Neighbour
from hybrid.query.transliteration import latin_spellings, sounds_alike
from hybrid.query.tree import ANY_FIELD, Word

_SHORTEST_ROOT, _ROOT_SHARE = 5, 0.7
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
        for spelling in latin_spellings(word.label) | latin_spellings(word.form):
            if len(spelling) > 2 and spelling.isascii():
                similar = lexical.similar_words(spelling, ANY_FIELD, 1 if len(spelling) < 6 else 2, spelling[0])
                near += (each for each in similar if each.form.isalpha() and sounds_alike(spelling, each.form))
        nearest: dict[str, Neighbour] = {}
        for each in sorted(near, key=lambda each: (each.edits, -each.df, each.form)):
            nearest.setdefault(each.form, each)
        known[word.form] = list(nearest.values())[:_MAX_SPELLINGS]
    return known[word.form]
