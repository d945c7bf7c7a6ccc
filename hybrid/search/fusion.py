"""Weighted reciprocal rank fusion (Cormack, Clarke and Büttcher, 2009)."""

from collections.abc import Callable, Container
from dataclasses import dataclass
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
    """Best first. The dense side is taken to agree about a passage that has no vector yet, and about a
    document that the query names, which it cannot know."""
    candidates = {order: Candidate(order) for order in lexical.keys() | dense.keys()}
    for order, placed in dense.items():
        candidates[order].dense = placed
        candidates[order].dense_rrf = settings.dense_weight / (settings.rrf_constant + placed.rank)
        candidates[order].score = candidates[order].dense_rrf
    for order, placed in lexical.items():
        candidate = candidates[order]
        candidate.lexical, credited = placed, candidate.dense_rrf
        candidate.lexical_rrf = settings.lexical_weight / (settings.rrf_constant + placed.rank)
        candidate.pending = is_pending(placed.passage)
        if candidate.pending or order in named:
            credited = max(credited, settings.dense_weight / (settings.rrf_constant + placed.rank))
            assumed = credited - candidate.dense_rrf
            candidate.pending_rrf, candidate.name_rrf = (assumed, 0.0) if candidate.pending else (0.0, assumed)
        candidate.score = candidate.lexical_rrf + credited
    weighted = (candidate for candidate in candidates.values() if candidate.score)
    return sorted(weighted, key=lambda candidate: (-candidate.score, candidate.order))
