"""Where in the collection each term of a query occurs, and what the collection has in place of one that does not."""

import contextlib
from collections import Counter
from dataclasses import replace

from hybrid.dense.encoder import Encoder
from hybrid.dense.index import DenseIndex
from hybrid.diagnosis.word_pairs import closeness_of
from hybrid.errors import ModelUnavailableError
from hybrid.findings import TermStrip
from hybrid.progress import Job
from hybrid.query.tree import ANY_FIELD
from hybrid.results import Results
from hybrid.search.pipeline import Search
from hybrid.text.analyzer import stem, telling_words

MAX_STRIPS = 12

_CLOSEST = 3
_PASSAGES_READ, _WORDS_TRIED = 6, 120
_MIN_CLOSENESS = 0.3


def term_strips(search: Search, results: Results, bins: int) -> list[TermStrip]:
    """The word being typed counts with its completions, and ends in an ellipsis."""
    lexical = search.view.lexical
    unfinished = search.query.unfinished.form if search.query.unfinished and results.completions else None
    counts, _ = lexical.spread(search.plan.clauses[:MAX_STRIPS], search.settings, bins)
    return [
        TermStrip(term.written + "…" * (term.word == unfinished), term.df, lexical.idf(term.df), row)
        for term, row in zip(results.query_terms[:MAX_STRIPS], counts.tolist(), strict=False)
    ]


def with_closest_words(search: Search, strip: TermStrip, job: Job) -> TermStrip:
    if strip.df or not strip.term.isalpha():
        return strip
    near = search.view.lexical.expansions.similar_words(strip.term, ANY_FIELD, 1 if len(strip.term) < 5 else 2)
    by_meaning = []
    with contextlib.suppress(ModelUnavailableError):
        if search.dense is not None and search.vector is not None:
            encoder = search.reader.model.interactive_encoder()
            by_meaning = closest_in_meaning(search.dense, encoder, strip.term, job)[:_CLOSEST]
    return replace(strip, by_spelling=[each.form for each in near[:_CLOSEST]], by_meaning=by_meaning)


def closest_in_meaning(dense: DenseIndex, encoder: Encoder, word: str, job: Job) -> list[str]:
    """Embedding the whole vocabulary would take minutes, so the candidates come from the word's nearest passages."""
    passages = dense.top(encoder.encode_query(word), _PASSAGES_READ, by_document=False).passages.tolist()
    tokens = [token for each in passages for token in telling_words(dense.snapshot.passage(each).passage.text)]
    form_of, own = {token.stem: token.form for token in reversed(tokens)}, stem(word)
    forms = [
        form_of[each] for each, _ in Counter(token.stem for token in tokens).most_common(_WORDS_TRIED) if each != own
    ]
    if not forms:
        return []
    closeness = closeness_of([word], forms, encoder, job)[0]
    return [forms[at] for at in closeness.argsort()[::-1] if closeness[at] >= _MIN_CLOSENESS]
