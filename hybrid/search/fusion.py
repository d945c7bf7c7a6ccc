"""Weighted reciprocal rank fusion (Cormack, Clarke and Büttcher, 2009), or a sum of normalised scores."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from hybrid.settings import Settings

JUDGED_PLACES = 16  # a side's confidence is read from so many of its first places, however many were asked for

_RANK_IN_SUM = 1e-3  # a trace of the rank keeps the order of those whose scores add nothing


class Placed(NamedTuple):
    """Where one side put a document."""

    rank: int
    score: float
    passage: int


class Vote(NamedTuple):
    """One side's part in a fusion."""

    places: dict[int, Placed]
    """Best first."""
    weight: float
    unit: float = 1.0
    """A difference between its scores that means as much as the other side's unit does."""
    floor: float = 0.0
    """The score that is worth nothing in a sum."""

    def worths(self, settings: Settings) -> list[float]:
        """Of each place."""
        weight, constant = self.weight, settings.rrf_constant
        by_rank = [weight / (constant + rank) for rank in range(1, len(self.places) + 1)]
        if settings.fusion == "rrf":
            return by_rank
        by_score = (weight * max(placed.score - self.floor, 0) / self.unit for placed in self.places.values())
        return [own + _RANK_IN_SUM * trace for own, trace in zip(by_score, by_rank, strict=True)]


@dataclass(slots=True)
class Candidate:
    order: int
    """Its place in the order of paths and offsets, which names it and breaks ties."""
    lexical: Placed | None = None
    dense: Placed | None = None
    lexical_rrf: float = 0.0
    dense_rrf: float = 0.0
    pending: bool = False
    pending_rrf: float = 0.0
    name_rrf: float = 0.0
    score: float = 0.0

    @property
    def passage(self) -> int:
        """The best passage of the side that ranks it higher or, at the same rank, gives it more."""
        sides = (self.dense, self.lexical) if self.dense_rrf > self.lexical_rrf else (self.lexical, self.dense)
        return min(filter(None, sides), key=lambda placed: placed.rank).passage


def fuse(
    lexical: Vote, dense: Vote, pending: Container[int], settings: Settings, named: Container[int] = ()
) -> Iterator[Candidate]:
    """Best first. The dense side is taken to agree about a `pending` passage, which has no vector yet, and about a
    document that the query names, which it cannot know.

    Ranks below the depth add to no other, so asking for more hits never reorders the first. The documents that have
    only such ranks come last, each by its better one.
    """
    by_words, by_meaning = (list(zip(vote.places, vote.worths(settings), strict=True)) for vote in (lexical, dense))
    words, meaning = dict(by_words[: settings.depth]), dict(by_meaning[: settings.depth])
    credited = meaning.copy()
    if pending or named:
        for order, agreed in zip(words, lexical._replace(weight=dense.weight).worths(settings), strict=False):
            if lexical.places[order].passage in pending or order in named:
                credited[order] = max(meaning.get(order, 0.0), agreed)
    scores = credited | {order: worth + credited.get(order, 0.0) for order, worth in words.items()}

    def candidate(order: int, words: dict[int, float], meaning: dict[int, float], score: float) -> Candidate:
        placed = lexical.places[order] if order in words else None
        is_pending = placed is not None and placed.passage in pending
        own = words.get(order, 0.0), meaning.get(order, 0.0)
        return Candidate(
            order, placed, dense.places[order] if order in meaning else None, *own, is_pending, score=score
        )

    for order in _best_first(scores):
        found, assumed = (
            candidate(order, words, meaning, scores[order]),
            credited.get(order, 0.0) - meaning.get(order, 0.0),
        )
        found.pending_rrf, found.name_rrf = (assumed, 0.0) if found.pending else (0.0, assumed)
        yield found

    meaning = dict(by_meaning[settings.depth :])
    words = {order: worth for order, worth in by_words[settings.depth :] if worth >= meaning.get(order, 0.0)}
    meaning = {order: worth for order, worth in meaning.items() if order not in words}
    rest = {order: worth for order, worth in (meaning | words).items() if not scores.get(order)}
    yield from (candidate(order, words, meaning, rest[order]) for order in _best_first(rest))


def _best_first(scores: dict[int, float]) -> list[int]:
    return sorted(sorted(filter(scores.get, scores)), key=scores.__getitem__, reverse=True)
