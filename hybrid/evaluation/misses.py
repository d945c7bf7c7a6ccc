"""Which side found each relevant document, and why the other did not."""

from collections import Counter

from hybrid.child import JobOverError
from hybrid.diagnosis.why import diagnose
from hybrid.evaluation.bench import Bench
from hybrid.evaluation.runs import MODES, ndcg_measure, run_queries
from hybrid.findings import Hurt, Miss, MissReport
from hybrid.progress import Job
from hybrid.results import Cause
from hybrid.search.target import Target
from hybrid.settings import Settings

_GONE = Cause("not_indexed", "it is not in the index")


def miss_report(bench: Bench, settings: Settings, k: int, job: Job) -> MissReport:
    rankings = run_queries(bench, settings, k, job, depth=k).rankings
    relevant = [
        (query, name, grade) for query, grades in bench.grades.items() for name, grade in grades.items() if grade > 0
    ]
    found = dict.fromkeys(("both", "words", "meaning", "neither"), 0)
    misses = []
    for done, (query, name, grade) in enumerate(relevant):
        job.report("diagnosing", done, len(relevant))
        if job.over:
            raise JobOverError
        by_words, by_meaning, by_fusion = (name in rankings[mode][query] for mode in MODES)
        found_by = ("neither", "meaning", "words", "both")[2 * by_words + by_meaning]
        found[found_by] += 1
        if by_words and by_meaning and by_fusion:
            continue
        causes, rank = dict.fromkeys(("lexical", "dense", "fused"), _GONE), None
        if name in bench.documents:
            why = diagnose(bench.search(query, "hybrid", settings), Target(name, [bench.documents[name]]), k)
            verdicts, rank = {"lexical": why.lexical, "dense": why.dense, "fused": why.fused}, why.fused.rank
            causes = {side: Cause(each.cause, each.message) for side, each in verdicts.items() if each.cause != "found"}
        misses.append(Miss(bench.queries[query], name, grade, found_by, rank, causes))

    counts = {
        side: Counter(miss.causes[side].code for miss in misses if side in miss.causes)
        for side in ("lexical", "dense", "fused")
    }
    ndcg = zip(*(bench.measure(rankings[mode], [ndcg_measure(bench, k)])[0].tolist() for mode in MODES), strict=True)
    rows = (Hurt(text, *values) for text, values in zip(bench.queries.values(), ndcg, strict=True))
    hurt = sorted((each for each in rows if each.loss > 1e-9), key=lambda each: -each.loss)
    return MissReport(k, found, {side: dict(each.most_common()) for side, each in counts.items()}, misses, hurt)
