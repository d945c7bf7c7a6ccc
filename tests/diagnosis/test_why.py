"""Each cause is built on purpose."""

import os
import random
from dataclasses import replace

import numpy as np
import pytest

from hybrid import Collection, HybridError, Settings
from hybrid.dense import graph as graph_module
from hybrid.dense import index as index_module
from hybrid.dense.graph import Graph
from hybrid.search.fusion import JUDGED_PLACES
from tests.helpers import FOUR_RECORDS, ids, indexed, records, write

FILLER = "Nothing of note happens on this line at all. "


def lexical(folder, query, target, rivals, k=1, **settings):
    files = {"target.txt": target} | {f"{number}.txt": text for number, text in enumerate(rivals)}
    return indexed(folder, files).why(query, "target.txt", k, settings=Settings(**settings)).lexical


@pytest.mark.parametrize(
    ("cause", "query", "target", "rivals", "told"),
    [
        ("found", "apple", "apple", ["pear"], "among"),
        ("no_common_word", "apple", "pear tree", ["apple"], "none"),
        ("required_absent", "+apple pear", "pear tree", ["apple"], "+apple"),
        ("required_absent", '"red apple"', "apple red", ["red apple"], 'the phrase "red apple"'),
        ("excluded", "apple -pear", "apple pear", ["apple"], "-pear"),
        ("filtered_out", "apple ext:md", "apple", [], "ext:md"),
        ("filtered_out", "apple -path:target", "apple", [], "-path:target"),
        ("other_form", "colour", "the color of it", ["colour"], "“color” for “colour”"),
        ("other_form", "писать", "она пишет", ["писать"], "“пишет” for “писать”"),
        ("other_form", "=drivers", "one driver", ["drivers"], "“driver”"),
        ("other_form", "database", "a data base", ["database"], "“data base”"),
        ("another_language", "страховка", "car insurance", ["страховка"], "in Russian and the document in English"),
        ("only_common_words", "file zebra", "file one", ["zebra", *["file two"] * 9], "common “file”"),
        ("outweighed_by_length", "apple", "apple apple " + FILLER * 20, ["apple pie", "pear", "plum"], "182 words"),
        (
            "spread_over_passages",
            "apple pear",
            f"apple\n\n{FILLER * 90}\n\npear",
            [f"apple pear {FILLER * 35}"],
            "“apple”",
        ),
        ("missing_words", "apple pear", "apple pie", ["apple pear", "pear", "plum"], "lacks “pear”"),
        ("outscored", "apple", "apple pie", ["apple apple", "pear plum"], "all the words"),
    ],
)
def test_causes_by_words(folder, cause, query, target, rivals, told):
    verdict = lexical(folder, query, target, rivals)
    assert (verdict.cause, told in verdict.message) == (cause, True), verdict.message


def test_all_words_mode_names_the_absent_word(folder):
    verdict = lexical(folder, "apple pear", "apple", ["apple pear"], all_words=True)
    assert (verdict.cause, verdict.rank, "“pear”" in verdict.message) == ("required_absent", None, True)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("scan.png", "not supported"),
        ("empty.txt", "no text"),
        (".secret.txt", "hidden"),
        ("ignored.txt", "ignore file"),
        ("new.txt", "newer than the index"),
        ("edited.txt", "changed since"),
        ("../outside.txt", "outside"),
    ],
)
def test_not_indexed_gives_the_reason(folder, name, reason):
    files = dict.fromkeys(["scan.png", ".secret.txt", "ignored.txt", "edited.txt", "../outside.txt"], "word")
    collection = indexed(folder, files | {"empty.txt": "", ".hybridignore": "ignored.txt"})
    write(folder, {"new.txt": "word", "edited.txt": "another word"})
    why = collection.why("word", folder / name)
    for verdict in (why.lexical, why.dense, why.fused):
        assert (verdict.cause, verdict.rank, reason in verdict.message) == ("not_indexed", None, True), verdict.message


def test_ways_to_name_the_target(folder, monkeypatch):
    collection = indexed(
        folder, {"a/one.txt": "car", "a/two.txt": "car", "b/two.txt": "car", "r.jsonl": records(FOUR_RECORDS)}
    )
    monkeypatch.chdir(folder / "b")
    names = ("a/one.txt", "one.txt", "../a/one.txt", "two.txt", "d3", "r.jsonl#d4", "r.jsonl")
    found = [collection.why("car airport", name).id for name in names]
    assert found == ["a/one.txt", "a/one.txt", "a/one.txt", "b/two.txt", "d3", "d4", "d3"]
    os.chdir(folder)
    for name, message in (("two.txt", "2 files are called"), ("nope.txt", "no file or record"), ("a", "is a folder")):
        with pytest.raises(HybridError, match=message):
            collection.why("car", name)


def test_not_embedded_yet(folder):
    collection = indexed(folder, {"a.txt": "apple"}, embed=True)
    write(folder, {"b.txt": "apple pie"})
    collection.update(embed=False)
    why = collection.why("apple", "b.txt")
    assert (why.dense.cause, why.dense.rank, why.fused.cause) == ("not_embedded", None, "found")


def test_far_in_meaning_below_the_depth_and_outvoted(library):
    far = library.why("auto coverage", "health/sleep.md", 3, settings=Settings(depth=5))
    assert (far.lexical.cause, far.dense.cause, far.fused.cause) == ("no_common_word", "far_in_meaning", "below_depth")
    assert far.dense.gap == pytest.approx(library.search("auto coverage", "dense").hits[2].score - far.dense.score)
    outvoted = library.why("auto coverage for young drivers", "деньги/осаго.md", 3)
    assert (outvoted.dense.rank, outvoted.dense.cause, outvoted.fused.cause) == (3, "found", "outvoted")


