"""Ranks plain words, +required +words or one "phrase" at once, where making its plan would take longer than the search.

It declines whatever a plan could expand. tests/search/test_shortcut.py holds it to the plan's answer.
"""

import functools
import re

from hybrid.lexical.fields import keys_of_forms
from hybrid.lexical.index import LexicalIndex
from hybrid.lexical.lookup import Member
from hybrid.query.tree import Phrase
from hybrid.search.plan import synonyms_of
from hybrid.search.reader import View
from hybrid.settings import Settings
from hybrid.store.top_k import NOTHING, Ranking
from hybrid.text.analyzer import stem
from hybrid.text.stop_words import STOP_WORDS

_WORD = "[A-ZА-ЯЁ]?[a-zа-яё0-9]{1,60}+"
_SHAPE = re.compile(
    rf"(?P<any>(?:{_WORD}(?: |[?]?\Z)){{1,100}}+)"
    rf"|(?P<all>(?:[+]{_WORD}(?: |\Z)){{1,32}}+)"
    rf'|(?P<phrase>"{_WORD}(?: {_WORD}){{1,32}}+")'
).fullmatch


def rank_plain_words(view: View, text: str, settings: Settings, k: int) -> Ranking | None:
    """The best passages by words, or None if the query needs a plan."""
    if not (shape := _SHAPE(text)) or settings.extra_synonyms:
        return None
    if settings.synonyms != "" and synonyms_of(settings).rules:
        return None
    lexical, kind, is_full, text = view.lexical, shape.lastgroup, settings.scorer == "bm25f", text.lower()
    needs_all = kind == "all" or settings.all_words
    if (needs_all or kind == "phrase") and not lexical.is_flat:
        return None
    if not text.isascii():
        if (is_full or settings.typos) and kind != "phrase":  # a Russian word's form and kin count too
            return None
        text = text.replace("ё", "е")
    if kind == "phrase":
        return _rank_phrase(lexical, text[1:-1], settings, k)
    forms = words = text.rstrip("?").split() if kind == "any" else text[1:].rstrip().split(" +")
    if kind == "any" and not STOP_WORDS.isdisjoint(forms):
        words = [form for form in forms if form not in STOP_WORDS] or forms
    keys = keys_of_forms(forms) if is_full and not lexical.is_flat else ()
    return lexical.top_of_words(dict.fromkeys(map(encoded_stem, words)), keys, settings, k, needs_all)


def _rank_phrase(lexical: LexicalIndex, text: str, settings: Settings, k: int) -> Ranking:
    phrase = Phrase(tuple(f"={text}".replace(" ", " =").split()), text)
    lists = lexical.expansions.phrase(phrase.labels, phrase.fields)
    if not any(lists.addresses):
        return NOTHING
    return lexical.top([[Member(phrase, lists=lists)]], settings, k, by_document=False)


@functools.lru_cache(maxsize=1 << 14)
def encoded_stem(form: str) -> bytes:
    return stem(form).encode()
