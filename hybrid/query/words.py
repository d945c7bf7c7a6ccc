"""Turns a piece of a query, without its operators, into words."""

import functools
from typing import NamedTuple

from hybrid.query.tree import ANY_FIELD, All, Phrase, Term, Word
from hybrid.text.analyzer import Token, analyze, fold, stem
from hybrid.text.stop_words import STOP_WORDS
from hybrid.text.tokenizer import is_one_word

MAX_PHRASE_WORDS = 200


class Piece(NamedTuple):
    words: list[Word]
    whole: Term | All | None
    """What must be there if the piece is required: its one word, or the phrase that std::vector or кто-то makes."""
    last: Word | None
    """The word that the piece ends in."""


@functools.lru_cache(maxsize=1 << 14)
def read_piece(text: str, exact: bool = False, fields: int = ANY_FIELD) -> Piece:
    """Cached, since typing repeats every piece but the last."""
    if is_one_word(text):  # as most are; the tokenizer would take longer than the search
        word = _word(text, exact, fields, False)
        return Piece([word], word, word)
    tokens = analyze(text)
    wholes = _wholes(tokens)
    in_a_whole = {offset for whole in wholes if whole.is_extra for offset in range(whole.start, whole.end)}
    # 1.0.21 has nothing to do with 21.0.1, whereas 3.11 should find 3.11.7.
    in_a_version = {at for whole in wholes if whole.form.count(".") > 1 for at in range(whole.start, whole.end)}
    words, last = [], None
    for token in tokens:
        is_part = token not in wholes if token.is_extra else token.end - 1 in in_a_whole
        if not (is_part and (exact or token.end - 1 in in_a_version)):
            words.append(_word(text[token.start : token.end], exact, fields, is_part))
            last = words[-1] if token.end == len(text) and not is_part else last
    own = [word for word in words if not word.is_part]
    return Piece(
        words, own[0] if len(own) == 1 and own[0].form.count(".") != 1 else read_phrase(text, exact, fields), last
    )


def read_phrase(text: str, exact: bool, fields: int = ANY_FIELD, slack: int | None = None) -> Term | None:
    tokens = analyze(text)
    tokens = [token for token in tokens if not token.is_extra][:MAX_PHRASE_WORDS] or tokens[:1]
    labels = tuple(f"={token.form}" if exact else token.stem for token in tokens)
    if len(tokens) < 2:
        return Word(labels[0], tokens[0].form, fields) if tokens else None
    return Phrase(labels, " ".join(token.form for token in tokens), fields, slack)


def _wholes(tokens: list[Token]) -> set[Token]:
    """All but the parts of camelCase names, which lie within the word before them."""
    wholes, start, end = set(), 0, 0
    for token in tokens:
        if not token.is_extra:
            start, end = token.start, token.end
        if not (token.is_extra and start <= token.start and token.end <= end):
            wholes.add(token)
    return wholes


def _word(written: str, exact: bool, fields: int, is_part: bool) -> Word:
    """Capitals tell IT, WHO and CAN from it, who and can."""
    form = fold(written)
    is_stop_word = form in STOP_WORDS and not exact and not (len(written) > 1 and written.isupper())
    return Word(f"={form}" if exact else stem(form), form, fields, is_part, is_stop_word)
