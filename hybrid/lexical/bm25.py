"""BM25, as weight * tf / (tf + fixed + per_word * length)."""

import math
from typing import NamedTuple

from hybrid.compiled.jit import Array, inlined
from hybrid.compiled.memory import load_u8, unsigned
from hybrid.lexical.format import INVERSE_FREQUENCIES, RATIOS
from hybrid.store.top_k import SCORE_UNIT


class Scorer(NamedTuple):
    lengths: Array
    fixed: float
    per_word: float


@inlined
def saturation(k1: float, b: float, average_length: float) -> tuple[float, float]:
    """A Scorer's `fixed` and `per_word`."""
    return k1 * (1 - b), k1 * b / average_length


@inlined
def idf(df: int, passages: int) -> float:
    """Files without text are not among `passages`, though their names count in df."""
    return math.log(1 + (max(passages - df, 0) + 0.5) / (df + 0.5))


@inlined
def term_weight(df: int, passages: int, k1: float) -> float:
    return idf(df, passages) * (k1 + 1) * SCORE_UNIT


@inlined
def term_score(scorer: Scorer, weight: float, frequency: int, passage: int) -> int:
    """Never 0, so a score of 0 means that no term matched."""
    return (
        int(weight * (frequency / (frequency + scorer.fixed + scorer.per_word * scorer.lengths[unsigned(passage)]))) + 1
    )


@inlined
def damping(scorer: Scorer, bound_at: int) -> float:
    """No posting under a stored bound scores more than weight / (1 + damping)."""
    least: float = (
        scorer.fixed * INVERSE_FREQUENCIES[load_u8(bound_at)] + scorer.per_word * RATIOS[load_u8(bound_at + 1)]
    )
    return least


@inlined
def score_bound(weight: float, least_damping: float) -> int:
    return int(weight / (1 + least_damping)) + 2  # one unit as in term_score, one for rounding
