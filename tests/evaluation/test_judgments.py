"""The user's judgments, and all that is measured by them."""

import json
import shutil

import pytest

from hybrid import Collection, HybridError, Settings
from tests.helpers import FOUR_RECORDS, indexed, records, write

LONG = "\n\n".join(f"## Part {number}\n\nThis is the text of part number {number}, on taxes." for number in range(6))


def graded(collection):
    return {(each.query, each.id): each.grade for each in collection.judgments() if each.is_indexed}


def test_they_survive_edits_renames_and_a_new_index(folder):
    collection = indexed(folder, {"a.md": LONG, "b.txt": "refund", "r.jsonl": records(FOUR_RECORDS)})
    collection.judge("tax  refund ", collection.search("taxes", "lexical").hits[0], 2)
    collection.judge("tax refund", "b.txt", should_win=True)
    collection.judge("car", "d3", 0)

    write(folder, {"b.txt": "quite another text", "x/moved.md": LONG.replace("part number 3", "part three")})
    (folder / "a.md").unlink()
    (folder / "r.jsonl").rename(folder / "s.jsonl")
    collection.forget()
    collection = indexed(folder)
    expected = {("tax refund", "x/moved.md"): 2, ("tax refund", "b.txt"): 3, ("car", "s.jsonl#d3"): 0}
    assert graded(collection) == expected
    assert graded(indexed(folder.rename(folder.with_name("renamed")))) == expected


def test_a_file_keeps_its_judgment_when_another_takes_its_name(folder):
    collection = indexed(folder, {"a.txt": "the first text"})
    collection.judge("q", "a.txt")
    write(folder, {"old.txt": "the first text", "a.txt": "something new"})
    collection.update(embed=False)
    assert graded(collection) == {("q", "old.txt"): 3}


def test_a_copy_elsewhere_takes_nothing_and_a_deleted_file_s_judgment_stays(folder, tmp_path):
    collection = indexed(folder, {"a.txt": "text", "b.txt": "other"})
    collection.judge("q", "a.txt")
    assert indexed(shutil.copytree(folder, tmp_path / "copy")).judgments() == []
    (folder / "a.txt").unlink()
    collection.update(embed=False)
    assert [(each.id, each.is_indexed) for each in collection.judgments()] == [("a.txt", False)]
    collection.judge("q", "a.txt", None)
    assert collection.judgments() == []


def test_swapped_files_keep_their_own(folder):
    collection = indexed(folder, {"a.txt": "apples grow", "b.txt": "ships sail"})
    collection.judge("q", "a.txt", 3)
    collection.judge("q", "b.txt", 0)
    assert graded(indexed(folder, {"a.txt": "ships sail", "b.txt": "apples grow"})) == {
        ("q", "b.txt"): 3,
        ("q", "a.txt"): 0,
    }


def test_no_namesake_template_or_backup_takes_a_judgment(folder):
    files = {"tax/README.md": "taxes", "cats/README.md": "cats", "one.md": f"{LONG} Ivanov", "two.md": f"{LONG} Smith"}
    collection = indexed(folder, files | {"report.txt": "apples and pears"})
    for name in ("tax/README.md", "one.md", "report.txt"):
        collection.judge("q", name)
    for name in ("tax/README.md", "one.md"):
        (folder / name).unlink()
    collection = indexed(folder, {"backup.txt": "apples and pears", "report.txt": "apples and pears, and plums"})
    assert graded(collection) == {("q", "report.txt"): 3}
    assert graded(indexed(folder, files)).keys() == {("q", "tax/README.md"), ("q", "one.md"), ("q", "report.txt")}


@pytest.mark.parametrize(
    ("text", "expected"), [("paint the fence, and the gate", "a/todo.txt"), ("pay car insurance soon", "b/todo.txt")]
)
def test_a_changed_namesake_takes_a_judgment_only_with_its_words(folder, home, text, expected):
    indexed(folder, {"a/todo.txt": "pay the car insurance", "b/todo.txt": "paint the fence"}).judge("q", "a/todo.txt")
    (folder / "a/todo.txt").unlink()
    indexed(folder, {"b/todo.txt": text}).judgments()
    assert json.loads((home / "judgments.jsonl").read_text())["file"] == str(folder / expected)


def test_an_unplugged_folder_keeps_its_judgments(folder, tmp_path):
    indexed(folder, {"a.txt": "text"}).judge("q", "a.txt")
    copy = indexed(shutil.copytree(folder, tmp_path / "copy"))
    away = folder.rename(tmp_path / "away")
    copy.judge("q", "a.txt", None)
    assert copy.judgments() == []
    assert graded(indexed(away.rename(folder))) == {("q", "a.txt"): 3}


def test_a_record_without_an_id_is_followed_by_its_text(folder):
    indexed(folder, {"r.jsonl": '{"text": "apples"}\n'}).judge("q", "r.jsonl#1")
    assert graded(indexed(folder, {"r.jsonl": '{"text": "lava"}\n{"text": "apples"}\n'})) == {("q", "r.jsonl#2"): 3}


def test_a_bad_line_is_named_and_nothing_is_overwritten(folder, home):
    collection = indexed(folder, {"a.txt": "text"})
    collection.judge("q", "a.txt")
    damaged = (home / "judgments.jsonl").read_text() + '{"query": "x", "file": "/y", "grade": "high"}\n'
    write(home, {"judgments.jsonl": damaged})
    collection.update(embed=False)
    with pytest.raises(HybridError, match="line 2"):
        collection.judge("other", "a.txt")
    assert (home / "judgments.jsonl").read_text() == damaged


