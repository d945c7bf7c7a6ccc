"""Adds to hits what costs time: the rank on a side that did not return them and why, and the word pairs."""

from dataclasses import replace

from hybrid.child import JobOverError
from hybrid.diagnosis.causes import Cut, dense_cause, lexical_cause
from hybrid.diagnosis.evidence import Evidence
from hybrid.diagnosis.standing import passage_places, true_places
from hybrid.diagnosis.word_pairs import pair_words, words_of
from hybrid.progress import Job
from hybrid.results import DenseSide, Hit, Results
from hybrid.search.fusion import Placed
from hybrid.search.hits import HitBuilder


def explain_hit(hit: Hit, job: Job) -> Hit:
    builder: HitBuilder = hit.origin
    hit = with_cause(with_both_sides([hit])[0])
    dense, other = hit.dense, hit.other
    for side in (hit.lexical, dense):
        if side and side.passage != hit.passage:
            other = other or builder.excerpt(side.passage)

    meaning_matches = []
    if dense:
        in_other = other is not None and other.passage == dense.passage
        text, encoder = (
            other.text if other and in_other else hit.text,
            builder.search.reader.model.interactive_encoder(),
        )
        pairs, spans = pair_words(words_of(builder.search.query), text, encoder, job)
        dense = replace(dense, terms=pairs)
        if other and in_other:
            other = replace(other, meaning_matches=spans)
        else:
            meaning_matches = spans
    return replace(hit, dense=dense, other=other, meaning_matches=meaning_matches)


def complete(results: Results, causes: bool, job: Job) -> Results:
    """Every list's hits get both their sides and, if asked, their causes."""
    lists = results.hits, results.lexical_hits, results.dense_hits
    completed = iter(with_both_sides([hit for hits in lists for hit in hits]))
    known: dict[object, Hit] = {}

    def finish(hit: Hit) -> Hit:
        if job.over:
            raise JobOverError
        if causes and hit.key not in known:
            known[hit.key] = with_cause(hit)
        return replace(hit, miss=known[hit.key].miss) if causes else hit

    hits, lexical_hits, dense_hits = ([finish(next(completed)) for _ in hits] for hits in lists)
    return replace(results, hits=hits, lexical_hits=lexical_hits, dense_hits=dense_hits)


def with_both_sides(hits: list[Hit]) -> list[Hit]:
    """For hits of one search. However many they are, each side is asked twice."""
    if not hits or hits[0].origin.search.mode != "hybrid":
        return hits
    builder: HitBuilder = hits[0].origin
    search = builder.search
    keys = [builder.document_of(hit).document if search.by_document else hit.passage for hit in hits]
    find = true_places if search.by_document else passage_places
    lexical = find(search, "lexical", [key for key, hit in zip(keys, hits, strict=True) if not hit.lexical])
    dense = find(search, "dense", [key for key, hit in zip(keys, hits, strict=True) if not hit.dense])
    completed = []
    for key, hit in zip(keys, hits, strict=True):
        if key in lexical:
            hit = replace(hit, lexical=builder.lexical_side(lexical[key], 0.0, returned=False))
        if key in dense:
            hit = replace(
                hit, dense=DenseSide(dense[key].rank, dense[key].score, 0.0, dense[key].passage, returned=False)
            )
        completed.append(hit)
    return completed


def with_cause(hit: Hit) -> Hit:
    """For a hit that has both its sides: why one of them did not return it."""
    builder: HitBuilder = hit.origin
    search = builder.search
    if hit.miss or hit.found_by == "both" or search.mode != "hybrid" or not search.by_document:
        return hit
    evidence, depth = Evidence(search, builder.document_of(hit).document), search.settings.depth
    by_words = hit.found_by != "meaning"
    side = hit.dense if by_words else hit.lexical
    placed = Placed(side.rank, side.score, side.passage) if side else None
    if by_words:
        cause = dense_cause(evidence, placed, Cut.of(search.dense_ranking, depth))
    else:
        cause = lexical_cause(evidence, placed, Cut.of(search.lexical_ranking, depth))
    return hit if cause.code == "found" else replace(hit, miss=cause)
