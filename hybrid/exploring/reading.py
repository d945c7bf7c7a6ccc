"""A whole document, of which only the passages that are asked for are read."""

from pathlib import Path

import numpy as np

from hybrid.query.filters import written_filter
from hybrid.results import Excerpt, Hit
from hybrid.search.hits import HitBuilder

_CLOSE_SHARE, _MOST_CLOSE = 0.1, 40  # every passage has a cosine, so only the closest count as matches
_STRONG_SHARE = 0.5  # of the best score; in a novel, most passages have some word of a sentence


class Reading:
    """Passages are numbered from 0. It holds the index as it was when the hit was found."""

    def __init__(self, hit: Hit) -> None:
        self._builder: HitBuilder = hit.origin
        search, document = self._builder.search, np.array([self._builder.document_of(hit).document], np.int32)
        self._first, stop = search.view.snapshot.layout.first_passage[document[0] : document[0] + 2].tolist()
        self.hit, self.passages, self.start = hit, stop - self._first, hit.passage - self._first
        words = search.view.lexical.top(
            search.clauses, search.settings, self.passages, by_document=False, within=document
        )
        strong = np.count_nonzero(words.scores >= _STRONG_SHARE * words.scores[:1])
        kept = max(strong, _MOST_CLOSE) if len(search.query.terms) > 1 else self.passages
        self.by_words: list[int] = (words.passages[:kept] - self._first).tolist()
        """The passages that match, best first."""
        self.by_meaning: list[int] = []
        is_exact = bool(self.by_words) and not search.query.optional  # as for a phrase
        if search.dense is not None and search.vector is not None and not is_exact:
            count = min(int(self.passages * _CLOSE_SHARE) + 1, _MOST_CLOSE)
            close = search.dense.top(search.vector, count, by_document=False, within=document)
            self.by_meaning = (close.passages - self._first).tolist()

    def passage(self, number: int) -> Excerpt:
        return self._builder.excerpt(self._first + number)

    def like(self, number: int) -> str:
        """What finds more like one of its passages."""
        return like_filter(self.hit, number)


def like_filter(hit: Hit, passage: int | None = None) -> str:
    """For a hit's document, or for one of its passages. The path is short wherever that cannot be mistaken."""
    search = hit.origin.search
    is_plain = len(search.view.filters.roots) == 1 and not Path(hit.path).exists() and not hit.path.startswith("~")
    name = (
        hit.path if is_plain or Path(hit.path).absolute() == hit.file else str(hit.file)
    ) + f"#{hit.id}" * hit.is_record
    if passage is None and not hit.stands_for_document:
        passage = hit.passage - int(search.view.snapshot.layout.first_passage[hit.origin.document_of(hit).document])
    return written_filter("like", name if passage is None else f"{name}@{passage + 1}")
