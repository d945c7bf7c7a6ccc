"""Why a file ranks where it does, or not at all."""

from dataclasses import replace
from typing import NamedTuple

from hybrid.diagnosis.causes import FOUND, Cut, barring_cause, dense_cause, fused_cause, lexical_cause
from hybrid.diagnosis.evidence import Evidence
from hybrid.diagnosis.standing import Side, fused_place, own_best, true_places
from hybrid.findings import Verdict, Why
from hybrid.results import Cause
from hybrid.search.fusion import Placed
from hybrid.search.hits import HitBuilder
from hybrid.search.pipeline import Search
from hybrid.search.target import Target

_SIDES: tuple[Side, ...] = ("lexical", "dense")


class Case(NamedTuple):
    """What a Why was found from."""

    builder: HitBuilder
    evidence: Evidence


def diagnose(search: Search, target: Target, k: int) -> Why:
    unread = Cause("not_indexed", f"it is not indexed: {target.problem}") if target.problem else None
    if not target.documents:
        verdict = Verdict.of(unread or Cause("not_indexed", "it has no text"))
        return Why(
            query=search.text, id=target.path, path=target.path, k=k, lexical=verdict, dense=verdict, fused=verdict
        )

    shown = search.rank(k)[:k]
    document = _best_of(search, target.documents)
    builder, evidence = HitBuilder(search), Evidence(search, document)
    barred = unread or barring_cause(evidence)
    verdicts = {}
    for side, ranking, cause_of in zip(
        _SIDES, (search.lexical_ranking, search.dense_ranking), (lexical_cause, dense_cause), strict=True
    ):
        placed, cut = true_places(search, side, [document]).get(document), Cut.of(ranking, k)
        cause = barred if barred and not (placed and placed.rank <= k) else cause_of(evidence, placed, cut)
        verdicts[side] = _verdict(builder, side, document, placed, cut, cause)

    place = fused_place(search, document)
    cause = fused_cause(search, place, shown, k)
    fused = Verdict.of(barred if barred and cause != FOUND else cause)
    if place:
        rank, candidate = place
        gap = shown[-1].score - candidate.score
        fused = replace(fused, rank=rank, score=candidate.score, gap=gap, passage=builder.excerpt(candidate.passage))
    record = search.view.snapshot.passage(int(search.view.snapshot.layout.first_passage[document])).document_id
    return Why(
        query=search.text,
        id=record or target.path,
        path=target.path,
        k=k,
        lexical=verdicts["lexical"],
        dense=verdicts["dense"],
        fused=fused,
        origin=Case(builder, evidence),
    )


def _best_of(search: Search, documents: list[int]) -> int:
    """Of a file's records, the one that the search lists first."""
    if len(documents) == 1:
        return documents[0]
    layout, wanted = search.view.snapshot.layout, set(documents)
    listed = (int(layout.document_of[each.passage]) for each in search.rank(search.settings.depth))
    if (first := next((each for each in listed if each in wanted), None)) is not None:
        return first
    places = [(placed.rank, each) for side in _SIDES for each, placed in true_places(search, side, documents).items()]
    return min(places, default=(0, documents[0]))[1]


def _verdict(builder: HitBuilder, side: Side, document: int, placed: Placed | None, cut: Cut, cause: Cause) -> Verdict:
    """A document that a condition keeps out still has a best passage."""
    verdict, best = Verdict.of(cause), own_best(builder.search, side, [document])
    if len(best.passages):
        passage, score = int(best.passages[0]), float(best.scores[0])
        terms = builder.lexical_side(Placed(0, score, passage), 0.0).terms if side == "lexical" else []
        verdict = replace(verdict, score=score, passage=builder.excerpt(passage), terms=terms)
    return replace(verdict, rank=placed.rank, score=placed.score, gap=cut.score - placed.score) if placed else verdict
