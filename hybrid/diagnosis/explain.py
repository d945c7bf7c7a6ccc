"""Adds to hits what costs time: the rank on a side that did not return them, and the dense side's word pairs."""

import dataclasses
from collections.abc import Callable
from functools import partial

import numpy as np

from hybrid.diagnosis.word_pairs import pair_words
from hybrid.progress import Job
from hybrid.results import DenseSide, Hit
from hybrid.search.fusion import Placed
from hybrid.search.hits import HitBuilder
from hybrid.search.pipeline import Search
from hybrid.store.top_k import SCORE_UNIT, Ranking

Top = Callable[..., Ranking]


def explain_hit(hit: Hit, job: Job) -> Hit:
    builder: HitBuilder = hit.origin
    search = builder.search
    lexical, dense, other = hit.lexical, hit.dense, hit.other

    if lexical is None and search.mode == "hybrid":
        top: Top = partial(search.view.lexical.top, search.clauses, search.settings)
        if placed := _true_place(search, top, hit.passage, search.lexical_within):
            lexical = builder.lexical_side(placed, 0.0, returned=False)
    if dense is None and search.dense and search.vector is not None:
        top = partial(search.dense.top, search.vector)
        if placed := _true_place(search, top, hit.passage, search.dense_within):
            dense = DenseSide(placed.rank, placed.score, 0.0, placed.passage, returned=False)
    for side in (lexical, dense):
        if side and side.passage != hit.passage:
            other = other or builder.excerpt(side.passage)

    meaning_matches = []
    if dense:
        in_other = other is not None and other.passage == dense.passage
        text = other.text if other and in_other else hit.text
        pairs, spans = pair_words(search.query, text, search.reader.model.interactive_encoder(), job)
        dense = dataclasses.replace(dense, terms=pairs)
        if other and in_other:
            other = dataclasses.replace(other, meaning_matches=spans)
        else:
            meaning_matches = spans
    return dataclasses.replace(hit, lexical=lexical, dense=dense, other=other, meaning_matches=meaning_matches)


def _true_place(search: Search, top: Top, passage: int, within: np.ndarray | None) -> Placed | None:
    """Score the hit's document alone, then rank exactly all that score as much."""
    snapshot = search.view.snapshot
    document = snapshot.layout.document_of[passage]
    if within is not None and document not in within:
        return None
    if search.by_document:
        own = top(1, by_document=True, within=np.array([document], np.int32))
        if not len(own.passages):
            return None
        passage, floor = int(own.passages[0]), round(own.scores[0] * SCORE_UNIT)
        ranking = top(snapshot.live_documents, by_document=True, within=within, floor=floor)
    else:
        ranking = top(snapshot.live_passages, by_document=False, within=within)
    places = np.flatnonzero(ranking.passages == passage).tolist()
    return Placed(places[0] + 1, float(ranking.scores[places[0]]), passage) if places else None
