"""Runs judged queries through the ordinary search, and scores the rankings."""

import time
from collections import defaultdict
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
from ir_measures import AP, RR, Measure, P, R, nDCG

from hybrid.compiled.jit import Array
from hybrid.evaluation.bench import Bench, Run, paired_p
from hybrid.evaluation.query_log import percentiles
from hybrid.progress import Job
from hybrid.query.tree import Phrase
from hybrid.search.pipeline import Search
from hybrid.settings import Mode, Settings
from hybrid.text.analyzer import is_russian

RUN_DEPTH = 1000
MODES: tuple[Mode, ...] = ("lexical", "dense", "hybrid")

Metrics = dict[str, dict[str, Any]]


class Runs(NamedTuple):
    rankings: dict[Mode, Run]
    latency_ms: dict[Mode, list[float]]
    """Of the first k, with the query's encoding."""
    groups: dict[str, dict[str, list[int]]]
    """By what divides them, and by name: the queries' places."""


def run_queries(bench: Bench, settings: Settings, k: int, job: Job, depth: int = RUN_DEPTH) -> Runs:
    runs = Runs({mode: {} for mode in MODES}, defaultdict(list), defaultdict(lambda: defaultdict(list)))
    for place, query in enumerate(bench.queries):
        job.report("evaluating", place, len(bench.queries))
        encoding_ms = 0.0
        for mode in MODES:
            start = time.perf_counter()
            search = bench.search(query, mode, settings)
            ranked = search.rank(k)
            # The encoder remembers the query, so the last mode is charged what the one before paid.
            runs.latency_ms[mode].append((time.perf_counter() - start) * 1000 + encoding_ms)
            encoding_ms = search.latency_ms.get("encode", 0.0)
            runs.rankings[mode][query] = bench.ids_of((search.rank(depth) if depth > k else ranked)[: max(depth, k)])
        for division, names in _groups_of(search).items():
            for name in names:
                runs.groups[division][name].append(place)
    return runs


def ndcg_measure(bench: Bench, k: int, exponential: bool = False) -> Measure:
    grades = {grade for each in bench.grades.values() for grade in each.values()}
    return nDCG(gains={grade: 2 ** min(max(grade, 0), 20) - 1 for grade in grades}) @ k if exponential else nDCG @ k


def summarize(bench: Bench, runs: Runs, k: int, exponential: bool) -> Metrics:
    """Means over all judged queries."""
    measures = {f"recall@{cutoff}": R @ cutoff for cutoff in sorted({k, 10, 100, RUN_DEPTH})}
    measures |= {f"precision@{k}": P @ k, "map": AP, "mrr": RR}
    ndcg = {mode: bench.measure(run, [ndcg_measure(bench, k, exponential)])[0] for mode, run in runs.rankings.items()}
    metrics: Metrics = {}
    for mode, run in runs.rankings.items():
        means = bench.measure(run, list(measures.values())).mean(axis=1).tolist()
        metrics[mode] = {
            f"ndcg@{k}": float(ndcg[mode].mean()),
            **dict(zip(measures, means, strict=True)),
            "empty": float(np.mean([not ids for ids in run.values()])),
            "latency_ms": percentiles(runs.latency_ms[mode]),
            "versus": {},
            **{f"by_{division}": _by_group(ndcg[mode], groups, k) for division, groups in runs.groups.items()},
        }
    for one, other in permutations(MODES, 2):
        differences = ndcg[one] - ndcg[other]
        metrics[one]["versus"][other] = {"difference": float(differences.mean()), "p": paired_p(differences)}
    return metrics


def _by_group(values: Array, groups: dict[str, list[int]], k: int) -> dict[str, dict[str, float]]:
    return {
        name: {"queries": len(places), f"ndcg@{k}": float(values[places].mean())}
        for name, places in sorted(groups.items())
    }


def _groups_of(search: Search) -> dict[str, list[str]]:
    pieces, plan = search.query.natural_text.split(), search.plan
    scripts = {is_russian(word.form) for word in search.query.words or plan.terms if word.form[-1:].isalpha()}
    kinds = {
        "phrase": any(isinstance(term, Phrase) for term in search.query.terms),
        "identifier": any(map(_is_identifier, pieces)),
        "corrected": bool(plan.corrected.corrections),
    }
    return {
        "language": ["mixed" if len(scripts) > 1 else "russian" if True in scripts else "english"],
        "length": ["1-3 words" if len(pieces) < 4 else "4-7 words" if len(pieces) < 8 else "8+ words"],
        "kind": [name for name, holds in kinds.items() if holds] or ["plain"],
    }


def _is_identifier(piece: str) -> bool:
    """Such as E-0235, max_size, std::vector or applySecrets."""
    has_letter, is_camel = any(map(str.isalpha, piece)), piece[1:] not in (piece[1:].lower(), piece[1:].upper())
    return has_letter and (
        any(map(str.isdigit, piece)) or "_" in piece or "::" in piece or (is_camel and piece.isalpha())
    )
