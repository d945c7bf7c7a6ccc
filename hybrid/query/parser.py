"""Parses the syntax of docs/queries.md. Every string within the limit of length is a query.

sequence = either*
either   = all ("OR" all)*
all      = unary ("AND" unary)*
unary    = "NOT"* ["+" | "-"] [field ":"] (text | quoted | "(" sequence ")")
"""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from hybrid.errors import HybridError
from hybrid.query.filters import read_filter
from hybrid.query.lexer import FILTERS, Lexeme, lex, looks_like_syntax
from hybrid.query.tree import (
    ANY_FIELD,
    FIELD_NAMES,
    All,
    Condition,
    Constraint,
    Either,
    Filter,
    Not,
    Phrase,
    Query,
    Term,
    Word,
)
from hybrid.query.words import Piece, read_phrase, read_piece

MAX_QUERY_LENGTH = 10_000
MAX_EXPANDED_WORDS = 32  # prefixes and fuzzy words, each of which walks the dictionary
MAX_LOOSE_PIECES = 40  # with more, the query is prose, whose dashes, quotes and capitals are not operators

_EXPANDED = re.compile(r"(?!\*)(?P<text>.*[^\W_])(?:(?P<star>\*)|~(?P<edits>[0-9]?))")
_NO_CORRECTIONS: Mapping[str, str] = {}


def parse(text: str, *, plain: bool = False, corrections: Mapping[str, str] = _NO_CORRECTIONS) -> Query:
    """With `plain`, no character is an operator. `corrections` replace pieces that `Query.correctable` lists."""
    if len(text) > MAX_QUERY_LENGTH:
        raise HybridError(f"the query has {len(text):,} characters; shorten it to {MAX_QUERY_LENGTH:,}")
    if not text.isascii():
        text = text.encode(errors="replace").decode()  # arguments that are not UTF-8 arrive with lone surrogates
    notes = []
    if not plain and looks_like_syntax(text):
        parser = _Parser(text, corrections)
        query, loose_pieces = parser.parse()
        if loose_pieces <= MAX_LOOSE_PIECES:
            return query
        notes = ["a query this long is read as plain text"] if query.constraints else []
    typed = text.split()
    pieces = [corrections.get(piece, piece) for piece in typed] if corrections else typed
    words: list[Word] = []
    phrases: list[Phrase] = []
    piece = None
    for piece in map(read_piece, pieces):
        words += piece.words
        if type(piece.whole) is Phrase:
            phrases.append(piece.whole)
    optional = _distinct([word for word in words if not word.is_stop_word] or words)
    unfinished = piece.last if piece and not text[-1].isspace() else None
    favoured = list(dict.fromkeys(phrases))
    return Query([*optional], favoured, optional, [], " ".join(pieces), words, typed, unfinished, notes)


def _distinct(words: list[Word]) -> list[Word]:
    """A word repeated, in whatever form, counts once."""
    distinct: dict[tuple[str, int], Word] = {}
    for word in words:
        if distinct.setdefault((word.label, word.fields), word).is_part:
            distinct[word.label, word.fields] = word
    return list(distinct.values())


class _Item(NamedTuple):
    condition: Condition
    binds: bool
    """If not, it only ranks, unless an operator makes it an operand."""
    start: int
    end: int
    words: list[Word]
    """Those that score only because they stand there loose."""
    terms: list[Term]
    """All else that scores."""
    loosened: str = ""


