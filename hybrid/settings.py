"""The knobs of ranking. Each applies per query, without reindexing."""

from dataclasses import dataclass
from numbers import Integral
from typing import Literal

from hybrid.errors import HybridError

Mode = Literal["hybrid", "lexical", "dense"]
MODES: tuple[Mode, ...] = ("hybrid", "lexical", "dense")

_RANGES = {
    "k1": (0, 1000),
    "b": (0, 1),
    "form_share": (0, 0.9),
    "rrf_constant": (0, 1_000_000),
    "lexical_weight": (0, 1000),
    "dense_weight": (0, 1000),
    "depth": (1, 1_000_000),
}


@dataclass(frozen=True)
class Settings:
    k1: float = 1.2
    """How slowly BM25 stops rewarding repeats of a word."""
    b: float = 0.75
    """How much BM25 holds a passage's length against it."""
    form_share: float = 0.25
    """The part of a Russian word's score that only its typed form earns. 0 gives plain BM25."""
    all_words: bool = False
    """Match by words only the documents that hold every word of the query."""
    rrf_constant: float = 60
    lexical_weight: float = 1
    dense_weight: float = 1
    depth: int = 100
    """How many documents each side hands to the fusion; never fewer than were asked for."""

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise HybridError(f"{name} is {getattr(self, name)}; give a value from {low} to {high:,}")
        if not (self.lexical_weight or self.dense_weight):
            raise HybridError("lexical_weight and dense_weight are both 0; raise one")
        if not isinstance(self.depth, Integral):
            raise HybridError(f"depth is {self.depth}; give a whole number")


DEFAULTS = Settings()