def test_qrels_go_out_and_in(folder, home, tmp_path):
    collection = indexed(folder, {"my notes/100%25.txt": "text", "r.jsonl": records(FOUR_RECORDS)})
    collection.judge("налог 100%", "my notes/100%25.txt", 2)
    collection.judge('"car insurance"', "d1", 1)
    before = graded(collection)
    assert collection.export_qrels(tmp_path / "out.qrels") == 2
    assert {len(line.split()) for line in (tmp_path / "out.qrels").read_text().splitlines()} == {4}
    (home / "judgments.jsonl").unlink()
    assert (collection.import_qrels(tmp_path / "out.qrels"), graded(collection)) == (2, before)

    write(tmp_path, {"in.qrels": "7 0 d2 3\r\n", "topics": "7\tauto coverage\r\n"})
    collection.import_qrels(tmp_path / "in.qrels", tmp_path / "topics")
    assert graded(collection)["auto coverage", "r.jsonl#d2"] == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("q=car 0 d1 1\nq=car 0 d9 1", "line 2: there is no file or record 'd9'"),
        ("car d1 1", "line 1: expected"),
        ("7 0 d1 1", "--queries"),
        ("q=car 0 d1 999", "a grade from"),
    ],
)
def test_bad_qrels_are_named_and_none_is_taken(folder, tmp_path, text, message):
    collection = indexed(folder, {"r.jsonl": records(FOUR_RECORDS)})
    with pytest.raises(HybridError, match=message):
        collection.import_qrels(write(tmp_path, {"in.qrels": text}) / "in.qrels")
    assert collection.judgments() == []


def test_metrics_and_the_miss_report(library):
    for query, file in (
        ("sourdough", "kitchen/sourdough.md"),
        ("tomorrow", "money/cars.md"),
        ("cannot fall asleep", "health/sleep.md"),
        ('"young drivers" -premium', "money/cars.md"),
        ("ERR_POOL_4471", "work/outage.md"),
        ("задержали рес", "kitchen/sourdough.md"),
    ):
        library.judge(query, file)
    metrics = library.measure(1)
    assert (metrics["lexical"]["precision@1"], metrics["lexical"]["by_kind"]["identifier"]) == (
        0.5,
        {"queries": 1, "ndcg@1": 1},
    )
    assert {name: each["queries"] for name, each in metrics["dense"]["by_language"].items()} == {
        "english": 5,
        "russian": 1,
    }
    report = library.miss_report(1)
    assert report.found_by == {"both": 2, "words": 1, "meaning": 1, "neither": 2}
    assert (report.causes["fused"]["excluded"], report.causes["lexical"]["another_language"]) == (1, 1)
    assert all(each.hybrid < max(each.lexical, each.dense) for each in report.fusion_hurt)
    hurt = library.miss_report(1, settings=Settings(lexical_weight=0)).fusion_hurt
    assert [(each.query, each.lexical, each.hybrid) for each in hurt] == [("tomorrow", 1, 0)]


def lengths(folder, prefers_long):
    """For each query a long passage that repeats the word, and a short one that does not."""
    texts = {
        f"{kind}{n}": f"w{n} " * count + "filler " * filler
        for n in range(20)
        for kind, count, filler in (("long", 3, 40), ("short", 1, 0))
    }
    collection = indexed(folder, {"r.jsonl": records(texts)})
    for n in range(20):
        collection.judge(f"w{n}", f"{'long' if prefers_long(n) else 'short'}{n}")
    return collection


def test_tuning_finds_a_gain_that_holds(folder):
    collection = lengths(folder, lambda n: n > 0)
    tuning = collection.tune()
    assert (tuning.holds, tuning.settings.b, tuning.before < tuning.held_out) == (True, 0.3, True)
    assert (len(tuning.shifts), tuning.shifts[-1].query) == (20, "w0")
    assert collection.measure(settings=tuning.settings)["hybrid"]["ndcg@10"] == pytest.approx(tuning.after)


def test_a_gain_that_is_chance_does_not_hold(folder):
    tuning = lengths(folder, lambda n: n > 8).tune()
    assert (tuning.after > tuning.before, tuning.holds) == (True, False)


def test_the_log(library, home, monkeypatch):
    def ask(query, **options):
        results = library.search(query, "lexical", **options)
        return library.log_query(results), results

    write(home, {"synonyms.txt": "auto, car"})
    for query in ("auto", "auto price", "car cost"):
        ask(query)
    entry, results = ask("cost of toner")
    library.log_opened(entry, results.hits[0])
    ask("toner zzzqqq ext:pdf")
    ask("secret", settings=Settings(log=False))

    (path,) = (home / "logs").iterdir()
    first = json.loads(path.read_text().splitlines()[0])
    assert (first["query"], first["expanded"], first["candidates"] > 1, all(first["versions"].values())) == (
        "auto",
        [["auto", "car"]],
        True,
        True,
    )
    path.write_text(path.read_text() + '{"time": 1, "que')
    report = library.log_report()
    assert (report.queries, report.empty, report.reformulated) == (
        5,
        ["toner zzzqqq ext:pdf"],
        [("car cost", "cost of toner")],
    )
    assert (report.opens_by_position, report.opens_by_side) == ({1: 1}, {"words": 1})
    assert report.latency_ms["total"]["p50"] <= report.latency_ms["total"]["p99"]

    monkeypatch.setattr("hybrid.evaluation.query_log.MAX_BYTES", 3000)
    for _ in range(40):
        ask("car")
    assert sum(each.stat().st_size for each in path.parent.iterdir()) < 10_000
    Collection.open(library.roots[0]).forget()
    assert list(path.parent.iterdir()) == []
