import functools
import random

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hybrid import Settings
from hybrid.compiled.memory import address_of
from hybrid.documents.model import Document, Passage
from hybrid.lexical.cursor import CURSOR, open_cursor, seek
from hybrid.lexical.dictionary import SEGMENT
from hybrid.lexical.postings_writer import encode_one_list
from tests.lexical.exhaustive import Exhaustive, build_index, search_of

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

    def name():
        return " ".join(rng.choices(WORDS, zipf, k=rng.choice([0, 0, 1, 2, 4])))

    documents = []
    while texts:
        size = rng.choice([1, 1, 1, 2, 5, 40])
        passages = [Passage(" ".join(words) + ".", n, name()) for n, words in enumerate(texts[:size])]
        documents.append(Document(f"/{rng.random()}", name(), passages, name=f"{name()}.txt"))
        texts = texts[size:]
    reader, live = build_index(folder, documents, segments, deleted_share, rng)
    (folder / "synonyms.txt").write_text("w3, w20, w0 w1\ncar => w7, edge129\nw2 w4, w30\n")
    return reader, Exhaustive(live), str(folder / "synonyms.txt")


word = st.sampled_from(WORDS)
piece = st.one_of(
    word,
    word,
    word,
    st.sampled_from(WORDS[:6]),
    st.builds(str.format, st.sampled_from(["={}", "+{}", "-{}", "{}*", "{}~1", "title:{}", "heading:{}"]), word),
    st.builds(str.format, st.sampled_from(['"{} {}"', "{}-{}", "«{} {}»"]), *[st.sampled_from(WORDS[:4])] * 2),
    st.sampled_from(["w", "ed", "edgg", "carz", "угло"]),
)
knobs = st.fixed_dictionaries(
    {
        "scorer": st.sampled_from(["bm25f", "bm25f", "bm25f", "bm25", "tfidf"]),
        "k1": st.sampled_from([0, 1.2, 1000]) | st.floats(0.001, 5),
        "b": st.sampled_from([0, 0.75, 1]) | st.floats(0, 1),
        "title_weight": st.sampled_from([0, 1, 3, 100]),
        "name_weight": st.sampled_from([0, 0.2, 2]),
        "proximity": st.sampled_from([0, 0.3, 10]),
        "all_words": st.sampled_from([False, False, False, True]),
    }
)


@settings(max_examples=1200)
@given(
    shape=st.sampled_from(SHAPES),
    pieces=st.lists(piece, min_size=1, max_size=3) | st.lists(piece, min_size=1, max_size=10),
    k=st.sampled_from([1, 2, 10, 100, 129, 20_000]),
    knobs=knobs,
    by_document=st.booleans(),
    typing=st.booleans(),
)
def test_pruned_top_k_equals_exhaustive_scoring(corpus, shape, pieces, k, knobs, by_document, typing):
    reader, oracle, synonyms = corpus(shape)
    chosen = Settings(**knobs, synonyms=synonyms)
    search = search_of(reader, " ".join(pieces), chosen, typing=typing)
    snapshot, index, within = search.view.snapshot, search.view.lexical, search.lexical_within
    ranking = index.top(search.clauses, chosen, k, by_document=by_document, within=within)

    allowed = within if within is None else set(snapshot.layout.order[within].tolist())
    expected = oracle.rank(search.clauses, chosen, by_document, allowed)[:k]
    assert ranking.scores.tolist() == [score for _, score in expected]
    found = [snapshot.passage(passage) for passage in ranking.passages[:150].tolist()]
    assert [(each.document_id, each.passage.line) for each in found] == [oracle.names[n] for n, _ in expected[:150]]

    order = np.argsort(ranking.passages[:20])
    explained = index.explain(search.clauses, chosen, ranking.passages[order])
    assert (explained.totals / 2**32).tolist() == ranking.scores[order].tolist()


def test_pruning_scores_few_of_the_matching_passages(corpus):
    reader, oracle, _ = corpus(SHAPES[4])
    for chosen in (Settings(scorer="bm25"), Settings()):
        search = search_of(reader, "w0 w1 w30", chosen)
        ranking = search.rank_passages(10)
        assert 10 <= ranking.passages_scored < len(oracle.rank(search.clauses, chosen)) / 10
        assert ranking.postings_scanned > 0


def test_a_floor_keeps_exactly_what_reaches_it(corpus):
    search = search_of(corpus(SHAPES[3])[0], "w2 w5", Settings())
    top = functools.partial(search.view.lexical.top, search.clauses, Settings(), 10**6, by_document=True)
    everything = top()
    floor = everything.scores[50]
    assert np.array_equal(top(floor=round(floor * 2**32)).passages, everything.passages[everything.scores >= floor])


@given(st.lists(st.sampled_from([1, 2, 300, 2**15, 2**15 + 1, 70_000]), min_size=1, max_size=3), st.integers(0, 99))
def test_gaps_of_any_width_decode(widest, seed):
    rng = np.random.default_rng(seed)
    passages = np.cumsum(np.concatenate([rng.integers(1, most + 1, 128) for most in widest])) - 1
    encoded, _ = encode_one_list(passages, np.ones_like(passages), np.ones(passages[-1] + 1, np.uint16))
    assert np.array_equal(decoded(encoded, np.zeros(1, SEGMENT), np.empty(1, CURSOR), len(passages)), passages)


@numba.njit
def decoded(encoded, segments, cursors, count):
    passages = np.empty(count, np.int64)
    open_cursor(cursors[0], segments[0], address_of(encoded), False)
    for place in range(count):
        passages[place] = seek(cursors[0], passages[place - 1] + 1 if place else 0)
    return passages
