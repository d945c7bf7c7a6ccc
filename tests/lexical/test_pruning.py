import functools
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hybrid import Settings
from hybrid.documents.model import Document, Passage
from hybrid.indexing.batch import Batch
from hybrid.lexical.index import LexicalIndex
from hybrid.query.parser import parse
from hybrid.store.catalog import Catalog, FileRow, pack_spans
from hybrid.store.snapshot import Snapshot
from tests.lexical.exhaustive import Exhaustive

EDGES = [1, 127, 128, 129, 255, 256, 257, 384]
WORDS = [
    *(f"w{rank}" for rank in range(40)),
    *(f"edge{count}" for count in EDGES),
    "car",
    "cars",
    "угол",
    "уголь",
    "carCars",
    "absent",
]

# Passages, segments, the share of documents deleted, and the most words in a passage: few words make many ties.
SHAPES = [(3, 1, 0, 4), (400, 1, 0, 2), (4097, 1, 0, 30), (9000, 1, 0.3, 3), (14_000, 3, 0.1, 25), (2000, 5, 0.9, 12)]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return functools.cache(lambda shape: build(tmp_path_factory.mktemp("index"), *shape))


def build(folder, count, segments, deleted_share, most_words):
    rng = random.Random(count)
    zipf = [1 / (rank + 1) ** 1.5 for rank in range(40)] + [0] * len(EDGES) + [0.05, 0.02, 0.05, 0.1, 0.02, 0]
    texts = [rng.choices(WORDS, zipf, k=rng.randint(0, most_words)) for _ in range(count)]
    for edge in EDGES:
        for words in rng.sample(texts, min(edge, count)):
            words.append(f"edge{edge}")
    for words in rng.sample(texts, 3):
        words += ["w1"] * rng.choice([254, 255, 300])  # around the largest frequency that a bound can hold

    files = {}
    while texts:
        size = rng.choice([1, 1, 1, 2, 5, 40])
        files[f"/{rng.random()}".encode()], texts = [" ".join(words) + "." for words in texts[:size]], texts[size:]
    catalog = Catalog(folder)
    batch = Batch(catalog)
    for number, (path, passages) in enumerate(files.items(), 1):  # not in the order of paths
        spans = []
        batch.add(Document(path.decode(), "", [Passage(text, n, "") for n, text in enumerate(passages)]), spans)
        batch.rows.append(FileRow(path, 1, True, 0, "", pack_spans(spans)))
        if number % (len(files) // segments + 1) == 0:
            batch.commit()
    batch.commit()
    batch.removed = [path for path in files if rng.random() < deleted_share]
    live = sorted(set(files) - set(batch.removed))
    batch.commit()

    snapshot = Snapshot(folder, catalog.read())
    names = [(path.decode(), number) for path in live for number in range(len(files[path]))]
    return snapshot, LexicalIndex(snapshot), Exhaustive([(path, text) for path in live for text in files[path]]), names


@settings(max_examples=1500)
@given(
    shape=st.sampled_from(SHAPES),
    terms=st.lists(
        st.tuples(st.sampled_from(["", "", "", "", "", "=", "+"]), st.sampled_from(WORDS)), min_size=1, max_size=10
    ),
    k=st.sampled_from([1, 2, 10, 100, 129, 20_000]),
    k1=st.sampled_from([0, 1.2, 1000]) | st.floats(0, 5),
    b=st.sampled_from([0, 0.75, 1]) | st.floats(0, 1),
    by_document=st.booleans(),
    all_words=st.sampled_from([False, False, False, True]),
)
def test_pruned_top_k_equals_exhaustive_scoring(corpus, shape, terms, k, k1, b, by_document, all_words):
    snapshot, index, oracle, names = corpus(shape)
    text, knobs = " ".join(map("".join, terms)), Settings(k1=k1, b=b, all_words=all_words)
    query = parse(text)
    required = index.required_documents(query.terms, all_words)
    ranking = index.top(query.terms, knobs, k, by_document=by_document, within=required and required.documents)

    expected = oracle.rank(text, knobs, by_document)[:k]
    assert ranking.scores.tolist() == [score for _, score in expected]
    found = [snapshot.passage(passage) for passage in ranking.passages[:150].tolist()]
    assert [(each.document_id, each.passage.line) for each in found] == [names[number] for number, _ in expected[:150]]
    assert index.document_frequencies(query.terms) == [len(oracle.postings[term.label]) for term in query.terms]


def test_pruning_scores_few_of_the_matching_passages(corpus):
    _, index, oracle, _ = corpus(SHAPES[4])
    ranking = index.top(parse("w0 w1 w30").terms, Settings(), 10, by_document=False)
    assert 10 <= ranking.passages_scored < len(oracle.rank("w0 w1 w30", Settings())) / 10
    assert ranking.postings_scanned > 0


def test_a_floor_keeps_exactly_what_reaches_it(corpus):
    _, index, _, _ = corpus(SHAPES[3])
    terms = parse("w2 w5").terms
    everything = index.top(terms, Settings(), 10**6, by_document=True)
    floor = everything.scores[50]
    above = index.top(terms, Settings(), 10**6, by_document=True, floor=round(floor * 2**32))
    assert np.array_equal(above.passages, everything.passages[everything.scores >= floor])