def test_the_model_prefers_the_query_s_language(folder):
    files = {
        "ru.txt": "Страховка автомобиля обязательна.",
        "1.txt": "Car insurance is compulsory.",
        "2.txt": "Car insurance is a must.",
    }
    assert (
        indexed(folder, files, embed=True).why("compulsory car insurance", "ru.txt", 2).dense.cause
        == "another_language"
    )


def test_a_sentence_drowned_by_its_passage(folder):
    bread = "Mix the flour and the water, and let the dough rest. Fold it four times and shape the loaf. " * 4
    files = {
        "target.txt": f"{bread}Young drivers pay much more for their car insurance. {bread}",
        "1.txt": "Insurance for a house.",
    }
    verdict = indexed(folder, files, embed=True).why("what young motorists pay for insurance", "target.txt", 1).dense
    assert (verdict.cause, "Young drivers pay" in verdict.message) == ("diluted", True)


def test_missed_by_the_graph(folder, monkeypatch):
    """A real graph, built and searched so meanly that it loses its way."""
    for module, name, value in (
        (graph_module, "MIN_GRAPH_ROWS", 1),
        (graph_module, "_LINKS", 2),
        (graph_module, "_BUILD_BREADTH", 2),
        (index_module, "_SCANS_PER_CANDIDATE", 1),
        (index_module, "_MIN_CANDIDATES", 2),
    ):
        monkeypatch.setattr(module, name, value)
    rng, words = random.Random(0), "fox river stone music paper engine garden winter letter market".split()  # noqa: SIM905
    texts = sorted({" ".join(rng.sample(words, 3)) for _ in range(400)})
    collection, shallow = (
        indexed(folder, {"r.jsonl": records({text: text for text in texts})}, embed=True),
        Settings(depth=1),
    )
    reader = collection._reader
    reader.load_graph(reader.dense(reader.view()))
    assert isinstance(reader._graph, Graph)
    lost = next(text for text in texts if text not in ids(collection, text, "dense", k=JUDGED_PLACES))
    verdict = collection.why(lost, lost, 1, settings=shallow, fixes=False).dense
    assert (verdict.cause, verdict.rank) == ("missed_by_graph", 1)


QUERIES = [
    "auto coverage for young drivers",
    "как вернуть деньги за лечение",
    "water -starter",
    "+week plan ext:md",
    "ext:txt",
    "cars",
]


@pytest.mark.parametrize(
    "settings", [Settings(), Settings(depth=4), Settings(depth=3, dense_weight=0.3, rrf_constant=2)]
)
@pytest.mark.parametrize("query", QUERIES)
def test_every_rank_is_that_of_a_deep_search(library, query, settings):
    deep = {mode: library.search(query, mode, 1000, settings=settings).hits for mode in ("lexical", "dense", "hybrid")}
    assert ids(library, query, "hybrid", k=3, settings=settings) == [hit.id for hit in deep["hybrid"][:3]]
    for path in library.paths():
        if path.endswith(".jsonl"):
            continue
        why = library.why(query, path, 3, settings=settings, fixes=False)
        for mode, verdict in (("lexical", why.lexical), ("dense", why.dense), ("hybrid", why.fused)):
            if not (mode == "dense" and query == "ext:txt"):  # which has no meaning, and is only a listing
                expected = next(((hit.rank, hit.score) for hit in deep[mode] if hit.id == why.id), None)
                assert (verdict.rank and (verdict.rank, verdict.score)) == expected
                assert (verdict.cause == "found") == bool(expected and expected[0] <= 3)


def test_every_fix_gives_the_rank_that_it_promises(library):
    rng, kinds = random.Random(0), set()
    cases = [(query, path) for query in QUERIES[:4] for path in rng.sample(library.paths(), 4)]
    cases += [
        ("auto coverage", "money/cars.md"),
        ("отпуск дни", "work/time-off.md"),
        ("pay the yearly fee", "money/emergency-fund.md"),
        ("sourdo ", "kitchen/sourdough.md"),
    ]
    for query, path in cases:
        why = library.why(query, path, 1 + query.startswith("pay"), settings=Settings(depth=8))
        for fix in (*why.fixes, *why.adjustments):
            kinds.add(fix.kind)
            assert ids(library, fix.query, "hybrid", k=1000, settings=fix.settings).index(why.id) + 1 == fix.rank
            assert fix.rank <= (why.fused.rank or np.inf)
        assert all(fix.settings == Settings(depth=8) and not fix.options for fix in why.fixes)
    assert kinds == {"word", "spelling", "clause", "synonym", "setting"}


def test_the_document_s_own_word_is_proposed(library):
    why = library.why("auto coverage", "money/cars.md", 1)
    assert (why.lexical.cause, why.lexical.rank) == ("no_common_word", None)
    assert ("car insurance", 1, 1) in [(fix.query, fix.rank, fix.lexical_rank) for fix in why.fixes]


def test_a_synonym_is_tried_on_other_queries_then_saved_and_undone(library, home):
    before, rule = "# mine\ntv, telly\n", "coverage => coverage, insurance"
    write(home, {"synonyms.txt": before})
    changes = library.try_synonym(rule, ["coverage", "sourdough"])
    assert [change.query for change in changes] == ["coverage"]
    Collection.save_synonym(rule)
    assert ids(library, "coverage") == ids(
        library, "coverage", settings=replace(Settings(synonyms=""), extra_synonyms=(rule,))
    )
    assert "money/cars.md" in ids(library, "coverage")
    Collection.remove_synonym(rule)
    assert (home / "synonyms.txt").read_text() == before
    with pytest.raises(HybridError, match="not a synonym rule"):
        Collection.save_synonym("a => b => c")
