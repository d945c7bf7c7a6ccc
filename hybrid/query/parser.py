"""The query syntax: plain words, `+required` words and `=exact` forms."""

import functools
import re
from typing import NamedTuple

from hybrid.errors import HybridError
from hybrid.text.analyzer import Token, analyze
from hybrid.text.stop_words import STOP_WORDS

MAX_QUERY_LENGTH = 10_000

_OPERATORS = re.compile(r"(\+=?|=\+?)(?=[^+=])")


class Term(NamedTuple):
    text: str
    """What the index is asked for: the stem or, if `exact`, the form."""
    form: str
    exact: bool = False
    required: bool = False

    @property
    def label(self) -> str:
        return f"={self.text}" if self.exact else self.text

    def matches(self, token: Token) -> bool:
        return self.text == (token.form if self.exact else token.stem)


class Query(NamedTuple):
    terms: list[Term]
    natural_text: str
    """The query without its operators, for the model."""


def parse(text: str, *, plain: bool = False) -> Query:
    """Stop words count only if the query has nothing else. With `plain`, no character is an operator."""
    if len(text) > MAX_QUERY_LENGTH:
        raise HybridError(f"the query has {len(text):,} characters; shorten it to {MAX_QUERY_LENGTH:,}")
    distinct: dict[tuple[str, bool], Term] = {}
    words = []
    stop_words: list[Term] = []
    for chunk in text.split():
        natural, terms, stopped = _parse_chunk(chunk, plain)
        words.append(natural)
        stop_words += stopped
        for term in terms:
            if term.required or (term.text, term.exact) not in distinct:
                distinct[term.text, term.exact] = term
    kept = distinct.values() or {term.text: term for term in stop_words}.values()
    return Query(list(kept), " ".join(words))


@functools.lru_cache(maxsize=1 << 14)
def _parse_chunk(chunk: str, plain: bool) -> tuple[str, list[Term], list[Term]]:
    """The text without its operators, its terms, and its stop words. Typing repeats every chunk but the last."""
    text = chunk.encode(errors="replace").decode()  # arguments that are not UTF-8 arrive with lone surrogates
    signs = ""
    if text[0] in "+=" and not plain and (match := _OPERATORS.match(text)):
        signs, text = match[0], text[match.end() :]
    exact, required = "=" in signs, "+" in signs
    terms, stop_words = [], []
    for start, end, form, stem in analyze(text):
        term = Term(form if exact else stem, form, exact, required)
        # Capitals tell IT, WHO and CAN from it, who and can.
        if form in STOP_WORDS and not signs and not (end - start > 1 and text[start:end].isupper()):
            stop_words.append(term)
        else:
            terms.append(term)
    return text, terms, stop_words
