"""Weighted reciprocal rank fusion (Cormack, Clarke and Büttcher, 2009)."""

from collections.abc import Callable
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
    """The document's place in the order of paths. It names the document, and breaks ties."""
    lexical: Placed | None = None
    dense: Placed | None = None
    lexical_rrf: float = 0.0
    dense_rrf: float = 0.0
    pending: bool = False
    pending_rrf: float = 0.0
    score: float = 0.0


def fuse(
    lexical: dict[int, Placed], dense: dict[int, Placed], is_pending: Callable[[int], bool], settings: Settings
) -> list[Candidate]:
    """Best first. The dense side is taken to agree about a passage that has no vector yet."""
    candidates = {order: Candidate(order) for order in lexical.keys() | dense.keys()}
    for order, placed in dense.items():
        candidates[order].dense = placed
        candidates[order].dense_rrf = settings.dense_weight / (settings.rrf_constant + placed.rank)
    for order, placed in lexical.items():
        candidate = candidates[order]
        candidate.lexical = placed
        candidate.lexical_rrf = settings.lexical_weight / (settings.rrf_constant + placed.rank)
        if is_pending(placed.passage):
            assumed = settings.dense_weight / (settings.rrf_constant + placed.rank)
            candidate.pending, candidate.pending_rrf = True, max(assumed - candidate.dense_rrf, 0.0)
    for candidate in candidates.values():
        candidate.score = candidate.lexical_rrf + candidate.dense_rrf + candidate.pending_rrf
    return sorted(candidates.values(), key=lambda candidate: (-candidate.score, candidate.order))
