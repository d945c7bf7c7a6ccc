"""Runs a judged set's queries through the ordinary search, and scores the rankings."""

from pathlib import Path
from urllib.parse import quote

import ir_measures

from hybrid.evaluation.dataset import Dataset
from hybrid.progress import Job
from hybrid.search.pipeline import Search
from hybrid.search.reader import Reader
from hybrid.settings import Mode, Settings

RUN_DEPTH = 100

Run = dict[str, list[str]]
"""By query: document ids, best first."""


def run_queries(reader: Reader, dataset: Dataset, settings: Settings, job: Job) -> dict[Mode, Run]:
    """Queries are read as plain text: a judged question's + or = is no operator."""
    runs: dict[Mode, Run] = {"lexical": {}, "dense": {}, "hybrid": {}}
    ids: dict[int, str] = {}
    for done, (key, text) in enumerate(dataset.queries.items()):
        job.report("evaluating", done, len(dataset.queries))
        for mode, run in runs.items():
            search = Search(reader, text, mode, settings, plain=True)
            candidates = search.rank(RUN_DEPTH)[:RUN_DEPTH]
            for candidate in candidates:
                if candidate.order not in ids:
                    ids[candidate.order] = search.view.snapshot.passage(candidate.passage).document_id
            run[key] = list(dict.fromkeys(ids[candidate.order] for candidate in candidates))
    return runs


def measure(run: Run, dataset: Dataset) -> dict[str, float]:
    """Means over all judged queries; one that found nothing scores 0."""
    measures = {"ndcg@10": ir_measures.nDCG @ 10, "recall@100": ir_measures.R @ 100}
    scored = {
        query: {document: _score(rank) for rank, document in enumerate(run[query], 1)} for query in run if run[query]
    }
    totals = dict.fromkeys(measures.values(), 0.0)
    for metric in ir_measures.iter_calc(list(totals), dataset.grades, scored) if scored else ():
        totals[metric.measure] += metric.value
    return {name: totals[each] / len(dataset.queries) for name, each in measures.items()}


def write_trec(run: Run, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for query, documents in run.items():
            for rank, document in enumerate(documents, 1):
                file.write(f"{_one_word(query)} Q0 {_one_word(document)} {rank} {_score(rank)} {path.stem}\n")


def _score(rank: int) -> float:
    """trec_eval sorts by score and breaks ties its own way, so only a score made from the rank keeps our order."""
    return float(RUN_DEPTH + 1 - rank)


def _one_word(identifier: str) -> str:
    return "".join(quote(character) if character.isspace() else character for character in identifier)
