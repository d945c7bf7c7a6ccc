"""The query syntax: plain words, `+required` words and `=exact` forms."""

import functools
from typing import NamedTuple

from hybrid.errors import HybridError
from hybrid.text.analyzer import Token, analyze
from hybrid.text.stop_words import STOP_WORDS

MAX_QUERY_LENGTH = 10_000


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


class _Chunk(NamedTuple):
    text: str
    terms: tuple[Term, ...]
    stop_words: tuple[Term, ...]


def parse(text: str, *, plain: bool = False) -> Query:
    """Stop words count only if the query has nothing else. With `plain`, no character is an operator."""
    if len(text) > MAX_QUERY_LENGTH:
        raise HybridError(f"the query has {len(text):,} characters; shorten it to {MAX_QUERY_LENGTH:,}")
    chunks = [_parse_chunk(chunk, plain) for chunk in text.split()]
    terms = [term for chunk in chunks for term in chunk.terms] or [t for chunk in chunks for t in chunk.stop_words]
    distinct: dict[tuple[str, bool], Term] = {}
    for term in terms:
        if term.required or (term.text, term.exact) not in distinct:
            distinct[term.text, term.exact] = term
    return Query(list(distinct.values()), " ".join([chunk.text for chunk in chunks]))


@functools.lru_cache(maxsize=1 << 14)
def _parse_chunk(chunk: str, plain: bool) -> _Chunk:
    """Typing repeats every chunk but the last, hence the cache."""
    text = chunk.encode(errors="replace").decode()  # arguments that are not UTF-8 arrive with lone surrogates
    signs = text[: len(text) - len(text.lstrip("+="))]
    if plain or signs not in ("+", "=", "+=", "=+") or signs == text:
        signs = ""
    text = text[len(signs) :]
    exact, required = "=" in signs, "+" in signs
    terms, stop_words = list[Term](), list[Term]()
    for token in analyze(text):
        term = Term(token.form if exact else token.stem, token.form, exact, required)
        # Capitals tell IT, WHO and CAN from it, who and can.
        is_acronym = token.end - token.start > 1 and text[token.start : token.end].isupper()
        (stop_words if token.form in STOP_WORDS and not signs and not is_acronym else terms).append(term)
    return _Chunk(text, tuple(terms), tuple(stop_words))
