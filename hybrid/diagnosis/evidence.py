"""What one document has of a query's words, and what it has in their place."""

import functools
from difflib import SequenceMatcher
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from hybrid.diagnosis.standing import exact_top
from hybrid.query.spelling import is_known_word, lemmas_of
from hybrid.query.tree import Word
from hybrid.search.pipeline import Search
from hybrid.text.analyzer import analyze, is_russian, stem
from hybrid.text.stop_words import STOP_WORDS

_PASSAGES_READ = 40  # of a longer document, the best by either side
_OTHER_LANGUAGE_SHARE = 0.03  # a document with less of its words in a script is not in that language


class Asked(NamedTuple):
    word: Word
    idf: float
    df: int
    score: float
    """In the document's best passage for this word alone; 0 if it has none."""
    passage: int


class Evidence:
    def __init__(self, search: Search, document: int) -> None:
        self.search, self.document = search, document
        self._within = np.array([document], np.int32)

    @functools.cached_property
    def asked(self) -> list[Asked]:
        plan, lexical, found = self.search.plan, self.search.view.lexical, []
        for term, clause, df in zip(plan.terms, plan.clauses, plan.frequencies, strict=True):
            if isinstance(term, Word) and not term.is_part:
                best = lexical.top([clause], self.search.settings, 1, by_document=True, within=self._within)
                found.append(Asked(term, lexical.idf(df), df, float(best.scores.sum()), int(best.passages.sum())))
        return found

    @property
    def missing(self) -> list[Asked]:
        """The weightiest first."""
        return sorted((each for each in self.asked if not each.score), key=lambda each: -each.idf)

    @property
    def present(self) -> list[Asked]:
        return [each for each in self.asked if each.score]

    @functools.cached_property
    def languages(self) -> tuple[str, str] | None:
        """The query's and the document's, if the document is not in the language of most of the query's words."""
        asked = [is_russian(word) for word in self.search.query.natural_text.lower().split() if word.isalpha()]
        asked = asked or [is_russian(each.word.form) for each in self.asked if each.word.form.isalpha()]
        written = [is_russian(form) for form in self._forms if form.isalpha()]
        if not (asked and written):
            return None
        in_russian = 2 * sum(asked) >= len(asked)
        if written.count(in_russian) >= _OTHER_LANGUAGE_SHARE * len(written):
            return None
        return ("Russian", "English") if in_russian else ("English", "Russian")

    @functools.cached_property
    def variants(self) -> dict[str, str]:
        """For missing words: how the document writes them."""
        forms = list(dict.fromkeys(form for form in self._forms if form not in STOP_WORDS))
        in_two = {one + other: f"{one} {other}" for one, other in pairwise(self._forms) if one not in STOP_WORDS}
        asked, missing = [each.word.form for each in self.asked], {each.word.form for each in self.missing}
        in_one = ((pair, "".join(pair)) for pair in pairwise(asked) if "".join(pair) in forms)
        found = {form: joined for pair, joined in in_one for form in pair if form in missing}
        for word in (each.word for each in self.missing if each.word.label[-1] != "*"):
            alike = [form for form in forms if form[0] == word.form[:1] and _is_variant(word.form, form)]
            best = max(alike, key=lambda form: SequenceMatcher(None, word.form, form).ratio(), default="")
            if best or word.form in in_two:
                found[word.form] = best or in_two[word.form]
        return found

    @functools.cached_property
    def _forms(self) -> list[str]:
        search, snapshot = self.search, self.search.view.snapshot
        passages = snapshot.passages_of(self._within).tolist()
        if len(passages) > _PASSAGES_READ:
            options = {"by_document": False, "within": self._within}
            tops = (exact_top(search, side)(_PASSAGES_READ // 2, **options) for side in ("lexical", "dense"))
            best = [passage for top in tops for passage in top.passages.tolist()]
            passages = list(dict.fromkeys([*best, *passages]))[:_PASSAGES_READ]
        return [token.form for passage in passages for token in analyze(snapshot.passage(passage).passage.text)]


def _is_variant(asked: str, written: str) -> bool:
    """Another form that the stemmer keeps apart, a word from the same root, or another spelling."""
    shorter, longer = sorted((len(asked), len(written)))
    shared = len(list(takewhile(lambda at: asked[at] == written[at], range(shorter))))
    if asked == written or shorter < 3 or not (asked + written).isalpha():
        return False
    if stem(asked) == stem(written) or (is_russian(asked) and shared > 1 and lemmas_of(asked) & lemmas_of(written)):
        return True
    if shared >= max(5, 0.55 * longer) and shared == shorter:
        return True  # one word begins with all of the other
    is_close = shorter > 4 and longer - shorter < 3 and SequenceMatcher(None, asked, written).ratio() >= 0.8
    return is_close and not (is_known_word(asked) and is_known_word(written))
