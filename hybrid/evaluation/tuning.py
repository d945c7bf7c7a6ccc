"""Searches a grid of settings on judged queries, and tests the winner on queries that did not choose it."""

from collections import defaultdict
from dataclasses import replace
from itertools import islice, product

import numpy as np

from hybrid.errors import HybridError
from hybrid.evaluation.bench import Bench, Run, paired_p
from hybrid.evaluation.runs import ndcg_measure
from hybrid.findings import Shift, Tuning
from hybrid.progress import Job
from hybrid.settings import Settings

MIN_QUERIES = 10

_K, _FOLDS, _LEVEL = 10, 5, 0.1
_K1, _B = (0.6, 1.2, 2.0), (0.3, 0.75, 0.95)
_CONSTANTS, _LEXICAL_WEIGHTS = (2, 10, 60), (0.25, 0.5, 1.0, 2.0, 4.0)


def tune(bench: Bench, current: Settings, job: Job) -> Tuning:
    if len(bench.queries) < MIN_QUERIES:
        raise HybridError(
            f"{len(bench.queries)} queries are judged; tuning needs {MIN_QUERIES}, and is sure only with 50"
        )
    scorings = [replace(current, k1=k1, b=b) for k1, b in product(_K1, _B)]
    grid = {
        scoring: [
            replace(scoring, rrf_constant=constant, lexical_weight=weight, dense_weight=1.0)
            for constant, weight in product(_CONSTANTS, _LEXICAL_WEIGHTS)
        ]
        for scoring in scorings
    }
    grid = {current: [], **grid}
    grid[current] = [current, *grid[current]]  # first, so that it wins ties

    runs: dict[Settings, Run] = defaultdict(dict)
    for done, query in enumerate(bench.queries):
        job.report("evaluating", done, len(bench.queries))
        for scoring, fusions in grid.items():
            search = bench.search(query, "hybrid", scoring)
            search.rank(_K)
            for settings in fusions:
                runs[settings][query] = bench.ids_of(list(islice(search.fused(settings), _K)))
    tried = list(runs)
    values = np.vstack([bench.measure(run, [ndcg_measure(bench, _K)]) for run in runs.values()])

    fold = np.random.default_rng(0).permutation(len(bench.queries)) % _FOLDS
    held_out = np.empty(len(fold))
    for each in range(_FOLDS):
        held_out[fold == each] = values[values[:, fold != each].mean(axis=1).argmax(), fold == each]
    gains, best = held_out - values[0], int(values.mean(axis=1).argmax())
    p = paired_p(gains)
    shifts = (
        Shift(*each) for each in zip(bench.queries.values(), values[0].tolist(), values[best].tolist(), strict=True)
    )
    return Tuning(
        settings=tried[best],
        queries=len(fold),
        before=float(values[0].mean()),
        after=float(values[best].mean()),
        held_out=float(held_out.mean()),
        p=p,
        holds=bool(gains.mean() > 0 and p < _LEVEL),
        shifts=sorted(
            (each for each in shifts if each.after != each.before), key=lambda each: each.before - each.after
        ),
    )
