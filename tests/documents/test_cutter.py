import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybrid.documents.cuts import MAX_LENGTH
from hybrid.documents.cutter import cut_document
from hybrid.documents.extract import Extract
from hybrid.documents.formats.headings import markdown_headings, underlined_headings
from hybrid.documents.formats.plain import read_plain
from hybrid.documents.model import embedded_text
from tests.helpers import outside_data

PIECES = [
    "word ",
    "слово. ",
    "\n",
    "\n\n",
    "# Head\n",
    "Title\n=====\n",
    "x" * 700,
    " " * 900,
    "a b " * 150,
    "😀",
    "```\n",
]


def paragraph(rng):
    def sentence():
        return (
            " ".join("".join(rng.choices("абвгдежзик", k=rng.randint(2, 9))) for _ in range(rng.randint(3, 25))) + "."
        )

    return " ".join(sentence() for _ in range(rng.choice([1, 1, 2, 3, 5, 20])))


def texts(text):
    return [passage.text for passage in cut_document(Extract(text)).passages]


@given(
    st.lists(st.sampled_from(PIECES), max_size=80).map("".join),
    st.sampled_from([markdown_headings, underlined_headings]),
)
def test_passages_hold_all_the_text_and_know_their_lines(text, find_headings):
    offset = 0
    for passage in cut_document(Extract(text, find_headings(text), line=None)).passages:
        assert 0 < len(passage.text) <= MAX_LENGTH
        start = text.index(passage.text, offset)
        assert not text[offset:start].strip()
        assert passage.line == text.count("\n", 0, start) + 1
        offset = start + len(passage.text)
    assert not text[offset:].strip()


def test_prose_is_cut_between_sentences():
    rng = random.Random(1)
    passages = texts("\n\n".join(paragraph(rng) for _ in range(300)))
    assert len(passages) > 100
    assert all(text.endswith(".") for text in passages)


@pytest.mark.parametrize("seed", range(60))
def test_a_paragraph_inserted_at_the_top_changes_at_most_three_passages(seed):
    rng = random.Random(seed)
    novel = "\n\n".join(paragraph(rng) for _ in range(100))
    assert len(set(texts(novel)) - set(texts(f"{paragraph(rng)}\n\n{novel}"))) <= 3


def test_the_same_holds_for_war_and_peace():
    for path in sorted(outside_data("war-and-peace").glob("*.txt")):
        novel = path.read_text()
        before, after = set(texts(novel)), set(texts(f"{paragraph(random.Random(0))[:600]}\n\n{novel}"))
        assert len(before - after) <= 3
        assert len(after - before) <= 3


def test_markdown_sections():
    body = "Some words that make up a whole section."
    text = f"---\ntags: x\n---\n# Cars\n{body}\n## Price\n### Young\n{body}\n```\n# comment\n```\n## Tyres\n{body}\n"
    document = cut_document(read_plain(text.encode(), "a.md"))
    assert document.title == "Cars"
    assert [(each.line, each.headings) for each in document.passages] == [(1, ""), (6, "Price › Young"), (12, "Tyres")]


def test_restructured_text_sections():
    body = "Some words that make up a whole section."
    text = (
        f"=====\n:mod:`os`\n=====\n\n{body}\n\nFiles\n=====\n\n{body}\n\nModes\n-----\n\n{body}\n\nMore\n====\n{body}"
    )
    document = cut_document(read_plain(text.encode(), "a.rst"))
    assert document.title == "os"
    assert [each.headings for each in document.passages] == ["", "Files", "Files › Modes", "More"]


def test_embedded_text_carries_title_and_headings_once():
    text = "# Cars\n\nAn opening that is long enough to stand.\n\n## Price\n\n" + "Young drivers pay more. " * 120
    document = cut_document(read_plain(text.encode(), "a.md"))
    first, second, *_, last = (embedded_text(document.title, passage) for passage in document.passages)
    assert first.startswith("# Cars\n")
    assert second.startswith("Cars\n## Price")
    assert last.startswith("Cars › Price\nYoung")


def test_kinds_of_markdown_heading():
    text = "Top\n===\n\n## C# ##\n#tag\n- item\n---\n~~~~\n~~~\n# code\n~~~~\n``` a ```\n    # code\nLast\n---\n"
    assert [(each.level, each.text.strip()) for each in markdown_headings(text)] == [(1, "Top"), (2, "C#"), (2, "Last")]


@pytest.mark.parametrize("before", ["", "\n", " \n", "\n\n\n", ".. _label:\n\n", ".. _label:\n  \t\n"])
@pytest.mark.parametrize("overline", ["", "=======\n"])
def test_an_underlined_title_may_follow_any_blank_line(before, overline):
    text = f"{before}{overline}:mod:`!os`\n=======\n\nText\nthat is\n-------\n \nUse\n---\n"
    assert [each.text for each in underlined_headings(text)] == ["os", "Use"]
