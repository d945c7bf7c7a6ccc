"""Weighted reciprocal rank fusion (Cormack, Clarke and Büttcher, 2009)."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from hybrid.settings import Settings


class Placed(NamedTuple):
    """Where one side put a document."""

    rank: int
    score: float
    passage: int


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
    lexical: dict[int, Placed],
    dense: dict[int, Placed],
    is_pending: Callable[[int], bool],
    settings: Settings,
    named: Container[int] = (),
) -> list[Candidate]:
    """Best first. The dense side is taken to agree about a passage that has no vector yet, and about a document that
    the query names, which it cannot know.

    Ranks below the depth add to no other, so asking for more hits never reorders the first. The documents that have
    only such ranks come last, each by its better one.
    """
    depth, constant = settings.depth, settings.rrf_constant
    fused: dict[int, Candidate] = {}
    for order, placed in islice(dense.items(), depth):
        rrf = settings.dense_weight / (constant + placed.rank)
        fused[order] = Candidate(order, dense=placed, dense_rrf=rrf, score=rrf)
    for order, placed in islice(lexical.items(), depth):
        candidate = fused.setdefault(order, Candidate(order))
        candidate.lexical, credited = placed, candidate.dense_rrf
        candidate.lexical_rrf = settings.lexical_weight / (constant + placed.rank)
        candidate.pending = is_pending(placed.passage)
        if candidate.pending or order in named:
            credited = max(credited, settings.dense_weight / (constant + placed.rank))
            assumed = credited - candidate.dense_rrf
            candidate.pending_rrf, candidate.name_rrf = (assumed, 0.0) if candidate.pending else (0.0, assumed)
        candidate.score = candidate.lexical_rrf + credited

    rest: dict[int, Candidate] = {}
    for order, placed in islice(dense.items(), depth, None):
        rrf = settings.dense_weight / (constant + placed.rank)
        rest[order] = Candidate(order, dense=placed, dense_rrf=rrf, score=rrf)
    for order, placed in islice(lexical.items(), depth, None):
        rrf = settings.lexical_weight / (constant + placed.rank)
        if order not in rest or rrf >= rest[order].score:
            rest[order] = Candidate(
                order, lexical=placed, lexical_rrf=rrf, pending=is_pending(placed.passage), score=rrf
            )
    below = (each for order, each in rest.items() if not (order in fused and fused[order].score))
    return [*_best_first(fused.values()), *_best_first(below)]


def _best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted((each for each in candidates if each.score), key=lambda each: (-each.score, each.order))
