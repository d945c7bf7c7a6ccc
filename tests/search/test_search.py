import math

import pytest

from hybrid import HybridError, Settings
from hybrid.results import to_json
from tests.helpers import FOUR_RECORDS, ids, indexed, records, write


@pytest.fixture
def four(folder):
    return indexed(folder, {"records.jsonl": records(FOUR_RECORDS)}, embed=True)


def test_bm25_scores(four):
    hits = four.search("car automobile insurance", "lexical").hits
    assert [(hit.id, round(hit.score, 3)) for hit in hits] == [("d2", 1.929), ("d1", 1.409), ("d3", 0.705)]
    automobile, insurance = hits[0].lexical.terms
    assert (automobile.term, automobile.matched, automobile.tf, automobile.df) == ("automobil", "automobile", 1, 1)
    assert automobile.idf == pytest.approx(math.log(1 + 3.5 / 1.5))
    assert automobile.score + insurance.score == hits[0].score


def test_k1_and_b_change_per_query(four):
    (hit,) = four.search("vector", "lexical", settings=Settings(k1=2, b=1)).hits
    assert hit.score == pytest.approx(math.log(1 + 3.5 / 1.5) * 3 / (1 + 2 * 7 / 6.25))


def test_meaning_finds_what_words_miss(four):
    assert ids(four, "auto coverage") == []
    hits = four.search("auto coverage", explain=True).hits
    assert {hit.id for hit in hits[:2]} == {"d1", "d2"}
    d1 = next(hit for hit in hits if hit.id == "d1")
    assert (d1.found_by, d1.lexical) == ("meaning", None)
    assert [(pair.term, pair.matched) for pair in d1.dense.terms] == [("auto", "car"), ("coverage", "insurance")]
    assert [d1.text[start:end] for start, end in d1.meaning_matches] == ["car", "insurance"]
    assert next(hit for hit in hits if hit.id == "d4").dense.terms == []


def test_rank_gives_passages(four):
    for mode in ("lexical", "dense", "hybrid"):
        ranking, hits = four.rank("car insurance", mode, k=3), four.search("car insurance", mode, k=3).hits
        assert four.document_ids(ranking.passages) == [hit.id for hit in hits]
        assert ranking.scores.tolist() == [hit.score for hit in hits]


def test_json_has_the_documented_shape(four):
    document = to_json(four.search("auto coverage drivers", explain=True))
    assert (
        document.items()
        >= {"schema": 1, "terms": ["auto", "coverag", "driver"], "corrections": [], "weak": False}.items()
    )
    hit = document["hits"][0]
    assert hit.keys() >= {
        "rank",
        "id",
        "root",
        "path",
        "title",
        "line",
        "location",
        "text",
        "score",
        "lexical",
        "dense",
    }
    assert hit["location"] == {"kind": "line", "label": str(hit["line"])}
    assert hit["lexical"].keys() >= {"rank", "score", "rrf", "passage", "terms", "bonuses"}
    assert hit["dense"]["terms"][0].keys() == {"term", "matched", "score"}
    assert (
        document["stats"].items()
        >= {"embedded": 1, "pending_files": 0, "postings_scanned": 2, "passages_scored": 2}.items()
    )


@pytest.mark.parametrize(
    ("query", "path", "found_by"),
    [
        ("задержали рейс", "travel/delayed-flight.md", "meaning"),
        ("сколько дней отпуска", "work/time-off.md", "meaning"),
        ("leaking faucet", "дом/кран.md", "meaning"),
        ("ERR_POOL_4471", "work/outage.md", "both"),
    ],
)
def test_the_sample_library(library, query, path, found_by):
    assert library.search(query, "dense").hits[0].path == path
    assert next(hit for hit in library.search(query).hits if hit.path == path).found_by == found_by


def test_exact_forms(library):
    assert sorted(ids(library, "договора")) == ["деньги/налоговый-вычет.md", "дом/аренда.md"]
    assert ids(library, "=Договора") == ["дом/аренда.md"]


def test_a_required_word_binds_the_dense_side_too(library):
    assert ids(library, "car insurance +toner", "hybrid") == ["home/printer-drivers.md"]


def test_fused_scores_follow_the_settings(library):
    settings = Settings(adaptive=False, rrf_constant=5, lexical_weight=2, dense_weight=0.5)
    results = library.search("young drivers pay", k=30, settings=settings)
    for hit in results.hits:
        assert hit.score == (2 / (5 + hit.lexical.rank) if hit.lexical else 0) + 0.5 / (5 + hit.dense.rank)
    assert [hit.score for hit in results.hits] == sorted((hit.score for hit in results.hits), reverse=True)


def test_explaining_gives_the_true_rank_on_a_side_that_missed(library):
    query, beyond = "auto coverage of a young driver's car for a year", 0
    deep = {mode: ids(library, query, mode) for mode in ("lexical", "dense")}
    results = library.search(query, k=3, settings=Settings(depth=3), compare=True)
    for hit in map(library.explain, results.lexical_hits + results.dense_hits):
        for mode, side in (("lexical", hit.lexical), ("dense", hit.dense)):
            assert (side.rank if side else None) == (deep[mode].index(hit.id) + 1 if hit.id in deep[mode] else None)
            if side and not side.returned:
                beyond += 1
                assert side.rrf == 0
    assert beyond


def test_one_document_cannot_fill_the_list_but_opens_into_its_passages(folder):
    novel = "\n\n".join(f"Chapter {number}. The ball went on. " + "Music played. " * 60 for number in range(200))
    collection = indexed(folder, {"novel.txt": novel, "note.txt": "a ball " + "and other things " * 100})
    hits = collection.search("ball", "lexical", k=2).hits
    assert [hit.id for hit in hits] == ["novel.txt", "note.txt"]
    inside = collection.search("ball 77", "lexical", k=5, inside=hits[0]).hits
    assert "Chapter 77." in inside[0].text
    assert len({hit.key for hit in inside}) == 5
    assert {hit.id for hit in inside} == {"novel.txt"}


def test_ties_break_on_path_whatever_the_order_of_indexing(folder):
    collection = indexed(folder, {"m.txt": "same words"}, embed=True)
    for name in ("z.txt", "a.txt"):
        write(folder, {name: "same words"})
        collection.update()
    for mode in ("lexical", "dense", "hybrid"):
        assert ids(collection, "same words", mode) == ["a.txt", "m.txt", "z.txt"]
        assert ids(collection, "same words", mode, k=1) == ["a.txt"]


def test_a_hit_without_a_vector_is_pending_and_not_ranked_down(four, folder):
    write(folder, {"new.txt": "car insurance, car insurance"})
    four.update(embed=False)
    results = four.search("car insurance")
    first = results.hits[0]
    assert (first.id, first.found_by, first.dense, first.score) == ("new.txt", "pending", None, pytest.approx(2 / 6))
    assert results.stats.embedded == 0.8
    assert four.embed_hits(results.hits) == 1
    assert four.search("car insurance").hits[0].found_by == "both"


def test_an_empty_folder_and_an_empty_query(folder):
    collection = indexed(folder, embed=True)
    assert ids(collection, "word", "hybrid") == []
    write(folder, {"a.txt": "word", "b.txt": "!!!"})
    collection.update()
    assert ids(collection, "", "hybrid") == ids(collection, "?") == []


@pytest.mark.parametrize("options", [{"k1": -1}, {"b": 1.5}, {"b": math.nan}, {"depth": 0}, {"rrf_constant": -1}])
def test_settings_out_of_range_are_refused(options):
    with pytest.raises(HybridError, match=next(iter(options))):
        Settings(**options)
