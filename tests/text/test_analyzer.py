import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybrid.text.analyzer import analyze


def stems(text):
    return [token.stem for token in analyze(text)]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("налоговый вычет", "Налоговых вычетов"),
        ("driver", "DRIVERS"),
        ("драйвер drivers", "драйверами driver"),
        ("ежик", "Ёжик"),
        ("замок", "за\u0301мок"),
        ("йод", unicodedata.normalize("NFD", "Йод")),
        ("definition cafe", "deﬁnition café"),
        ("перенос", "пере\u00adнос"),
        ("strasse", "Straße"),
        ("abc 12", "ＡＢＣ １２"),
        ("don't", "don’t"),
    ],
)
def test_spellings_of_one_word_share_a_stem(query, text):
    assert stems(query) == stems(text)


def test_short_i_is_a_letter_of_its_own():
    assert [token.form for token in analyze("мой мои")] == ["мой", "мои"]


def test_forms_tell_apart_what_stems_merge():
    steel, became = analyze("сталь стал")
    assert steel.stem == became.stem
    assert (steel.form, became.form) == ("сталь", "стал")


def test_offsets_count_characters():
    text = "😀 «Ёжик»—搜索 café"
    assert [text[token.start : token.end] for token in analyze(text)] == ["Ёжик", "搜", "索", "café"]


@given(st.text(st.characters() | st.sampled_from("aя1 _\u0301\u00ad中\ud800")))
def test_tokens_cover_every_letter_once_and_in_order(text):
    tokens = analyze(text)
    covered = [offset for token in tokens for offset in range(token.start, token.end)]
    assert covered == sorted(set(covered))
    assert {offset for offset, character in enumerate(text) if character.isalnum()} <= set(covered)
    assert all(text[token.start].isalnum() for token in tokens)
