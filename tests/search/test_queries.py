"""The query language, through the whole product."""

import json
import os
import time

import pytest
from hypothesis import HealthCheck, given, settings

from hybrid import Settings
from hybrid.results import Matches, to_json
from tests.helpers import ids, indexed, records, write
from tests.query.test_parser import strings


def marked(hit):
    return [hit.text[start:end] for start, end in hit.word_matches]


def test_a_phrase_is_these_forms_in_this_order(folder):
    texts = {
        "1": "for Young\n  drivers, a young dog",
        "2": "drivers young",
        "3": "young driver",
        "4": "young new drivers",
    }
    collection = indexed(folder, {"r.jsonl": records(texts)})
    (hit,) = collection.search('"young drivers"', "lexical").hits
    assert (hit.id, marked(hit)) == ("1", ["Young\n  drivers"])
    assert sorted(ids(collection, '"young drivers"~0')) == ["1", "2", "3"]
    assert sorted(ids(collection, '"young drivers"~1')) == ["1", "2", "3", "4"]
    assert sorted(ids(collection, 'young -"young drivers"')) == ["2", "3", "4"]


def test_case_does_not_matter_in_a_phrase(folder):
    collection = indexed(folder, {"1.txt": "the JavaScript engine 😀 runs", "2.txt": "the javascript engine runs"})
    assert len(ids(collection, '"the javascript engine runs"')) == len(ids(collection, '"The JavaScript engine"')) == 2


def test_a_phrase_is_found_across_every_passage_boundary(folder):
    collection = indexed(folder, {"long.txt": "\n\n".join(f"start{n} {'and so on, ' * 20} end{n}." for n in range(60))})
    assert collection.counts().passages > 8
    for number in range(59):
        (hit,) = collection.search(f'"on end{number} start{number + 1}"', "lexical").hits
        assert f"end{number}" in marked(hit)[0]


def test_a_phrase_stays_within_a_field(folder):
    files = {
        "tax refund.md": "# Car\n\ninsurance is dear\n\n## Young\n\ndrivers pay\n\n## Old hands\n\npay less",
        "r.jsonl": json.dumps({"title": "red fox", "text": "jumps high"}) + "\n" + json.dumps({"text": "next record"}),
    }
    collection = indexed(folder, files)
    for phrase in ("car insurance", "dear young", "young drivers", "refund car", "fox jumps", "high next"):
        assert ids(collection, f'"{phrase}"') == ids(collection, f'"{phrase}"~9') == []
    for query in ('"tax refund"', 'heading:"old hands"', "heading:young", "title:car", "name:tax", '"tax refund.md"'):
        assert ids(collection, query) == ["tax refund.md"]
    assert (
        ids(collection, '"taxre fund md"') == ids(collection, "title:young") == ids(collection, "heading:drivers") == []
    )


@pytest.mark.parametrize("mode", ["lexical", "dense", "hybrid"])
@pytest.mark.parametrize(
    "condition", ["path:small", "-path:big", "ext:md", "+kiwi", "-apple", '"one kiwi"', "before:2021"]
)
def test_conditions_bind_both_sides_before_the_top_is_cut(crowded, mode, condition):
    assert ids(crowded, f"fruit {condition}", mode, k=3) == ["small/one.md"]


@pytest.fixture
def crowded(tmp_path_factory, monkeypatch):
    shared = tmp_path_factory.getbasetemp() / "crowded"
    monkeypatch.setenv("HYBRID_HOME", str(shared / "home"))
    if not shared.exists():
        write(shared / "notes", {f"big/{number}.txt": "fruit apple" for number in range(2000)})
        write(shared / "notes", {"small/one.md": "---\ndate: 2020-05-01\n---\nThe tax form lists one kiwi as a fruit."})
    return indexed(shared / "notes", embed=True)


def test_thousands_of_empty_sections(folder):
    files = {"a.md": "".join(f"## alpha beta gamma w{n}\n" for n in range(17_000)), "b.md": "# B\n\n## zebra\n\ntext"}
    collection = indexed(folder, files)
    assert (ids(collection, "heading:zebra"), ids(collection, "heading:alpha")) == (["b.md"], ["a.md"])
    assert "w9000" in collection.search("heading:w9000", "lexical").hits[0].text


def test_dates_are_a_document_s_own_or_else_its_file_s(folder):
    write(folder, {"new.txt": "word", "old.txt": "word", "dated.md": "---\ndate: 2020-12-31\n---\nword"})
    os.utime(folder / "old.txt", (0, time.time() - 30 * 86400))
    collection = indexed(folder)
    assert ids(collection, "after:7d") == ["new.txt"]
    assert ids(collection, "after:31.12.2020 before:2021-01-01") == ["dated.md"]
    assert ids(collection, "before:2020-12-31") == ids(collection, "before:0001") == []
    os.utime(folder / "old.txt")
    collection.update(embed=False)
    assert ids(collection, "word after:7d") == ["new.txt", "old.txt"]
    assert "is not a date" in collection.search("word after:soon", "lexical").notes[0]


