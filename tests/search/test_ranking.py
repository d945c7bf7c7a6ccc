"""Fields, bonuses, scorers, the second stage and the verdict on weak matches."""

import json
import math

import pytest

from hybrid import Settings
from tests.helpers import FOUR_RECORDS, ids, indexed, records

PLAIN, ENGLISH = Settings(scorer="bm25"), Settings(reranker="english")


def test_fields_are_summed_before_they_saturate(folder):
    lines = [{"_id": "1", "title": "fox den", "text": "a fox"}, {"_id": "2", "title": "owl tree", "text": "an owl"}]
    collection = indexed(folder, {"r.jsonl": "\n".join(map(json.dumps, lines))})
    (hit,) = collection.search("fox", "lexical", settings=Settings(title_weight=3)).hits
    (term,) = hit.lexical.terms
    assert (term.tf, term.fields) == (2, {"title": 1})
    assert hit.score == pytest.approx(math.log(2) * 2.2 * (2 + 3) / (2 + 3 + 1.2))


def test_a_title_counts_for_every_passage(folder):
    body = "## Intro\n\n" + "Some words. " * 20 + "\n\n## Waiting\n\nA timeout ends the wait. " + "More words. " * 5
    collection = indexed(
        folder, {"1.md": f"# Sockets\n\n{body}", "2.md": f"# Asyncio\n\n{body}", "3.md": "asyncio " * 3}
    )
    first = collection.search("asyncio timeout", "lexical").hits[0]
    assert (first.id, first.headings, len(first.lexical.terms)) == ("2.md", "Waiting", 2)


def test_words_that_stand_close_earn_a_bonus_and_all_adds_up(folder):
    texts = {"far": "young a b c d e f drivers", "near": "a b c young drivers d e f", "one": "young young young"}
    collection = indexed(folder, {"r.jsonl": records(texts)})
    near, far, one = (hit.lexical for hit in collection.search("young drivers", "lexical").hits)
    terms = sum(term.score for term in near.terms)
    assert (near.bonuses["proximity"], far.bonuses["proximity"]) == pytest.approx((0.3 * terms, 0.3 * terms * 2 / 8))
    assert (near.score, one.bonuses) == (terms + near.bonuses["proximity"], {})
    assert ids(collection, "young drivers", settings=PLAIN)[:2] == ["far", "near"]


@pytest.mark.parametrize("mode", ["lexical", "hybrid"])
@pytest.mark.parametrize("query", ["tax return", "Tax Return.MD", "TaxReturn", "what to bring", "tax retrun"])
def test_a_name_or_title_comes_first(folder, mode, query):
    files = {f"{n} tax return tips.md": f"# Tax return: what to bring {n}\n\nBring the tax return." for n in range(12)}
    collection = indexed(folder, files | {"x/tax_return.md": "# What to bring\n\n" + "Green apples. " * 40}, embed=True)
    first = collection.search(query, mode).hits[0]
    assert first.id == "x/tax_return.md"
    assert sum(term.score for term in first.lexical.terms) + sum(first.lexical.bonuses.values()) == first.lexical.score
    assert mode == "lexical" or first.score == pytest.approx(first.lexical.rrf + first.dense.rrf + first.name_rrf)


@pytest.mark.parametrize(
    ("query", "path"), [("os.path", "b/os.path.rst.txt"), ("b/notes.md", "b/notes.md"), ("Do NOT delete", "keep.md")]
)
def test_other_ways_to_name_a_file(folder, query, path):
    files = {
        "a/notes.md": "notes on os.path: do",
        "b/notes.md": "text",
        "b/os.path.rst.txt": "text",
        "keep.md": "# Do NOT delete",
    }
    assert ids(indexed(folder, files), query)[0] == path


def test_a_title_that_many_share_is_only_a_word(folder):
    collection = indexed(folder, {f"{number}/index.md": "some text" for number in range(11)})
    assert collection.search("index", "lexical").hits[0].lexical.bonuses == {}
    assert collection.search("index.md", "lexical").hits[0].lexical.bonuses.keys() == {"name"}


def test_tf_idf(folder):
    collection = indexed(folder, {"r.jsonl": records(FOUR_RECORDS)})
    (hit,) = collection.search("vector", "lexical", settings=Settings(scorer="tfidf")).hits
    assert hit.score == hit.lexical.terms[0].score == pytest.approx(math.log(1 + 3.5 / 1.5) * math.sqrt(1 / 7))


def test_the_second_stage_reorders_and_leaves_russian_in_place(library):
    query = "who pays more for auto coverage"
    before = library.search(query, k=25).hits
    results = library.search(query, k=25, rerank=True, settings=ENGLISH)
    top = results.hits[:20]
    assert [before[hit.reranked.previous_rank - 1].id for hit in top] == [hit.id for hit in top]
    assert [hit.id for hit in top] != [hit.id for hit in before[:20]]
    assert (top[0].id, results.hits[20:]) == ("money/cars.md", before[20:])
    scores = [hit.reranked.score for hit in top if hit.path.isascii()]
    assert scores == sorted(scores, reverse=True)
    russian = [hit for hit in top if not hit.path.isascii()]
    assert russian
    assert all((hit.reranked.score, hit.reranked.previous_rank) == (None, hit.rank) for hit in russian)
    assert "only English" in results.notes[0]


def test_an_english_reranker_leaves_a_russian_query_alone(library):
    assert ids(library, "страховка машины", "hybrid", rerank=True, settings=ENGLISH) == ids(
        library, "страховка машины", "hybrid"
    )


@pytest.mark.parametrize("query", ["asdkjh qwpoeiru zmxncb", "фывжлдо йцщшук", "zzxq vvbn the", "blorft wuzzle snarg"])
def test_gibberish_is_weak(library, query):
    results = library.search(query)
    assert results.hits
    assert results.weak


@pytest.mark.parametrize(
    "query", ["auto coverage", "как испечь хлеб на закваске", "ERR_POOL_4471", "cannot fall asleep"]
)
def test_a_good_match_by_either_side_is_not_weak(library, query):
    assert not library.search(query).weak


def test_weak_by_words_alone(library):
    assert library.search("qwpoeiru zmxncb water", "lexical").weak
    assert not library.search("sourdough starter hydration", "lexical").weak


def test_a_russian_word_s_derivatives_rank_after_it_and_meet_no_condition(folder):
    collection = indexed(folder, {"1.txt": "испанцы пришли", "2.txt": "испанские гости", "3.txt": "прочий текст"})
    assert ids(collection, "испанских") == ["2.txt", "1.txt"]
    assert ids(collection, "+испанских") == ids(collection, "испанских", settings=Settings(kin_weight=0)) == ["2.txt"]


@pytest.mark.parametrize(
    ("typed", "written"), [("докера", "Docker"), ("Гарварде", "Harvard"), ("хлоропласты", "chloroplast")]
)
def test_a_borrowed_word_is_found_in_latin_letters(folder, typed, written):
    collection = indexed(folder, {"1.txt": f"about {written} here", "2.txt": "a doctor in the garden"})
    (hit,) = collection.search(typed, "lexical", settings=Settings(typos=False)).hits
    assert [(term.matched, term.source) for term in hit.lexical.terms] == [(written, "kin")]


def test_kin_that_would_bury_or_mislead_are_left_out(folder):
    texts = dict.fromkeys(range(30), "программа программы") | {"own": "для программистов", "en": "fail, pack"}
    collection = indexed(folder, {"r.jsonl": records(texts)})
    assert (ids(collection, "программист"), ids(collection, "файл папку")) == (["own"], [])
