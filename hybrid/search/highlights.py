"""Finds where in a text the terms of a query stand."""

import functools
from collections.abc import Iterable
from itertools import accumulate

from hybrid.query.tree import Phrase, Term, Word
from hybrid.results import Span
from hybrid.text.analyzer import Token, analyze


class Occurrences:
    def __init__(self, text: str, terms: Iterable[Term]) -> None:
        """Only those terms may be asked for. A phrase needs all the words around it."""
        self._text, terms = text, list(terms)
        is_words = all(isinstance(term, Word) for term in terms)
        self._like = [term.label.removeprefix("=") for term in terms] if is_words else None

    @functools.cached_property
    def _tokens(self) -> list[Token]:
        return analyze(self._text, self._like)

    def of(self, term: Term) -> list[Span]:
        """For a term that the index has found here. So a phrase that is not whole runs on into the next passage."""
        if isinstance(term, Phrase):
            return self._phrase(term) if term.slack is None else self._near(term)
        if term.label[-1] == "*":
            return [(token.start, token.end) for token in self._tokens if token.form.startswith(term.form)]
        return [(token.start, token.end) for token in self._matching(term.label)]

    def _matching(self, label: str) -> list[Token]:
        if label[0] == "=":
            form = label[1:]
            return [token for token in self._tokens if token.form == form]
        return [token for token in self._tokens if token.stem == label]

    def _phrase(self, phrase: Phrase) -> list[Span]:
        counts = list(accumulate(int(not token.is_extra) for token in self._tokens))
        position = dict(zip(self._tokens, counts, strict=True))
        places = [{position[token]: token for token in self._matching(label)} for label in phrase.labels]
        whole: list[Span] = []
        cut_off: list[Span] = []
        for start, first in places[0].items():
            size = min(len(places), counts[-1] + 1 - start)
            if all(start + offset in places[offset] for offset in range(size)):
                (whole if size == len(places) else cut_off).append(
                    (first.start, places[size - 1][start + size - 1].end)
                )
        return whole or cut_off[:1]

    def _near(self, phrase: Phrase) -> list[Span]:
        return sorted((token.start, token.end) for label in set(phrase.labels) for token in self._matching(label))


def joined(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that overlap or touch made one."""
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start <= found[-1][1]:
            found[-1] = found[-1][0], max(end, found[-1][1])
        else:
            found.append((start, end))
    return found
