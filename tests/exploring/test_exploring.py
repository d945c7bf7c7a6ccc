import os
import time

import pytest

from hybrid import Collection, HybridError, Settings
from tests.helpers import FOUR_RECORDS, ids, indexed, records, write

DAYS = ["The zebra came to the ball." if n % 7 == 3 else "Nothing much happened on that long day." for n in range(30)]
NOVEL = "".join(f"# Chapter {n}\n\n{text} Day {n} went by.\n\n" for n, text in enumerate(DAYS))


def test_similar_by_words_and_by_meaning(library):
    results = library.similar("money/cars.md", k=5, explain=True)
    paths = [hit.id for hit in results.hits]
    assert "money/cars.md" not in paths
    assert (paths[0], results.hits[0].dense.rank) == ("money/driving-school.md", 1)
    by_words = next(hit for hit in results.hits if hit.lexical and hit.lexical.returned)
    assert {term.term for term in by_words.lexical.terms} <= set(results.terms)
    assert ids(library, "like:money/cars.md", "hybrid", 5) == paths
    assert library.why(results.query, paths[2], fixes=False).fused.rank == 3


def test_similar_to_a_passage_a_record_and_several(folder):
    files = {
        "both.md": "# Fruit\n\napples and pears ripen in orchards\n\n# Motors\n\nengines and gearboxes need new oil",
        "a (1) b.txt": "apples pears orchards",
        "c.txt": "engines gearboxes oil",
        "r.jsonl": records(FOUR_RECORDS),
    }
    notes = indexed(folder, files)

    def like(subjects):
        return {hit.id for hit in notes.similar(subjects, "lexical").hits}

    assert (like("both.md@1"), like("both.md@2"), like("d1")) == ({"a (1) b.txt"}, {"c.txt"}, {"d2", "d3"})
    assert like(notes.search("+pears -ripen", "lexical").hits) == {"both.md"}
    assert like(["c.txt", *notes.search("airport", "lexical").hits]) == {"both.md", "d1"}
    for name, message in (("none.md", "no file or record"), ("both.md@3", "no passage 3"), ("a\0", "no file")):
        with pytest.raises(HybridError, match=message):
            notes.similar(name)
        assert not notes.search(f"like:{name}", "lexical").hits


def test_every_facet_counts_what_its_filter_finds(folder):
    names = ["a/x/1.md", "a/x/2.TXT", "a/y/3.md", "a b[1]/4.md", "5.md", "Makefile", 'q"/6.md']
    write(folder, {name: f"word {name}" for name in names} | {"old.md": "---\ndate: 2019-12-31\n---\nword"})
    os.utime(folder / "5.md", (0, time.mktime((2021, 1, 1, 0, 0, 1, 0, 0, -1))))
    notes = indexed(folder, {"other.md": "nothing"})
    for query, folders in (("word", {"a/": 3, "a b[1]/": 1, 'q"/': 1}), ("word path:./a/", {"a/x/": 2, "a/y/": 1})):
        facets = notes.facets(notes.search(query, "lexical", 1))
        assert {each.label: each.documents for each in facets.folders} == folders
        for each in (*facets.folders, *facets.types, *facets.dates):
            assert len(ids(notes, f"{query} {each.filter}")) == each.documents, each
    overview = notes.overview()
    assert (overview.documents, {"2019", "2021"} <= {each.label for each in overview.dates}) == (9, True)
    assert [ids(notes, each.filter) for each in overview.recent] == [[each.label] for each in overview.recent]


def test_topics_part_the_documents_and_are_named_by_their_words(folder):
    subjects = [
        "The soup needs onions, salt and a hot pan.",
        "The telescope showed a comet near the planet.",
        "The striker scored a goal in the football match.",
    ]
    notes = indexed(
        folder, {f"{kind}{n}.txt": f"{text} Note {n}." for kind, text in enumerate(subjects) for n in range(3)}
    )
    assert (notes.topics(), ids(notes, "topic:soup")) == ([], [])
    notes.update()
    topics = notes.topics()
    assert sorted(sorted(ids(notes, each.filter)) for each in topics) == [
        [f"{kind}{n}.txt" for n in range(3)] for kind in range(3)
    ]
    for each in topics:
        assert all(word in subjects[int(ids(notes, each.filter)[0][0])] for word in each.label.split(", "))


