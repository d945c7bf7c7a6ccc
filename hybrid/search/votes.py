"""Decides how much each side counts in one query."""

from collections.abc import Container, Sequence
from itertools import islice
from typing import NamedTuple

from hybrid.search.fusion import JUDGED_PLACES, Placed, Vote
from hybrid.settings import Settings

_RUNNERS_UP = 4
_LEAST_CONFIDENCE = 0.3


class Scales(NamedTuple):
    lexical: float
    """The root of the sum of the terms' idf."""
    dense: float
    """The standard deviation of the query's cosines over the collection."""
    embedded: float
    """The share of the passages that the dense side could see."""


def votes_of(
    lexical: dict[int, Placed], dense: dict[int, Placed], scales: Scales, named: Container[int], settings: Settings
) -> tuple[Vote, Vote]:
    """Adapting keeps the sum of equal weights. A first place among few vectors says little, and counts less."""
    by_words, by_meaning = 1.0, 1.0
    if settings.adaptive and settings.fusion == "rrf" and lexical and dense:
        words = [placed.score for order, placed in islice(lexical.items(), JUDGED_PLACES) if order not in named]
        cosines = [placed.score for placed in islice(dense.values(), JUDGED_PLACES)]
        by_words, by_meaning = _confidence(words, scales.lexical, 0.0), _confidence(cosines, scales.dense, cosines[-1])
    if lexical and dense:
        by_meaning *= scales.embedded
    scale = 2 / (by_words + by_meaning)
    last = [list(islice(places.values(), settings.depth))[-1].score if places else 0.0 for places in (lexical, dense)]
    return (
        Vote(
            lexical,
            settings.lexical_weight * by_words * scale,
            scales.lexical,
            last[0] * (len(lexical) >= settings.depth),
        ),
        Vote(dense, settings.dense_weight * by_meaning * scale, scales.dense, last[1]),
    )


def _confidence(scores: Sequence[float], unit: float, beyond: float) -> float:
    """How far the best score leads the next few. `beyond` stands for those that the side does not have."""
    best, *rest = [*scores, *[beyond] * (_RUNNERS_UP + 1)][: _RUNNERS_UP + 1]
    return _LEAST_CONFIDENCE + (best - sum(rest) / _RUNNERS_UP) / unit
