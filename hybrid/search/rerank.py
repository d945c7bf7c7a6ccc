"""The second stage: a cross-encoder reorders the first hits."""

from dataclasses import replace

from hybrid.dense.reranker import reranker_for
from hybrid.documents.model import Passage, embedded_text
from hybrid.progress import Job
from hybrid.results import Reranked, Results

RERANKED_HITS = 20


def rerank(results: Results, job: Job) -> Results:
    """A hit that the model cannot read keeps its place, and the others move around it."""
    top = results.hits[:RERANKED_HITS]
    query = top[0].origin.search.plan.reranked_text if top else ""
    if not query:
        return results
    texts = [embedded_text(hit.title, Passage(hit.text, 0, hit.headings)) for hit in top]
    found = reranker_for(results.settings.reranker).score(query, texts, job)
    scores = {place: score for place, score in enumerate(found) if score is not None and top[place].text}
    moved = dict(zip(scores, sorted(scores, key=lambda place: -scores[place]), strict=True))
    sources = [moved.get(place, place) for place in range(len(top))]
    hits = [
        replace(top[source], rank=rank, reranked=Reranked(scores.get(source), top[source].rank))
        for rank, source in enumerate(sources, 1)
    ]
    unread = "the reranker knows only English, so Russian text keeps its place"
    notes = [*results.notes, unread] if None in found else results.notes
    return replace(results, hits=hits + results.hits[len(top) :], notes=notes)
