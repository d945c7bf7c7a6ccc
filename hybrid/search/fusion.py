"""Weighted reciprocal rank fusion (Cormack, Clarke and Büttcher, 2009), or a sum of normalised scores."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from itertools import islice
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

    def worth(self, placed: Placed, settings: Settings) -> float:
        by_rank = self.weight / (settings.rrf_constant + placed.rank)
        if settings.fusion == "rrf":
            return by_rank
        return self.weight * max(placed.score - self.floor, 0) / self.unit + _RANK_IN_SUM * by_rank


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
        """The best passage of the side that ranks it higher."""
        return min(filter(None, (self.lexical, self.dense)), key=lambda placed: placed.rank).passage


def fuse(
    lexical: Vote, dense: Vote, is_pending: Callable[[int], bool], settings: Settings, named: Container[int] = ()
) -> list[Candidate]:
    """Best first. The dense side is taken to agree about a passage that has no vector yet, and about a document that
    the query names, which it cannot know.

    Ranks below the depth add to no other, so asking for more hits never reorders the first. The documents that have
    only such ranks come last, each by its better one.
    """
    fused, agreeing = _alone(dense, settings, 0, settings.depth), lexical._replace(weight=dense.weight)
    for order, placed in islice(lexical.places.items(), settings.depth):
        candidate = fused.setdefault(order, Candidate(order))
        candidate.lexical, candidate.lexical_rrf, credited = (
            placed,
            lexical.worth(placed, settings),
            candidate.dense_rrf,
        )
        candidate.pending = is_pending(placed.passage)
        if candidate.pending or order in named:
            credited = max(credited, agreeing.worth(placed, settings))
            assumed = credited - candidate.dense_rrf
            candidate.pending_rrf, candidate.name_rrf = (assumed, 0.0) if candidate.pending else (0.0, assumed)
        candidate.score = candidate.lexical_rrf + credited

    rest = _alone(dense, settings, settings.depth, None)
    for order, placed in islice(lexical.places.items(), settings.depth, None):
        worth = lexical.worth(placed, settings)
        if order not in rest or worth >= rest[order].score:
            rest[order] = Candidate(order, placed, lexical_rrf=worth, pending=is_pending(placed.passage), score=worth)
    below = (each for order, each in rest.items() if not (order in fused and fused[order].score))
    return [*_best_first(fused.values()), *_best_first(below)]


def _alone(dense: Vote, settings: Settings, start: int, stop: int | None) -> dict[int, Candidate]:
    worths = (
        (order, placed, dense.worth(placed, settings)) for order, placed in islice(dense.places.items(), start, stop)
    )
    return {order: Candidate(order, dense=placed, dense_rrf=worth, score=worth) for order, placed, worth in worths}


def _best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted((each for each in candidates if each.score), key=lambda each: (-each.score, each.order))
