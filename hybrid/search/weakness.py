"""Judges whether neither side found anything good."""

from hybrid.dense.nonsense import measure_noise, probe_vectors
from hybrid.query.spelling import is_known_word
from hybrid.query.tree import Word
from hybrid.results import QueryTerm, TermScore
from hybrid.search.pipeline import Search

_GOOD_COVERAGE = 0.5  # of the idf of the query's words
_GOOD_MARGIN_OF_ONE_WORD, _GOOD_MARGIN = 0.03, 0.17  # one word lies nearer to nonsense than a sentence does
_GOOD_MARGIN_OF_NONSENSE = 0.3  # words that neither the index nor a dictionary has


def is_weak(search: Search, terms: list[QueryTerm], best: list[TermScore] | None) -> bool:
    """`best` has the terms of the first hit by words. `terms` are those of the search's plan."""
    plan = search.plan
    if plan.examples:  # nobody expects another file to have most of their words
        return False
    words = [
        (plan.typed(term), term.form, each.df)
        for term, each in zip(plan.terms, terms, strict=True)
        if isinstance(term, Word) and not term.is_part
    ]
    idf, matched = search.view.lexical.idf, {term.typed for term in best or ()}
    covered = sum(idf(df) for typed, _, df in words if typed in matched)
    if best is not None and covered >= _GOOD_COVERAGE * sum(idf(df) for _, _, df in words):
        return False
    nonsense = sum(not df and form.isalpha() and not is_known_word(form) for _, form, df in words)
    if search.dense is None or search.vector is None or not len(search.dense_ranking.scores):
        return 0 < len(words) <= 2 * nonsense

    dense, model = search.dense, search.reader.model
    if dense.noise is None:
        probes = probe_vectors(model.interactive_encoder(), model.spec.folder)
        dense.noise = measure_noise(probes, lambda probe: float(dense.top(probe, 1, by_document=False).scores[0]))
    margin = dense.noise.margin(search.vector, float(search.dense_ranking.scores[0]))
    if 0 < len(words) == nonsense:
        return margin < _GOOD_MARGIN_OF_NONSENSE
    return margin < (_GOOD_MARGIN if len(words) > 1 else _GOOD_MARGIN_OF_ONE_WORD)
