"""Typos and synonyms."""

import random

import pytest

from hybrid import HybridError, Settings
from hybrid.query.tree import ANY_FIELD
from hybrid.results import Correction
from tests.helpers import ids, indexed, records, write

FILES = {
    "1.txt": "search the insurance of 12345 drivers",
    "2.txt": "договор аренды, бабушка; солнце в конце; борода, Бородино",
    "3.txt": "auth token, both porch redist get",
}


@pytest.mark.parametrize(
    ("typed", "corrected", "kind", "found"),
    [
        ("serach", "search", "spelling", "1.txt"),
        ("Drivrs", "drivers", "spelling", "1.txt"),
        ("inshuranse", "insurance", "spelling", "1.txt"),
        ("догвор", "договор", "spelling", "2.txt"),
        ("дагавор", "договор", "spelling", "2.txt"),
        ("сонце", "солнце", "spelling", "2.txt"),
        ("ljujdjh", "договор", "layout", "2.txt"),
        (",f,eirf", "бабушка", "layout", "2.txt"),
        ("ыуфкср", "search", "layout", "1.txt"),
    ],
)
def test_a_typo_is_corrected_shown_and_can_be_declined(folder, typed, corrected, kind, found):
    collection = indexed(folder, FILES)
    for query in (typed, f"+{typed} ext:txt"):
        results = collection.search(query, "lexical")
        assert (results.corrections, [hit.id for hit in results.hits]) == (
            [Correction(typed, corrected, kind)],
            [found],
        )
    assert ids(collection, typed, settings=Settings(typos=False)) == []


@pytest.mark.parametrize(
    "query",
    [
        "auto",
        "12346",
        '"serach"',
        "=serach",
        "toke*",
        "-serach",
        "tokens",
        "АФК?",
        "дозор",
        "pytorch",
        "boto",
        "redis",
        "wget",
    ],
)
def test_these_are_left_alone(folder, query):
    assert indexed(folder, FILES).search(query, "lexical").corrections == []


def test_a_stem_that_is_there_by_accident_does_not_hide_a_typo(folder):
    assert indexed(folder, FILES).search("Бородено", "lexical").corrections[0].corrected == "бородино"


def test_a_correct_word_that_is_absent_is_left_to_the_dense_side(folder):
    collection = indexed(folder, {"car.txt": "My car needs new tyres.", "login.txt": "auth auth token"}, embed=True)
    assert ids(collection, "auto", "hybrid")[0] == "car.txt"


def test_the_model_gets_the_corrected_text(library):
    assert ids(library, "pflth;fkb htqc", "dense") == ids(library, "задержали рейс", "dense")


def test_a_wrong_layout_is_noticed_while_typing(folder):
    assert ids(indexed(folder, FILES), "ljuj", typing=True) == ["2.txt"]


def edits(one, other):
    table = {}
    for i in range(len(one) + 1):
        for j in range(len(other) + 1):
            options = [max(i, j)]
            if i and j:
                options += [
                    table[i - 1, j] + 1,
                    table[i, j - 1] + 1,
                    table[i - 1, j - 1] + (one[i - 1] != other[j - 1]),
                ]
            if i > 1 and j > 1 and one[i - 2 : i] == other[j - 2 : j][::-1]:
                options.append(table[i - 2, j - 2] + 1)
            table[i, j] = min(options)
    return table[len(one), len(other)]


def test_similar_words_are_all_those_within_the_distance(folder):
    rng = random.Random(0)
    words = sorted({"".join(rng.choices("abяю", k=rng.randint(1, 7))) for _ in range(600)} | {"a" * 64})
    lexical = indexed(folder, {"r.jsonl": records(dict(enumerate(words)))})._reader.view().lexical
    for typed in [*("".join(rng.choices("abяюz", k=rng.randint(1, 8))) for _ in range(25)), "a" * 63]:
        distances = {word: edits(typed, word) for word in words}
        for most in (0, 1, 2):
            found = {each.form: each.edits for each in lexical.expansions.similar_words(typed, ANY_FIELD, most)}
            assert found == {word: distance for word, distance in distances.items() if distance <= most}


def test_a_fuzzy_word_matches_its_neighbours_after_itself(folder):
    collection = indexed(folder, {"1.txt": "gray sky", "2.txt": "grey sky", "3.txt": "grey sea", "4.txt": "blue sea"})
    assert ids(collection, "grey~") == ["2.txt", "3.txt", "1.txt"]
    assert ids(collection, "sky -grey~") == []


@pytest.fixture
def cities(folder, home):
    write(
        home,
        {"synonyms.txt": "# cars\ncar, automobile # both\n\nnyc, New York\r\ntv => television\nмашина, автомобиль\n"},
    )
    texts = [
        "car park",
        "car wash",
        "car hire",
        "automobile park",
        "nyc map",
        "new york",
        "york new",
        "tv set",
        "television set",
    ]
    return indexed(folder, {"r.jsonl": records({text: text for text in [*texts, "две машины"]})})


def test_a_rare_synonym_does_not_outrank_the_typed_word(cities):
    *typed, synonym = cities.search("car", "lexical").hits
    (term,) = synonym.lexical.terms
    assert (synonym.id, term.matched, term.source, term.typed) == ("automobile park", "automobile", "synonym", "car")
    assert term.idf == typed[0].lexical.terms[0].idf
    assert ids(cities, "automobile")[0] == "automobile park"
    assert "две машины" in ids(cities, "автомобилями")


def test_rules_of_several_words_and_replacements(cities):
    assert ids(cities, "nyc") == ids(cities, "+nyc") == ["nyc map", "new york"]
    assert ids(cities, "new york")[2:] == ["nyc map"]
    assert ids(cities, "tv") == ids(cities, "television") == ["television set"]


def test_quoted_and_excluded_words_take_no_synonyms(cities):
    assert ids(cities, '"automobile"') == ids(cities, "park -car") == ["automobile park"]
    assert ids(cities, "automobile", settings=Settings(synonyms="")) == ["automobile park"]


def test_a_bad_line_is_named_and_the_others_apply_at_once(cities, home):
    write(home, {"synonyms.txt": "wash, hire\na => b => c\n=> x\nлишнее\n!!, x".encode("utf-16")})
    results = cities.search("wash", "lexical")
    assert [hit.id for hit in results.hits] == ["car wash", "car hire"]
    assert [note.partition(", ")[2][:6] for note in results.notes] == ["line 2", "line 3", "line 4", "line 5"]
    with pytest.raises(HybridError, match="cannot read the synonyms"):
        cities.search("wash", settings=Settings(synonyms=str(home / "absent.txt")))