def test_filters_alone_list_files(folder):
    collection = indexed(folder, {"b/Фото.JPG": "picture", "a.md": "text", "b/c.txt": "text"}, embed=True)
    assert ids(collection, "ext:jpg ext:md", "hybrid") == ids(collection, "-ext:txt", "dense") == ["a.md", "b/Фото.JPG"]
    assert ids(collection, f"path:{folder}/b") == ids(collection, "path:B/") == ["b/c.txt", "b/Фото.JPG"]
    assert not any(hit.pending for hit in collection.search("ext:md").hits)
    assert ids(collection, "path:фото") == ids(collection, "-text") == ["b/Фото.JPG"]


@pytest.mark.parametrize("mode", ["lexical", "hybrid"])
@pytest.mark.parametrize(
    ("query", "message", "offer"),
    [
        ('tax "drivers young" ext:md', 'no document has the phrase "drivers young"', "tax drivers young ext:md"),
        ('"NOT drivers"', 'no document has the phrase "NOT drivers"', "not drivers"),
        ("drivers ext:pdf", "no document passes the filter ext:pdf", "drivers"),
        ('path:travel "young drivers"', "path:travel leaves nothing of what the rest finds", '"young drivers"'),
    ],
)
def test_what_leaves_nothing_is_named_and_a_search_without_it_offered(library, mode, query, message, offer):
    results = library.search(query, mode)
    assert (results.hits, results.dead_ends[0].message, results.dead_ends[0].query) == ([], message, offer)
    assert library.search(offer, mode).hits


def test_quotes_around_a_name_favour_it_and_bind_nothing(folder):
    collection = indexed(folder, {"1.txt": "роман: мир и война", "2.txt": "роман о «Войне и мире»", "3.txt": "роман"})
    assert ids(collection, "роман «Война и мир»", settings=Settings(form_share=0)) == ["2.txt", "1.txt", "3.txt"]
    assert ids(collection, "«мир и война»") == ids(collection, "роман +«мир и война»") == ["1.txt"]


@pytest.mark.parametrize(
    "text", ["note:", "AND", "C++", "--force", "std::vector", "кто-то", "https://a.org/b?c=1", "🙂"]
)
def test_text_that_looks_like_syntax_finds_itself(folder, text):
    collection = indexed(
        folder, {"1.txt": "vector of std; то, кто; C or b", "2.txt": f"here is {text} in a longer text"}
    )
    assert ids(collection, text)[0] == "2.txt"


def test_a_pasted_page_finds_its_source(library):
    page = (library.roots[0] / "work/java-memory.md").read_text()
    assert ids(library, f"{page} {page}", "hybrid")[0] == "work/java-memory.md"


@settings(max_examples=400, suppress_health_check=list(HealthCheck))
@given(strings)
def test_any_string_can_be_searched(library, text):
    results = library.search(text, "lexical", typing=True)
    assert json.loads(json.dumps(to_json(results)))["query"] == text
    assert len(results.hits) == min(results.matches.count, 10)


def test_a_prefix_finds_every_word_that_has_it(folder):
    collection = indexed(folder, {"r.jsonl": records({number: f"pre{number}x other" for number in range(500)})})
    assert len(ids(collection, "pre*", k=1000)) == 500
    assert len(ids(collection, "other -pre1*", k=1000)) == 500 - 111


def test_while_typing_the_last_word_is_a_prefix(folder):
    files = {
        "1.txt": "insurance insurance",
        "2.txt": "insurance and insulin",
        "3.txt": "cat food",
        "4.txt": "catalog page",
    }
    collection = indexed(folder, files)
    results = collection.search("Insu", "lexical", typing=True)
    assert (results.completions, results.settled, results.corrections) == (["insurance", "insulin"], "Insurance", [])
    assert [marked(hit) for hit in results.hits] == [["insurance", "insurance"], ["insurance", "insulin"]]
    assert ids(collection, "cat", typing=True) == ["3.txt", "4.txt"]
    assert (
        ids(collection, "cat ", typing=True)
        == ids(collection, "cat")
        == ids(collection, "cat -foo", typing=True)
        == ["3.txt"]
    )

    (folder / "2.txt").unlink()
    collection.update(embed=False)
    assert collection.search("insu", "lexical", typing=True).completions == ["insurance"]


def test_matches_are_counted_exactly_up_to_ten_thousand(folder):
    texts = {number: f"all {'most' * (number > 0)} {'few' * (number < 7)}" for number in range(10_001)}
    collection = indexed(folder, {"r.jsonl": records(texts)})
    counts = [
        collection.search(query, "lexical", 1).matches for query in ("few", "most", "most few", "all -few", "ext:jsonl")
    ]
    assert counts == [
        Matches(7, True),
        Matches(10_000, True),
        Matches(10_000, False),
        Matches(9994, True),
        Matches(10_000, False),
    ]


def test_only_what_every_hit_must_hold_is_shown_as_required(folder):
    collection = indexed(folder, {"a.txt": "apple pear plum fig"})
    terms = collection.search('+apple (pear OR "plum fig") fig', "lexical").query_terms
    assert [each.word for each in terms if each.required] == ["apple"]
