import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybrid.text.analyzer import analyze, forms_of
from hybrid.text.tokenizer import is_one_word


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
        ("driver", "driver’s"),
    ],
)
def test_spellings_of_one_word_share_a_stem(query, text):
    assert stems(query) == stems(text)


def test_short_i_is_a_letter_of_its_own():
    assert [token.form for token in analyze("мой мои")] == ["мой", "мои"]


def test_forms_tell_apart_what_stems_merge():
    coal, corner = analyze("уголь угол")
    assert coal.stem == corner.stem
    assert (coal.form, corner.form) == ("уголь", "угол")


def test_offsets_count_characters():
    text = "😀 «Ёжик»—搜索 café"
    assert [text[token.start : token.end] for token in analyze(text)] == ["😀", "Ёжик", "搜", "索", "搜索", "café"]


@given(st.text(st.characters() | st.sampled_from("aяAЯ1. _+#\u0301\u00ad中\ud800")))
def test_tokens_cover_every_letter_once_and_in_order(text):
    tokens = [token for token in analyze(text) if not token.is_extra]
    covered = [offset for token in tokens for offset in range(token.start, token.end)]
    assert covered == sorted(set(covered))
    assert {offset for offset, character in enumerate(text) if character.isalnum()} <= set(covered)
    assert all(text[token.start].isalnum() for token in tokens)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("applySecrets", "applySecrets (apply) (Secrets)"),
        ("HTTPServer utf8Decode", "HTTPServer (HTTP) (Server) utf8Decode (utf8) (Decode)"),
        ("ok👍🏽 ❤️ → ©", "ok (👍) (❤)"),
        ("URLs 0xFF x86 SHA256", "URLs 0xFF x86 SHA256"),
        ("C++, C#, C. i++; a#b ab++", "C++ C# C i++ a b ab"),
        ("don’t we'll l'empereur 'quoted' it's'", "don’t we'll l empereur quoted it's"),
        ("v1.0.21. 3.14 1.2b 7.", "v1 0 21 (1.0.21) 3 14 (3.14) 1 2b 7"),
    ],
)
def test_parts_and_wholes(text, words):
    found = [(text[token.start : token.end], token.is_extra) for token in analyze(text)]
    assert " ".join(f"({word})" if is_extra else word for word, is_extra in found) == words


@given(st.text("aAxяЯёЁ01.+#'’", max_size=12))
def test_extra_words_overlap_the_word_before_and_the_quick_test_agrees(text):
    tokens = analyze(text)
    assert not is_one_word(text) or [(token.start, token.end) for token in tokens] == [(0, len(text))]
    word = None
    for token in tokens:
        word = word if token.is_extra else token
        assert 0 <= token.start < token.end <= word.end
        assert token.start >= word.start or token.end == word.end


@given(st.text("aZ1яЁй _.-'+#’\u0301中", max_size=12) | st.sampled_from(["a" * 64, "a" * 65, "c++ c#", "1.2.3"]))
def test_the_quick_forms_are_the_tokenizers(text):
    assert forms_of(text) == [token.form for token in analyze(text) if not token.is_extra]
