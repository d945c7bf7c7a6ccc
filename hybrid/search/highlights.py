"""Finds where in a text the terms of a query stand."""

from collections import defaultdict
from collections.abc import Iterable

from hybrid.query.tree import Phrase, Term
from hybrid.results import Span
from hybrid.text.analyzer import Token, analyze


class Occurrences:
    def __init__(self, text: str) -> None:
        self._tokens = analyze(text)
        self._by_label: dict[str, list[tuple[int, Token]]] = defaultdict(list)
        self._last = -1
        for token in self._tokens:
            self._last += not token.is_extra
            for label in (token.stem, f"={token.form}"):
                self._by_label[label].append((max(self._last, 0), token))

    def of(self, term: Term) -> list[Span]:
        """For a term that the index has found here. So a phrase that is not whole runs on into the next passage."""
        if isinstance(term, Phrase):
            return self._phrase(term) if term.slack is None else self._near(term)
        if term.label[-1] == "*":
            return [(token.start, token.end) for token in self._tokens if token.form.startswith(term.form)]
        return [(token.start, token.end) for _, token in self._by_label.get(term.label, ())]

    def _phrase(self, phrase: Phrase) -> list[Span]:
        places = [dict(self._by_label.get(label, ())) for label in phrase.labels]
        whole: list[Span] = []
        cut_off: list[Span] = []
        for start, first in places[0].items():
            size = min(len(places), self._last + 1 - start)
            if size and all(start + offset in places[offset] for offset in range(size)):
                span = first.start, places[size - 1][start + size - 1].end
                (whole if size == len(places) else cut_off).append(span)
        return whole or cut_off[:1]

    def _near(self, phrase: Phrase) -> list[Span]:
        return sorted((token.start, token.end) for label in phrase.labels for _, token in self._by_label.get(label, ()))


def joined(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that overlap or touch made one."""
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start <= found[-1][1]:
            found[-1] = found[-1][0], max(end, found[-1][1])
        else:
            found.append((start, end))
    return found
