"""Boolean and phrase queries against a matcher that reads every word of every document."""

import functools
import random
from collections import Counter
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hybrid import Settings
from hybrid.documents.model import Document, Passage
from tests.lexical.exhaustive import build_index, search_of

STEMS = {"cat": "cat", "cats": "cat", "dog": "dog", "the": "the", "catalog": "catalog", "кот": "кот", "коты": "кот"}
STEMS |= {f"w{number}": f"w{number}" for number in range(12)}
WORDS = list(STEMS)
LITERAL = Settings(typos=False)

# Documents, segments, the share deleted, and the most words in a passage.
SHAPES = [(30, 1, 0, 3), (400, 3, 0.2, 2), (250, 2, 0.1, 12), (12, 1, 0, 200)]


class Query(NamedTuple):
    text: str
    matches: object
    """Tells from a document's runs of words, by field, whether it matches."""


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return functools.cache(lambda shape: build(tmp_path_factory.mktemp("index"), *shape))


def build(folder, count, segments, deleted_share, most_words):
    rng, documents, runs = random.Random(count), [], {}

    def words(most):
        return rng.choices(WORDS, [1 / (rank + 1) for rank in range(len(WORDS))], k=rng.randint(0, most))

    for _ in range(count):
        fields = {"body": [[]], "title": [words(3)], "name": [words(2)], "heading": []}
        passages = []
        for line in range(rng.choice([1, 1, 2, 6, 30])):
            text, breaks = "", []
            for word in words(most_words):
                if rng.random() < 0.05:
                    breaks.append(len(text))
                    fields["body"].append([])
                text += word + rng.choice([" ", " ", "\n", ", "])
                fields["body"][-1].append(word)
            headings = [each for each in (words(2), words(1)) if each and rng.random() < 0.2]
            fields["heading"] += headings
            passages.append(Passage(text + ".", line, " › ".join(map(" ".join, headings)), "", tuple(breaks)))
        suffix = rng.choice(["md", "txt"])
        path, name = f"/{rng.choice('ab')}/{rng.random()}.{suffix}", f"{' '.join(fields['name'][0])}.{suffix}"
        documents.append(Document(path, " ".join(fields["title"][0]), passages, name=name))
        runs[path] = fields | {"path": path}
    reader, live = build_index(folder, documents, segments, deleted_share, rng)
    return reader, {each.id: runs[each.id] for each in live}


def leaf(field, text, holds):
    names = [field] if field else ["body", "title", "name", "heading"]
    text = f"{field}:{text}" if field else text
    return Query(text, lambda document: any(holds(run) for name in names for run in document[name]))


def word_query(field, word):
    return leaf(field, word, lambda run: STEMS[word] in map(STEMS.get, run))


def form_query(field, word):
    return leaf(field, f"={word}", lambda run: word in run)


def prefix_query(field, prefix):
    return leaf(field, f"{prefix}*", lambda run: any(each.startswith(prefix) for each in run))


def phrase_query(field, words):
    return leaf(
        field, f'"{" ".join(words)}"', lambda run: any(run[at : at + len(words)] == words for at in range(len(run)))
    )


def near_query(field, words, slack):
    wanted, width = Counter(map(STEMS.get, words)), len(words) + slack

    def holds(run):
        starts = (at for at, each in enumerate(run) if STEMS[each] in wanted)
        return any(wanted <= Counter(map(STEMS.get, run[at : at + width])) for at in starts)

    return leaf(field, f'"{" ".join(words)}"~{slack}', holds)


def joined(operator, parts):
    test = all if operator == "AND" else any
    text = f" {operator} ".join(part.text for part in parts)
    return Query(f"({text})", lambda document: test(part.matches(document) for part in parts))


def negated(spelling, part):
    return Query(spelling.format(part.text), lambda document: not part.matches(document))


field, word = st.sampled_from(["", "", "", "", "title", "heading", "name"]), st.sampled_from(WORDS)
words = st.lists(st.sampled_from(WORDS[:7]) | word, min_size=2, max_size=4)
phrases = st.builds(phrase_query, field, words) | st.builds(near_query, field, words, st.sampled_from([0, 1, 5, 70]))
leaves = st.one_of(
    phrases,
    st.builds(word_query, field, word),
    st.builds(form_query, field, word),
    st.builds(prefix_query, field, st.sampled_from(["c", "cat", "cata", "w1", "ко", "zz"])),
    st.just(Query("ext:md", lambda document: document["path"].endswith(".md"))),
    st.just(Query("path:a", lambda document: document["path"].startswith("/a/"))),
)
trees = st.recursive(
    leaves,
    lambda inner: (
        st.builds(joined, st.sampled_from(["AND", "OR"]), st.lists(inner, min_size=2, max_size=3))
        | st.builds(negated, st.sampled_from(["(NOT {})", "(-({}))"]), inner)
    ),
    max_leaves=6,
)


def check(corpus, shape, text, matches):
    reader, documents = corpus(shape)
    search = search_of(reader, text, LITERAL)
    found = [search.view.snapshot.passage(each.passage).document_id for each in search.rank(10_000)]
    expected = [path for path, document in documents.items() if matches(document)]
    assert sorted(found) == expected
    assert len(search.matching_documents(search.dense_within, 10_000)) == len(expected)


@settings(max_examples=800)
@given(st.sampled_from(SHAPES), phrases)
def test_phrases(corpus, shape, query):
    check(corpus, shape, *query)


@settings(max_examples=800)
@given(st.sampled_from(SHAPES), st.lists(st.tuples(st.sampled_from("++-"), trees), min_size=1, max_size=3))
def test_trees(corpus, shape, parts):
    text = " ".join(sign + query.text for sign, query in parts)
    check(corpus, shape, text, lambda document: all(query.matches(document) == (sign == "+") for sign, query in parts))


@given(st.sampled_from(SHAPES), st.lists(leaves, min_size=3, max_size=3))
def test_and_binds_tighter_than_or(corpus, shape, parts):
    one, two, three = parts
    text = f"{one.text} OR {two.text} AND NOT {three.text}"
    check(corpus, shape, text, lambda each: one.matches(each) or (two.matches(each) and not three.matches(each)))