class _Parser:
    def __init__(self, text: str, corrections: Mapping[str, str]) -> None:
        self._text, self._corrections = text, corrections
        self._notes: list[str] = []
        self._lexemes = _with_operands(
            [each for each in lex(text) if each.kind not in ("text", "quoted", "named") or each.text.strip()]
        )
        self._at = self._expanded = 0
        self._natural: list[str] = []
        self._words: list[Word] = []
        self._correctable: list[str] = []
        self._unfinished: Word | None = None
        texts = [
            each
            for each in self._lexemes
            if each.key not in FILTERS and (each.kind != "text" or read_piece(each.text).words)
        ]
        self._is_one_name = len(texts) == 1

    def parse(self) -> tuple[Query, int]:
        """The query, and how many of its pieces stand loose."""
        items = _joining_suffixes(self._sequence(ANY_FIELD, False))
        bound = [item for item in items if item.binds]
        required = [term for item in bound for term in (*item.words, *item.terms)]
        loose = [word for item in items if not item.binds for word in item.words]
        loose = [word for word in loose if not word.is_stop_word] or ([] if required else loose)
        words = _distinct([*(term for term in required if isinstance(term, Word)), *loose])
        phrases = dict.fromkeys(term for term in required if isinstance(term, Phrase))
        favoured = [term for item in items for term in item.terms if isinstance(term, Phrase) and term not in phrases]
        constraints = [Constraint(item.condition, item.start, item.end, item.loosened) for item in bound]
        found = self._words, self._correctable, self._unfinished, self._notes
        query = Query(
            [*words, *phrases],
            list(dict.fromkeys(favoured)),
            _distinct(loose),
            constraints,
            " ".join(self._natural),
            *found,
        )
        return query, len(items) - len(bound)

    def _next_is(self, *kinds: str) -> bool:
        return self._at < len(self._lexemes) and self._lexemes[self._at].kind in kinds

    def _sequence(self, fields: int, negated: bool) -> list[_Item]:
        items = []
        while self._at < len(self._lexemes) and not self._next_is(")"):
            items += self._chain("OR", Either, lambda: self._chain("AND", All, lambda: self._unary(fields, negated)))
        return items

    def _chain(self, operator: str, join: type[All | Either], operand: Callable[[], list[_Item]]) -> list[_Item]:
        """Parentheses that no operator touches group nothing, so an operand is a list of items."""
        operands = [operand()]
        while self._next_is(operator):
            self._at += 1
            operands.append(operand())
        operands = list(filter(None, operands))
        if len(operands) < 2:
            return operands[0] if operands else []
        parts = [self._bound(items) for items in operands]
        return [self._joined(join(tuple(part.condition for part in parts)), parts)]

    def _unary(self, fields: int, negated: bool) -> list[_Item]:
        start, negations = self._lexemes[self._at].start, 0
        while self._next_is("NOT"):
            self._at, negations = self._at + 1, negations + 1
        lexeme, self._at = self._lexemes[self._at], self._at + 1
        negations += lexeme.sign == "-"
        negated ^= negations % 2 == 1
        if lexeme.key in FIELD_NAMES:
            fields = 1 << FIELD_NAMES.index(lexeme.key)
        end = lexeme.end
        if lexeme.kind == "(":
            items = self._sequence(fields, negated)
            end = self._lexemes[self._at].end if self._next_is(")") else len(self._text)
            self._at += 1
        else:
            items = self._leaf(lexeme, fields, negated, is_signed=bool(negations or lexeme.sign))
        if not (items and (negations or lexeme.sign or lexeme.key in FIELD_NAMES)):
            return [item._replace(start=start, end=end) for item in items] if len(items) == 1 else items
        item = self._bound(items)._replace(start=start, end=end)
        return [item._replace(condition=Not(item.condition), loosened="") if negations % 2 else item]

    def _leaf(self, lexeme: Lexeme, fields: int, negated: bool, is_signed: bool) -> list[_Item]:
        start, end, text = lexeme.start, lexeme.end, lexeme.text
        if lexeme.key in FILTERS:
            if condition := read_filter(lexeme.key, text):
                return [_Item(condition, True, start, end, [], [])]
            if lexeme.key in ("after", "before"):
                self._notes.append(f"{text} is not a date such as 2026-12-31, 31.12.2026 or 7d, and is taken as text")
            text = f"{lexeme.key}:{text}"
        is_name = lexeme.kind == "named" and lexeme.slack is None and not (is_signed or lexeme.key or self._is_one_name)
        if lexeme.kind == "text":
            text, piece = self._read_text(text, lexeme.exact, fields, negated)
            if end == len(self._text) and not negated:
                self._unfinished = piece.last
        elif is_name:
            words = [word for each in text.split() for word in read_piece(each, False, fields).words]
            piece = Piece(words, read_phrase(text, False, fields), None)
        else:
            piece = Piece([], read_phrase(text, lexeme.slack is None, fields, lexeme.slack), None)
        if not negated:
            self._natural.append(self._text[start:end] if is_name else text)
        if piece.whole is None:
            return []
        terms = [] if negated or isinstance(piece.whole, All) or piece.whole in piece.words else [piece.whole]
        loosened = text if lexeme.kind == "text" or isinstance(piece.whole, All) else piece.whole.form
        return [_Item(piece.whole, not piece.words, start, end, [] if negated else piece.words, terms, loosened)]

    def _read_text(self, text: str, exact: bool, fields: int, negated: bool) -> tuple[str, Piece]:
        expanded = _EXPANDED.fullmatch(text)
        self._expanded += bool(expanded)
        if expanded and self._expanded == MAX_EXPANDED_WORDS + 1:
            self._notes.append(f"only the first {MAX_EXPANDED_WORDS} words with * or ~ are expanded")
        if (
            expanded
            and self._expanded <= MAX_EXPANDED_WORDS
            and (piece := read_piece(expanded["text"], False, fields)).last
        ):
            form = piece.last.form
            edits = min(int(expanded["edits"] or (1 if len(form) < 5 else 2)), 2)
            last = Word(f"{form}*" if expanded["star"] else f"{form}~{edits}", form, fields)
            words = [*(word for word in piece.words if not word.is_part and word != piece.last), last]
            return expanded["text"], Piece(words, All(tuple(words)) if len(words) > 1 else last, None)
        if not (exact or negated):
            self._correctable.append(text)
            text = self._corrections.get(text, text)
        piece = read_piece(text, exact, fields)
        self._words += [] if negated else piece.words
        return text, piece

    def _bound(self, items: list[_Item]) -> _Item:
        """As one operand: all that binds in it, and one of its loose words unless something else must be there."""
        items = _joining_suffixes(items)
        bound, loose = [item for item in items if item.binds], [item for item in items if not item.binds]
        parts = [item.condition for item in bound]
        loose = [item for item in loose if not getattr(item.condition, "is_stop_word", False)] or loose
        if loose and all(isinstance(part, Not | Filter) for part in parts):
            parts.append(Either(tuple(item.condition for item in loose)) if len(loose) > 1 else loose[0].condition)
        kept = sorted([*bound, *loose], key=lambda item: item.start)
        return self._joined(All(tuple(parts)) if len(parts) > 1 else parts[0], kept)

    def _joined(self, condition: Condition, items: list[_Item]) -> _Item:
        words, terms = [word for item in items for word in item.words], [term for item in items for term in item.terms]
        loosened = " ".join(filter(None, (item.loosened for item in items)))
        return _Item(condition, True, items[0].start, items[-1].end, words, terms, loosened)


def _with_operands(lexemes: list[Lexeme]) -> list[Lexeme]:
    """An operator that lacks an operand is a word like any other."""
    checked: list[Lexeme] = []
    for place, lexeme in enumerate(lexemes):
        if lexeme.kind in ("AND", "OR", "NOT"):
            has_right = place + 1 < len(lexemes) and lexemes[place + 1].kind != ")"
            has_left = lexeme.kind == "NOT" or (bool(checked) and checked[-1].kind not in ("(", "AND", "OR", "NOT"))
            if not (has_left and has_right):
                lexeme = lexeme._replace(kind="text", text=lexeme.text.lower())
        checked.append(lexeme)
    return checked


def _joining_suffixes(items: list[_Item]) -> list[_Item]:
    """No file has two suffixes, so ext:md ext:txt can only mean either."""
    suffixes = [
        item.condition.value for item in items if isinstance(item.condition, Filter) and item.condition.kind == "ext"
    ]
    either = Filter("ext", ",".join(suffixes))
    return [
        item._replace(condition=either) if isinstance(item.condition, Filter) and item.condition.kind == "ext" else item
        for item in items
    ]
