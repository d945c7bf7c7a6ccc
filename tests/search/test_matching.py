"""Words as people really write them, through the whole product."""

import unicodedata

import pytest

from hybrid import Settings
from tests.helpers import ids, indexed


@pytest.mark.parametrize(
    ("query", "written"),
    [
        ("налоговый вычет", "налоговых вычетов"),
        ("ежик", "Ёжик"),
        ("замок", "за\u0301мок"),
        ("йод", unicodedata.normalize("NFD", "йод")),
        ("человек", "люди"),
        ("идти", "шёл"),
        ("definition", "deﬁnition"),
        ("cafe", "café"),
        ("перенос", "пере\u00adнос"),
        ("multi-agent", "multi-agent"),
        ("multi agent", "multi-agent"),
        ("apply_secrets", "apply_secrets"),
        ("apply secrets", "apply_secrets"),
        ("apply_secrets", "applySecrets"),
        ("apply secrets", "applySecrets"),
        ("javascript", "JavaScript"),
        ("don't", "don’t"),
        ("to be or not to be", "To be, or not to be"),
    ],
)
def test_each_finds_the_other_and_marks_the_right_characters(folder, query, written):
    for asked, text in ((query, written), (written, query)):
        collection = indexed(folder, {"1.txt": f"😀 ﬁn: {text}; прочее", "2.txt": "ничего подобного"})
        (hit,) = collection.search(asked, "lexical").hits
        assert hit.text[hit.word_matches[0][0] : hit.word_matches[-1][1]] == text
        assert sum(term.score for term in hit.lexical.terms) + sum(hit.lexical.bonuses.values()) == hit.score


def test_a_word_inside_unspaced_chinese(folder):
    collection = indexed(folder, {"1.txt": "我们使用本地搜索来查找文件", "2.txt": "今天天气很好"})
    (hit,) = collection.search("搜索", "lexical").hits
    assert [hit.text[start:end] for start, end in hit.word_matches] == ["搜索"]


@pytest.mark.parametrize(
    "words",
    [
        ["C++", "C#", "C"],
        ["v1.0.21", "21.0.1"],
        ["搜索", "索搜"],
        ["DEC-0054", "DEC-0045"],
        ["мой", "мои"],
        ["йод", "иод"],
        ["сталь", "стал"],
        ["статья", "стать"],
        ["уголь", "угол"],
    ],
)
def test_these_stay_apart_with_the_exact_one_first(folder, words):
    files = {f"{'xyz'[number]}.txt": f"здесь {word} встречается в тексте" for number, word in enumerate(words)}
    collection = indexed(folder, files)
    for word, name in zip(words, files, strict=True):
        first, *others = collection.search(word, "lexical").hits
        assert first.id == name
        assert all(hit.score < 0.8 * first.score for hit in others)


@pytest.mark.parametrize(
    "forms",
    [
        "Иванов Иванова Иванову Ивановым",
        "Долохов Долохова Долохову Долоховым",
        "Андрей Андрея Андрею Андреем",
        "вызов вызова вызовы вызовов",
        "канал канала каналы каналом",
        "кошка кошек кошкам",
    ],
)
def test_every_form_of_a_noun_meets_the_conditions_of_every_other(folder, forms):
    files = {f"{number}.txt": f"встреча, а потом {form}" for number, form in enumerate(forms.split())}
    collection = indexed(folder, files | {"other.txt": "встреча"})
    for name, form in zip(files, forms.split(), strict=True):
        for query in (form, f"+{form}", f'"встреча {form}"~3', f"{form} AND встреча"):
            assert set(ids(collection, query)) == set(files), query
        assert ids(collection, f"встреча -{form}") == ["other.txt"]
        assert ids(collection, f"={form}") == ids(collection, form)[:1] == [name]
        assert all(hit.word_matches for hit in collection.search(form, "lexical").hits)


def test_a_patronymic_keeps_its_gender(folder):
    collection = indexed(folder, {"her.txt": "встреча Ивановен", "his.txt": "встреча, Иванович"})
    assert (ids(collection, "+Ивановна"), ids(collection, "встреча -Ивановна")) == (["her.txt"], ["his.txt"])


def test_a_leading_underscore_is_part_of_a_name(folder):
    collection = indexed(folder, {"init.md": "startup", "_init.py": "code", "classes.md": "__init__ " * 3})
    for query, expected in (("__init__", []), ("_init", ["_init.py"]), ("init", ["_init.py", "init.md"])):
        hits = collection.search(query, "lexical").hits
        assert sorted(hit.id for hit in hits if "name" in hit.lexical.bonuses) == expected


def test_the_typed_form_scores_plain_bm25_and_other_forms_less(folder):
    collection = indexed(folder, {"1.txt": "налоговый вычет", "2.txt": "налоговых вычетов", "3.txt": "прочий текст"})
    plain = collection.search("вычет", "lexical", settings=Settings(form_share=0)).hits
    assert plain[0].score == plain[1].score
    assert [hit.score for hit in collection.search("вычет", "lexical").hits] == pytest.approx(
        [plain[0].score, 0.75 * plain[0].score]
    )


def test_stop_words_neither_pad_results_nor_flood_highlights(folder):
    collection = indexed(folder, {"1.txt": "the end of the affair", "2.txt": "the of the of"})
    (hit,) = collection.search("the end of", "lexical").hits
    assert [hit.text[start:end] for start, end in hit.word_matches] == ["end"]


def test_only_the_whole_of_a_name_is_required(folder):
    collection = indexed(folder, {"1.txt": "javascript", "2.txt": "java script"})
    assert ids(collection, "+JavaScript") == ids(collection, "=JavaScript") == ["1.txt"]
    assert ids(collection, "JavaScript", settings=Settings(all_words=True)) == ["1.txt"]


def test_a_file_s_name_finds_it_and_changes_no_other_score(folder):
    name = unicodedata.normalize("NFD", "Йод-2023.txt")
    collection = indexed(
        folder, {name: "some words", "Йод.png": "picture", "Пусто.md": "", "other.txt": "some words"}, embed=True
    )
    hits = {hit.path: hit for hit in collection.search("йод пусто").hits if hit.lexical}
    assert hits.keys() == {name, "Йод.png", "Пусто.md"}
    assert (hits["Йод.png"].skipped, hits["Йод.png"].found_by) == (".png files are not supported", "words")
    (term,) = hits[name].lexical.terms
    assert (hits[name].word_matches, term.tf, term.fields, term.score) == ([], 0, {"name": 1}, hits[name].lexical.score)
    assert len({hit.score for hit in collection.search("words", "lexical").hits}) == 1
    assert (collection.counts().passages, collection.counts().embedded, collection.check()) == (2, 1, [])
