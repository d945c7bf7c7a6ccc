import functools
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hybrid import Settings
from hybrid.documents.model import Document, Passage
from hybrid.search.shortcut import rank_plain_words
from tests.lexical.exhaustive import build_index, search_of

WORDS = ["the", "car", "Cars", "driver", "w1", "42", "ёж", "ежи", "и", "young", "rare"]
WEIGHTS = [1 / (rank + 1) ** 2 for rank in range(len(WORDS))]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    @functools.cache
    def build(is_flat, segments):
        rng = random.Random(segments)

        def text(most):
            return " ".join(rng.choices(WORDS, WEIGHTS, k=rng.randint(1, most)))

        documents = [
            Document(f"/{number}", "", [Passage(text(30), 1, "")])
            if is_flat
            else Document(f"/{number}", text(4), [Passage(text(30), 1, text(2)) for _ in range(3)], name=text(4))
            for number in range(1500)
        ]
        return build_index(tmp_path_factory.mktemp("index"), documents, segments, 0.1, rng)[0]

    return build


@settings(max_examples=1000)
@given(
    is_flat=st.booleans(),
    segments=st.sampled_from([1, 4]),
    words=st.lists(st.sampled_from([*WORDS, *WORDS, "drivr", "absent", "IT", "carCars"]), min_size=1, max_size=4),
    shape=st.sampled_from([("{}", " "), ("{}?", " "), ("{} ", " "), ("+{}", " +"), ("+{} ", " +"), ('"{}"', " ")]),
    k=st.sampled_from([1, 10, 5000]),
    chosen=st.builds(
        Settings, st.sampled_from(["bm25f", "bm25", "tfidf"]), typos=st.booleans(), all_words=st.booleans()
    ),
)
def test_the_shortcut_declines_or_gives_the_plans_answer(corpus, is_flat, segments, words, shape, k, chosen):
    reader, text = corpus(is_flat, segments), shape[0].format(shape[1].join(words))
    if (quick := rank_plain_words(reader.view(), text, chosen, k)) is not None:
        planned = search_of(reader, text, chosen).rank_passages(k)
        assert (quick.passages.tolist(), quick.scores.tolist()) == (planned.passages.tolist(), planned.scores.tolist())


@pytest.mark.parametrize("text", ["young driver", "Young cars?", "+young +driver", '"the car"'])
def test_everyday_queries_take_it(corpus, text):
    assert len(rank_plain_words(corpus(True, 4).view(), text, Settings(), 3).scores) == 3
