from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hybrid import Collection, HybridError
from hybrid.query.filters import glob_matcher, read_filter
from hybrid.query.lexer import MAX_NESTING
from hybrid.query.parser import MAX_QUERY_LENGTH, parse


def shown(text):
    return " ".join(Collection.analyze(text).terms)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("auto coverage drivers", "auto coverag driver"),
        ("+drivers =Drivers +=сталь", "+driver +=сталь =drivers"),
        ("driver drivers driver", "driver"),
        ("what is the pool", "pool"),
        ("to be", "to be"),
        ("+the =и pool", "+the =и pool"),
        ("IT budget", "it budget"),
        ('"Young drivers" -bus', '+"young drivers" -bus'),
        ('"near words"~5 "one"', '+"near words"~5 +=one'),
        ("a1 OR b1 AND NOT c1 d1", "+(a1 OR (b1 AND -c1)) d1"),
        ("(a1 OR b1) AND c1", "+((a1 OR b1) AND c1)"),
        ("+(a1 b1) -(c1 +d1)", "+(a1 OR b1) -d1"),
        ("NOT NOT a1", "+a1"),
        ("tax (see below)", "tax see below"),
        ("insur* drivr~ cat~ cat~2", "insur* drivr~2 cat~1 cat~2"),
        (
            'Title:cars heading:"young drivers" name:(a1 b1)',
            '+title:car +heading:"young drivers" +(name:a1 OR name:b1)',
        ),
        (
            'path:"My Notes" -ext:.PDF after:31.12.2026 before:2027',
            "path:my notes -ext:pdf after:2026-12-31 before:2027-01-01",
        ),
        ("«Война и мир»", '+"война и мир"'),
        ("“young drivers” ext:md", '+"young drivers" ext:md'),
        ("роман +«Война и мир» -„Анна Каренина“", '+"война и мир" -"анна каренина" рома'),
        ("роман «Война и мир»", "рома войн мир"),
        ("+3.12 +1.0.21 after:31.12.26", '+"3 12" +1.0.21 after:2026-12-31'),
        ("-std::vector +кто-то", '-"std vector" +"кто то"'),
    ],
)
def test_syntax(text, terms):
    assert shown(text) == terms


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ('"open', "open"),
        ('5" disk', "5 disk"),
        ("note:", "note"),
        ("title:", "titl"),
        ("AND", "and"),
        ("cats OR", "cat"),
        ("*foo", "foo"),
        ("**bold** *stress*", "bold stress"),
        ("C++", "c++"),
        ("--force", "forc"),
        ("ls -l", "ls l"),
        ("error -110", "error 110"),
        ("std::vector", "std vector"),
        ("кто-то", "кто то"),
        ("https://example.com/a?b=1", "https exampl com b 1"),
        ("(print(x) f())", "print x f"),
        ("1 + 2 == x ++y", "1 2 x y"),
        ("after:lunch", "after lunch"),
        ("🙂", "🙂"),
        ('((( ) "" - +', ""),
    ],
)
def test_what_only_looks_like_syntax(text, terms):
    assert (shown(text), parse(text).constraints) == (terms, [])


def test_the_model_gets_the_text_without_operators():
    query = parse('the +young =drivers, -bus "car insurance"~3 (tax OR fee*) NOT title:draft ext:md 1 + 2')
    assert query.natural_text == "the young drivers, car insurance tax fee 1 + 2"


def test_plain_text_and_pasted_pages_have_no_operators():
    assert [term.label for term in parse("+drivers -cars", plain=True).terms] == ["driver", "car"]
    page = parse("Some words here. " * 20 + 'It is NOT covered -ever, "as is".')
    assert (page.constraints, page.notes) == ([], ["a query this long is read as plain text"])
    assert len(parse(" OR ".join(f"w{number}" for number in range(500))).constraints) == 1


def test_a_query_past_the_limit_is_refused():
    with pytest.raises(HybridError, match="shorten"):
        parse("a" * (MAX_QUERY_LENGTH + 1))


def test_stars_past_the_limit_are_text():
    query = parse(" OR ".join(f"w{number}*" for number in range(40)))
    assert (sum(term.label.endswith("*") for term in query.terms), len(query.notes)) == (32, 1)


def test_parentheses_past_the_limit_are_text():
    assert shown("+(" * MAX_NESTING + "-cat") == "-cat"
    assert shown("+(" * (MAX_NESTING + 1) + "-cat") == "+cat"


@pytest.mark.parametrize(
    "unit", ["(", "-(", "(a OR ", "NOT ", '"', "«", "« ", "a*", "a:", ")", "(a)", "+a-", "aB", "中", "1."]
)
def test_no_repetition_overflows_the_stack(unit):
    assert parse(unit * (MAX_QUERY_LENGTH // len(unit) - 1) + "z").terms is not None


FRAGMENTS = [
    *'+-="«»“”„()*~:, \n\0\udc80a1яЁ🙂',
    "AND",
    "OR",
    "NOT",
    " OR ",
    "title:",
    "path:",
    "ext:",
    "after:",
    "7d",
    "~5",
]
strings = st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=25).map("".join)


@settings(max_examples=2000)
@given(strings)
def test_any_string_is_a_query(text):
    query = parse(text)
    assert len(set(query.terms)) == len(query.terms)
    assert all(term.label.encode() for term in query.terms)
    assert query.natural_text.encode().decode() == query.natural_text
    assert all(0 <= each.start < each.end <= len(text) for each in query.constraints)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("2026-12-31", date(2026, 12, 31)),
        ("2026-02", date(2026, 2, 1)),
        ("1.2.2026", date(2026, 2, 1)),
        ("7d", date.today() - timedelta(7)),
        ("2w", date.today() - timedelta(14)),
        ("2026-02-30", None),
        ("99999y", None),
        ("0000", None),
    ],
)
def test_days(text, day):
    found = read_filter("after", text)
    assert (found and found.value) == (day and day.isoformat())


@pytest.mark.parametrize(
    ("glob", "matched"),
    [
        ("docs", "docs/a.md docs/old/b.txt src/docs/c.md docs.md"),
        ("docs/", "docs/a.md docs/old/b.txt src/docs/c.md"),
        ("./docs/*.md", "docs/a.md"),
        ("docs/**/*.txt", "docs/old/b.txt"),
        ("*doc?", "docs/a.md docs/old/b.txt src/docs/c.md mydocs/[d].md"),
        ("[d].md", "mydocs/[d].md"),
        ("*a" * 40, ""),
    ],
)
def test_globs(glob, matched):
    paths = ["docs/a.md", "docs/old/b.txt", "src/docs/c.md", "docs.md", "mydocs/[d].md", "a" * 200 + "b"]
    assert " ".join(filter(glob_matcher(glob), paths)) == matched
