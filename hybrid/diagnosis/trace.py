"""What the engine did for a query. The kernel is run again, and asked for the counts that it keeps anyway."""

import numpy as np

from hybrid.diagnosis.analysis import analysis_of
from hybrid.findings import TermTrace, Trace
from hybrid.lexical.lookup import term_count
from hybrid.lexical.maxscore import BLOCKS, BLOCKS_READ, CEILING, ESSENTIAL, POSTINGS, TRACE_COLUMNS, WINDOWS
from hybrid.results import Results
from hybrid.search.pipeline import Search
from hybrid.store.top_k import SCORE_UNIT


def trace_of(search: Search, results: Results) -> Trace:
    lexical, settings, within = search.view.lexical, search.settings, search.lexical_within
    clauses = search.clauses if search.mode != "dense" else []
    sizes = [term_count(clause, settings.form_share * settings.is_full) for clause in clauses]
    counts = np.zeros((sum(sizes), TRACE_COLUMNS), np.int64)
    lexical.top(clauses, settings, search.asked_depth, by_document=search.by_document, within=within, trace=counts)

    terms, names = [], [*(term.written for term in results.query_terms), "(its name)"]
    for name, rows in zip(names, np.split(counts, np.cumsum(sizes)[:-1]) if sizes else (), strict=False):
        total, most = rows.sum(axis=0).tolist(), rows.max(axis=0, initial=0).tolist()
        skipped = total[BLOCKS] - total[BLOCKS_READ]
        terms.append(
            TermTrace(
                name,
                total[POSTINGS],
                total[CEILING] / SCORE_UNIT,
                total[BLOCKS],
                skipped,
                most[WINDOWS],
                most[ESSENTIAL],
            )
        )
    _, matches = lexical.spread(clauses, settings, 1)
    stats = results.stats
    work = stats.passages_scored, stats.probes, stats.two_pointer_steps
    return Trace(analysis_of(search.text, search.query), stats.latency_ms, terms, int(np.count_nonzero(matches)), *work)
