import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybrid import HybridError
from hybrid.query.parser import MAX_QUERY_LENGTH, parse


def shown(text, **options):
    return ["+" * term.required + term.label for term in parse(text, **options).terms]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("auto coverage drivers", ["auto", "coverag", "driver"]),
        ("+drivers =Drivers +=сталь", ["+driver", "=drivers", "+=сталь"]),
        ("driver +drivers driver", ["+driver"]),
        ("what is the pool", ["pool"]),
        ("to be", ["to", "be"]),
        ("+the =и pool", ["+the", "=и", "pool"]),
        ("IT budget", ["it", "budget"]),
        ("1 + 2 == x ++y", ["1", "2", "x", "y"]),
        ("🙂", []),
    ],
)
def test_terms(text, terms):
    assert shown(text) == terms


def test_the_model_gets_the_text_without_operators():
    assert parse("the +young =drivers, 1 + 2").natural_text == "the young drivers, 1 + 2"


def test_plain_text_has_no_operators():
    assert shown("+drivers =cars", plain=True) == ["driver", "car"]


def test_a_query_past_the_limit_is_refused():
    with pytest.raises(HybridError, match="shorten"):
        parse("a" * (MAX_QUERY_LENGTH + 1))


@given(st.text(st.characters() | st.sampled_from("+= a\0\udc80")))
def test_any_string_gives_distinct_terms_that_can_be_encoded(text):
    query = parse(text)
    assert len({term.label for term in query.terms}) == len(query.terms)
    assert all(b"\0" not in term.label.encode() for term in query.terms)
    assert query.natural_text.encode().decode() == query.natural_text
