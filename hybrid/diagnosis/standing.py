"""The exact rank of a document on either side, and in the fusion, however deep it lies."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal

import numpy as np

from hybrid.compiled.jit import Array
from hybrid.search.fusion import Candidate, Placed
from hybrid.search.pipeline import Search
from hybrid.store.top_k import NOTHING, SCORE_UNIT, Ranking

Side = Literal["lexical", "dense"]


def exact_top(search: Search, side: Side) -> Callable[..., Ranking]:
    """A side's `top`, without the graph. The dense side has nothing until the search has been ranked."""
    if side == "lexical":
        return partial(search.view.lexical.top, search.clauses, search.settings)
    if search.dense is None or search.vector is None:
        return lambda *_, **__: NOTHING
    return partial(search.dense.top, search.vector)


def own_best(search: Search, side: Side, documents: Iterable[int], k: int = 1) -> Ranking:
    """The best of some documents, whether or not the query's conditions let them through."""
    return exact_top(search, side)(k, by_document=True, within=np.array(sorted(documents), np.int32))


def true_places(search: Search, side: Side, documents: Iterable[int]) -> dict[int, Placed]:
    """By document. Scores the documents alone, then ranks exactly all that score as much as the worst of them."""
    snapshot, within = search.view.snapshot, search.lexical_within if side == "lexical" else search.dense_within
    wanted = [document for document in set(documents) if is_among(document, within)]
    own = own_best(search, side, wanted, len(wanted))
    if side == "lexical" and len(own.passages) < len(wanted) and within is not None and not search.query.optional:
        ranking = search.ask_lexical(len(within))  # those without a score are listed too
    elif len(own.passages):
        floor = round(own.scores[-1] * SCORE_UNIT)
        ranking = exact_top(search, side)(snapshot.live_documents, by_document=True, within=within, floor=floor)
    else:
        return {}
    return _places(ranking, snapshot.layout.document_of[ranking.passages], wanted)


def passage_places(search: Search, side: Side, passages: Iterable[int]) -> dict[int, Placed]:
    """By passage, for a search inside one document."""
    within = search.lexical_within if side == "lexical" else search.dense_within
    ranking = exact_top(search, side)(search.view.snapshot.live_passages, by_document=False, within=within)
    return _places(ranking, ranking.passages, list(passages))


def fused_place(search: Search, document: int) -> tuple[int, Candidate] | None:
    """The rank that a search with a large enough k gives it, or the copy that is listed for it."""
    settings, layout, identity = search.settings, search.view.snapshot.layout, search.view.copies.identity
    order, own = layout.order[document], identity(int(layout.first_passage[document]))
    has_stand_in = settings.collapse and is_among(document, search.dense_within)

    def is_it(candidate: Candidate) -> bool:
        return candidate.order == order or (has_stand_in and identity(candidate.passage) == own)

    ranked = search.rank(settings.depth)
    if not any(map(is_it, ranked)):
        sides: dict[Side, float] = dict(zip(("lexical", "dense"), search.weights, strict=True))
        places = ((weight, true_places(search, side, [document]).get(document)) for side, weight in sides.items())
        score = max((weight / (settings.rrf_constant + placed.rank) for weight, placed in places if placed), default=0)
        if score:  # each side is read down to where it gives less than that
            deepest = math.ceil(max(sides.values()) / score - settings.rrf_constant) + 1
            ranked = search.rank(min(deepest, search.view.snapshot.live_documents))
    return next(((rank, each) for rank, each in enumerate(ranked, 1) if is_it(each)), None)


def is_among(document: int, documents: Array | None) -> bool:
    return documents is None or document in documents


def _places(ranking: Ranking, keys: Array, wanted: list[int]) -> dict[int, Placed]:
    places = np.flatnonzero(np.isin(keys, wanted)).tolist()
    return {int(keys[at]): Placed(at + 1, float(ranking.scores[at]), int(ranking.passages[at])) for at in places}
