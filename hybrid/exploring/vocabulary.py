"""The collection's words, by stem."""

from hybrid.lexical.index import LexicalIndex
from hybrid.lexical.lookup import Member
from hybrid.query.tree import Word
from hybrid.sights import VocabularyWord
from hybrid.text.analyzer import fold, stem
from hybrid.text.stop_words import STOP_WORDS

_FORMS_PER_WORD = 8  # that are looked at, for each word that is listed


def words_starting(lexical: LexicalIndex, typed: str, count: int) -> list[VocabularyWord]:
    """The commonest first. Without a beginning, function words and numbers are left out."""
    prefix, by_stem = fold(typed.strip()), dict[str, list[str]]()
    # A whole word should show its other forms too, some of which are shorter.
    start = min(prefix, stem(prefix), key=len) if prefix.startswith(stem(prefix)) else prefix
    for each in lexical.expansions.commonest_forms(start, count * _FORMS_PER_WORD):
        if prefix or (each.form.isalpha() and len(each.form) > 1 and each.form not in STOP_WORDS):
            by_stem.setdefault(stem(each.form), []).append(each.form)
    words = []
    for own, forms in by_stem.items():
        if own == stem(prefix) or any(form.startswith(prefix) for form in forms):
            df, *counts = lexical.document_frequencies(
                [Member(Word(each, "")) for each in (own, *(f"={form}" for form in forms))]
            )
            words.append(
                VocabularyWord(own, df, dict(sorted(zip(forms, counts, strict=True), key=lambda pair: -pair[1])))
            )
    return sorted(words, key=lambda word: (-word.df, word.stem))[:count]
