"""Corrects the words of a query that the index lacks."""

import string
from collections.abc import Mapping
from typing import NamedTuple

from hybrid.lexical.expansions import Neighbour
from hybrid.lexical.index import LexicalIndex
from hybrid.lexical.lookup import Member
from hybrid.query.spelling import allowed_edits, in_other_layout, is_known_word, is_likely_slip
from hybrid.query.tree import ANY_FIELD, Query
from hybrid.query.words import read_piece
from hybrid.results import Correction
from hybrid.text.analyzer import Token, analyze, fold, stem

MAX_CORRECTED_PIECES = 12

_MAX_SPELLINGS = 3
_LEAST_SHARE = 0.1  # of the likeliest spelling's df, for another to count too
_SHORTEST_ALONE = 3  # vs, yf and ns are wrong-layout words only among others


class Corrected(NamedTuple):
    pieces: dict[str, str]
    corrections: list[Correction]
    spellings: dict[str, tuple[str, list[Neighbour]]]
    """By the form that replaced it: what was typed, and all that it may have been."""


NOT_CORRECTED = Corrected({}, [], {})


def correct(query: Query, absent: Mapping[str, bool], lexical: LexicalIndex, typing: bool) -> Corrected:
    """`absent` has the forms that the index lacks, and for each whether it has the stem."""
    found = Corrected({}, [], {})
    pieces = [
        piece
        for piece in dict.fromkeys(query.correctable)
        if any(word.form in absent and not word.is_part for word in read_piece(piece).words)
    ]
    for piece in sorted(pieces[:MAX_CORRECTED_PIECES], key=len, reverse=True):
        is_unfinished = typing and query.unfinished is not None and piece == query.correctable[-1]
        has_company = any(each.kind == "layout" for each in found.corrections)
        if (
            switched := (has_company or len(piece) >= _SHORTEST_ALONE)
            and not absent.get(fold(piece))
            and _switched(piece, lexical, is_unfinished)
        ):
            found.pieces[piece] = switched
            found.corrections.append(Correction(piece, switched, "layout"))
        else:
            _respell(piece, absent, lexical, found)
    typed = " ".join(pieces)
    found.corrections.sort(key=lambda each: typed.find(each.typed))
    return found


def _switched(piece: str, lexical: LexicalIndex, is_unfinished: bool) -> str:
    """A word of the language counts even if the index lacks it, since the dense side may find its meaning."""
    bare = piece.rstrip(string.punctuation)
    if not any(map(str.isalpha, piece)) or any(map(str.isdigit, piece)) or (bare.isupper() and len(bare) < 6):
        return ""
    if len(bare) >= _SHORTEST_ALONE and bare.isalpha() and is_known_word(fold(bare)):
        return ""
    for text in dict.fromkeys([piece, bare, piece.strip(string.punctuation)]):
        switched = in_other_layout(text)
        words = read_piece(switched).words
        if not switched[:1].isalpha() or not switched.replace("-", "").replace("_", "").replace("'", "").isalpha():
            continue
        frequencies = lexical.document_frequencies([Member(word) for word in words])
        is_word = (
            df or (len(word.form) > 3 and is_known_word(word.form)) for word, df in zip(words, frequencies, strict=True)
        )
        if all(is_word) or (
            is_unfinished
            and len(words) == 1
            and any(lexical.expansions.prefix(words[0].form, ANY_FIELD).lists.addresses)
        ):
            return switched
    return ""


def _respell(piece: str, absent: Mapping[str, bool], lexical: LexicalIndex, found: Corrected) -> None:
    text = piece
    for token in reversed(analyze(piece)):
        written = piece[token.start : token.end]
        if token.is_extra or token.form not in absent or not allowed_edits(written) or is_known_word(token.form):
            continue
        if near := _likely_spellings(token, absent[token.form], allowed_edits(written), lexical):
            text = text[: token.start] + near[0].form + text[token.end :]
            found.pieces[piece], found.spellings[near[0].form] = text, (written, near)
            found.corrections.append(Correction(written, near[0].form, "spelling"))


def _likely_spellings(token: Token, has_stem: bool, most_edits: int, lexical: LexicalIndex) -> list[Neighbour]:
    """The first letter is seldom wrong, and never together with another."""
    for edits in range(1, 2 if has_stem else most_edits + 1):
        near = lexical.expansions.similar_words(token.form, ANY_FIELD, edits, token.form[0] if edits == 2 else "")
        if has_stem and any(stem(each.form) == token.stem for each in near):
            break
        near = [each for each in near if is_likely_slip(token.form, *each)]
        near = [each for each in near if each.form[0] == token.form[0]] or near
        if near:
            return [each for each in near[:_MAX_SPELLINGS] if each.df >= _LEAST_SHARE * near[0].df]
    return []
