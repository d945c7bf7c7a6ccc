"""One list's score: BM25 as weight * tf / (tf + fixed + per_word * length), or TF-IDF as weight * sqrt(tf / length)."""

import math
from typing import NamedTuple

import numpy as np

from hybrid.compiled.jit import Array, Record, inlined
from hybrid.compiled.memory import address_of, load_u8, load_u16
from hybrid.lexical.format import INVERSE_FREQUENCIES, RATIOS
from hybrid.query.tree import FIELD_NAMES, KEY
from hybrid.settings import Settings
from hybrid.store.top_k import SCORE_UNIT

# The knobs are one array: these, then each field's `fixed` and `per_word`.
PASSAGES, _SCALE, _IS_TFIDF, PROXIMITY, _FIELDS = range(5)


class Scorer(NamedTuple):
    weight: float
    fixed: float
    per_word: float
    lengths: int  # address
    is_tfidf: bool


def knobs_of(settings: Settings, passages: int, average_lengths: list[float]) -> Array:
    """A field's weight multiplies its tf, which is the same as dividing what tf is saturated against."""
    k1, b, is_tfidf = settings.k1, settings.b, settings.scorer == "tfidf"
    knobs = [passages, (1 if is_tfidf else k1 + 1) * SCORE_UNIT, is_tfidf, settings.proximity * settings.is_full]
    for weight, average in zip(settings.field_weights, average_lengths[:KEY], strict=True):
        weight = weight or 1  # a field that is off is still searched when a query names it
        knobs += (0, 1) if is_tfidf else (k1 * (1 - b) / weight, k1 * b / average / weight)
    return np.array(knobs + [0, 0] * (len(FIELD_NAMES) - KEY), np.float64)  # a key always earns its whole weight


@inlined
def scorer_for(cursor: Record, knobs: Array, lengths: Array) -> Scorer:
    at, row = _FIELDS + 2 * cursor.field, address_of(lengths) + cursor.field * lengths.strides[0]
    return Scorer(cursor.weight, knobs[at], knobs[at + 1], row, knobs[_IS_TFIDF] != 0)


@inlined
def idf(df: int, passages: float) -> float:
    """Files without text are not among `passages`, though their names count in df."""
    return math.log(1 + (max(passages - df, 0) + 0.5) / (df + 0.5))


@inlined
def term_weight(df: int, knobs: Array) -> float:
    weight: float = idf(df, knobs[PASSAGES]) * knobs[_SCALE]
    return weight


@inlined
def length_of(scorer: Scorer, passage: int) -> int:
    return load_u16(scorer.lengths + 2 * passage)


@inlined
def list_score(scorer: Scorer, frequency: int, passage: int) -> int:
    return _score(scorer, scorer.is_tfidf, frequency, length_of(scorer, passage))


@inlined
def score_all(scorer: Scorer, frequencies: Array, lengths: Array, count: int) -> None:
    """Scores take the place of the frequencies. Each loop is one that LLVM can vectorise."""
    for index in range(count if scorer.is_tfidf else 0):
        frequencies[index] = _score(scorer, True, frequencies[index], lengths[index])
    for index in range(0 if scorer.is_tfidf else count):
        frequencies[index] = _score(scorer, False, frequencies[index], lengths[index])


@inlined
def _score(scorer: Scorer, is_tfidf: bool, frequency: int, length: int) -> int:
    """Never 0, so a score of 0 means that no term matched."""
    if is_tfidf:
        return int(scorer.weight * math.sqrt(frequency / max(length, frequency))) + 1
    return int(scorer.weight * (frequency / (frequency + scorer.fixed + scorer.per_word * length))) + 1


@inlined
def field_share(scorer: Scorer, frequency: int, passage: int) -> float:
    """The weighted, length-normalised tf, in units of k1. BM25F sums these before it saturates."""
    return frequency / (scorer.fixed + scorer.per_word * length_of(scorer, passage))


@inlined
def saturated_score(weight: float, shares: float) -> int:
    return int(weight / (1 + 1 / shares)) + 1


@inlined
def damping(scorer: Scorer, bound_at: int) -> float:
    """The less of this a stored bound allows, the more a posting under it can score."""
    least: float = (
        scorer.fixed * INVERSE_FREQUENCIES[load_u8(bound_at)] + scorer.per_word * RATIOS[load_u8(bound_at + 1)]
    )
    return least


@inlined
def score_bound(scorer: Scorer, least_damping: float) -> int:
    divisor = math.sqrt(max(least_damping, 1.0)) if scorer.is_tfidf else 1 + least_damping
    return int(scorer.weight / divisor) + 2  # one unit as in list_score, one for rounding
