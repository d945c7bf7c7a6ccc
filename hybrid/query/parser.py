"""The query syntax: plain words, `+required` words and `=exact` forms."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hybrid.errors import HybridError
from hybrid.text.analyzer import Token, analyze, fold, is_russian, stem
from hybrid.text.stop_words import STOP_WORDS
from hybrid.text.tokenizer import is_one_word

MAX_QUERY_LENGTH = 10_000

_OPERATORS = re.compile(r"(\+=?|=\+?)(?=[^+=])")


@dataclass(slots=True)
class Term:
    label: str
    """What the index is asked for: a stem, or = and a form."""
    form: str
    required: bool
    is_part: bool = False
    """Of a name or number whose whole is a term too. Only the whole can be required."""

    def matches(self, token: Token) -> bool:
        return self.label in (token.stem, f"={token.form}")

    @property
    def favours_form(self) -> bool:
        """Russian stems merge different words, such as уголь and угол, so the form that was typed counts for more."""
        return is_russian(self.form) and self.label[0] != "="


class Query(NamedTuple):
    terms: list[Term]
    natural_text: str
    """The query without its operators, for the model."""


def parse(text: str, *, plain: bool = False) -> Query:
    """Stop words count only if the query has nothing else. With `plain`, no character is an operator."""
    if len(text) > MAX_QUERY_LENGTH:
        raise HybridError(f"the query has {len(text):,} characters; shorten it to {MAX_QUERY_LENGTH:,}")
    distinct: dict[str, Term] = {}
    stop_words: dict[str, Term] = {}
    chunks = text.split()
    for place, chunk in enumerate(chunks):
        if is_one_word(chunk):  # as most are; the tokenizer would take longer than the search
            terms: Sequence[tuple[Term, bool]] = (_term(chunk, ""),)
        else:
            chunks[place], terms = _parse_chunk(chunk, plain)
        for term, is_stop_word in terms:
            if is_stop_word:
                stop_words[term.label] = term
            elif term.required or term.label not in distinct:
                distinct[term.label] = term
    return Query(list((distinct or stop_words).values()), " ".join(chunks))


@functools.lru_cache(maxsize=1 << 14)
def _parse_chunk(chunk: str, plain: bool) -> tuple[str, list[tuple[Term, bool]]]:
    """The text without its operators, and its terms. Typing repeats every chunk but the last."""
    text = chunk.encode(errors="replace").decode()  # arguments that are not UTF-8 arrive with lone surrogates
    signs = "" if plain or not (match := _OPERATORS.match(text)) else match[0]
    text = text[len(signs) :]
    terms, tokens = [], analyze(text)
    wholes = [token for token in tokens if token.is_extra]
    in_a_whole = {offset for whole in wholes for offset in range(whole.start, whole.end)}
    # 1.0.21 has nothing to do with 21.0.1, whereas 3.11 should find 3.11.7.
    in_a_version = {at for whole in wholes if whole.form.count(".") > 1 for at in range(whole.start, whole.end)}
    for token in tokens:
        is_part = not token.is_extra and token.end - 1 in in_a_whole
        if not (is_part and ("=" in signs or token.end - 1 in in_a_version)):
            terms.append(_term(text[token.start : token.end], "" if is_part else signs))
            terms[-1][0].is_part = is_part
    return text, terms


def _term(word: str, signs: str) -> tuple[Term, bool]:
    """The term, and whether it is a stop word. Capitals tell IT, WHO and CAN from it, who and can."""
    form = fold(word)
    is_stop_word = form in STOP_WORDS and not signs and not (len(word) > 1 and word.isupper())
    return Term(f"={form}" if "=" in signs else stem(form), form, "+" in signs), is_stop_word