def test_identical_files_are_one_hit(folder):
    notes = indexed(
        folder, {"a.txt": "word word", "old/a.txt": "word word", "z.txt": "word word", "b.txt": "word and more"}
    )
    first, second = notes.search("word", "lexical", 2).hits
    assert (first.path, first.copies) == ("a.txt", [str(folder / "old/a.txt"), str(folder / "z.txt")])
    assert (second.path, second.rank, second.copies) == ("b.txt", 2, [])
    assert [notes.why("word", name, fixes=False).fused.rank for name in ("z.txt", "b.txt")] == [1, 2]
    assert [hit.path for hit in notes.search("word path:old", "lexical").hits] == ["old/a.txt"]
    assert len(notes.search("word", "lexical", settings=Settings(collapse=False)).hits) == 4
    assert [hit.path for hit in notes.similar("z.txt", "lexical").hits] == ["b.txt"]
    write(folder, {"a.txt": "changed"})
    assert [(hit.path, hit.copies) for hit in notes.search("word", "lexical", 1).hits] == [
        ("old/a.txt", [str(folder / "z.txt")])
    ]


def test_a_reading_has_the_whole_document_and_its_matches(folder):
    notes = indexed(folder, {"novel.md": NOVEL}, embed=True)
    reading = notes.read(notes.search("zebra").hits[0])
    assert "".join(reading.passage(n).text for n in range(reading.passages)).replace("\n", "") == NOVEL.replace(
        "\n", ""
    )
    assert sorted(reading.by_words) == sorted(reading.by_meaning) == [3, 10, 17, 24]
    assert reading.like(10) == "like:novel.md@11"


def test_the_vocabulary_groups_forms(folder, library):
    notes = indexed(folder, {"a.txt": "the drivers drive", "b.txt": "the driver and drivers, 42", "c.txt": "the Ёжик"})
    assert [(word.stem, word.df, word.forms) for word in notes.vocabulary("Drivers")] == [
        ("driver", 2, {"drivers": 2, "driver": 1})
    ]
    assert [word.stem for word in notes.vocabulary()] == ["driver", "drive", "ежик"]
    assert "cars" in library.neighbours("automobile")[:3]


def test_namesakes_in_several_roots_are_told_apart(tmp_path):
    roots = [write(tmp_path / name, {"n.md": f"word {name}"}) for name in ("one", "two")]
    notes = Collection.define("both", roots)
    notes.update(embed=False)
    assert [hit.shown_path for hit in notes.similar("one/n.md", "lexical").hits] == ["two/n.md"]
    with pytest.raises(HybridError, match="several of the collection's folders"):
        notes.similar("n.md")


@pytest.mark.parametrize(
    ("query", "kept"),
    [
        ("path:./a/ word ", "word"),
        ("word path:./a/ OR path:./b/", "word path:./a/ OR path:./b/"),
        ('"see path:./a/ there"', '"see path:./a/ there"'),
        ("word NOT path:./a/", "word NOT path:./a/"),
    ],
)
def test_a_deeper_folder_replaces_only_a_filter_that_stands_alone(query, kept):
    assert Collection.narrowed(query, "path:./a/x/") == f"{kept} path:./a/x/"


def test_facets_pass_through_a_folder_that_holds_nearly_all(folder):
    files = {f"text/{'ab'[number % 2]}/{number}.md": f"word {number}" for number in range(40)}
    overview = indexed(folder, files | {"media/1.md": "word", "top.md": "text"}).overview()
    assert [(each.label, each.documents) for each in overview.folders] == [
        ("text/a/", 20),
        ("text/b/", 20),
        ("media/", 1),
    ]


def test_a_long_document_s_matches_are_its_strong_ones_unless_there_is_one_word(folder):
    deeds = ["saw the sky" if number == 70 else "went on with it" for number in range(99)]
    sections = (f"# Part\n\nThe prince {deed} all that day.\n\n" for deed in deeds)
    notes = indexed(folder, {"novel.md": "".join(sections)})
    sky, prince = (notes.read(notes.search(query, "lexical").hits[0]).by_words for query in ("prince sky", "prince"))
    assert (sky[0], len(sky), len(prince)) == (70, 40, 99)


def test_the_reader_stops_only_at_a_phrase(library):
    loose, exact = (library.read(library.search(query).hits[0]) for query in ("young drivers", '"young drivers"'))
    assert (bool(loose.by_meaning), len(exact.by_words), exact.by_meaning) == (True, 1, [])
