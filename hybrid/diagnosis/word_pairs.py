"""Pairs each word of the query with the word of a passage that the model finds closest: auto ≈ car."""

from weakref import WeakKeyDictionary

import numpy as np

from hybrid.child import JobOverError
from hybrid.dense.encoder import Encoder
from hybrid.dense.geometry import Vectors, unit_rows
from hybrid.progress import Job
from hybrid.query.tree import Query
from hybrid.results import Span, WordPair
from hybrid.text.analyzer import analyze
from hybrid.text.stop_words import STOP_WORDS

# Raw cosines say little: unrelated words reach 0.8. What all words share is estimated from these and taken away.
_BACKGROUND = """
window seven quickly bring yellow river because machine often mother paper history number open music different
окно семь быстро принести жёлтый река потому станок часто мать бумага история число открыть музыка разный
"""
_MIN_CLOSENESS = 0.4
_MAX_QUERY_WORDS = 24
_CHUNK_WORDS = 8  # a query that arrives meanwhile waits for one chunk
_MAX_CACHED_WORDS = 20_000

_vectors: WeakKeyDictionary[Encoder, dict[str, Vectors]] = WeakKeyDictionary()


def words_of(query: Query) -> list[str]:
    words = [word for term in query.terms for word in term.form.split()]
    return list(dict.fromkeys(word for word in words if len(words) == 1 or word not in STOP_WORDS))


def closeness_of(asked: list[str], forms: list[str], encoder: Encoder, job: Job) -> Vectors:
    """A row for each asked word."""
    shared = _embed(_BACKGROUND.split(), encoder, job).mean(axis=0)
    return unit_rows(_embed(asked, encoder, job) - shared) @ unit_rows(_embed(forms, encoder, job) - shared).T


def pair_words(asked: list[str], text: str, encoder: Encoder, job: Job) -> tuple[list[WordPair], list[Span]]:
    """The pairs, and where their words stand in the text."""
    tokens = [token for token in analyze(text) if token.form not in STOP_WORDS and token.form.isalpha()]
    written = {token.form: text[token.start : token.end] for token in reversed(tokens)}
    asked = asked[:_MAX_QUERY_WORDS]
    if not asked or not written:
        return [], []
    forms = list(written)
    closeness = closeness_of(asked, forms, encoder, job)
    left, right = _embed(asked, encoder, job), _embed(forms, encoder, job)
    best = {row: int(closeness[row].argmax()) for row in range(len(asked)) if closeness[row].max() >= _MIN_CLOSENESS}
    pairs = [
        WordPair(asked[row], written[forms[at]], min(float(left[row] @ right[at]), 1.0)) for row, at in best.items()
    ]
    paired = {forms[at] for at in best.values()}
    stems = {token.stem for token in tokens if token.form in paired}
    return pairs, [(token.start, token.end) for token in tokens if token.stem in stems]


def _embed(words: list[str], encoder: Encoder, job: Job) -> Vectors:
    if len(_vectors.get(encoder, ())) > _MAX_CACHED_WORDS:
        _vectors[encoder] = {}
    known = _vectors.setdefault(encoder, {})
    unknown = [word for word in words if word not in known]
    for start in range(0, len(unknown), _CHUNK_WORDS):
        if job.over:
            raise JobOverError
        chunk = unknown[start : start + _CHUNK_WORDS]
        known.update(zip(chunk, encoder.encode(chunk, encoder.manifest.query_prompt, job), strict=True))
    return np.stack([known[word] for word in words])
