"""Splits a query into lexemes. Whatever does not fit the syntax is text, so this never fails."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

MAX_NESTING = 32
MAX_SLACK = 1000

FILTERS = ("path", "ext", "after", "before", "like", "topic")
_KEYS = ("title", "heading", "name", *FILTERS)

# A minus is text in --force, ls -l and -5.
_OPENING = re.compile(
    rf"""\s*+(?P<sign>\+(?![+\s])|-(?![-\s\d]|[a-zA-Z](?![\w:+#*])))?
    (?:(?P<key>(?i:{"|".join(_KEYS)})):(?![\s:]|\Z))?
    (?P<exact>=(?=\w))?""",
    re.VERBOSE,
)
_QUOTED = re.compile(
    r"""(?:"(?P<straight>[^"]*+)" | «(?P<angle>(?:[^«»]|«[^«»]*+»)*+)» | [“„”](?P<curly>[^“„”]*+)[“”])
    (?:~(?P<slack>[0-9]++))?""",
    re.VERBOSE,
)
_UNSPACED = re.compile(r"\S*")

looks_like_syntax = re.compile(r"""["«“„”(*~:]|(?<!\S)[-+=]|AND|OR|NOT""").search

Kind = Literal["text", "quoted", "named", "(", ")", "AND", "OR", "NOT"]


class Lexeme(NamedTuple):
    kind: Kind
    """"named" is in the quotes that Russian and typeset English also put around names."""
    start: int
    end: int
    text: str = ""
    sign: str = ""
    key: str = ""
    exact: bool = False
    slack: int | None = None


def lex(query: str) -> Iterator[Lexeme]:
    """Every ) has its (, though not the reverse."""
    at = depth = 0
    while (opening := _OPENING.match(query, at)) and opening.end() < len(query):
        start, at = opening.end() - len(opening[0].lstrip()), opening.end()
        sign, key, exact = opening["sign"] or "", (opening["key"] or "").casefold(), bool(opening["exact"])
        if query[at] == "(" and depth < MAX_NESTING and key not in FILTERS:
            at, depth = at + 1, depth + 1
            yield Lexeme("(", start, at, "", sign, key)
        elif quoted := _QUOTED.match(query, at):
            at, text = quoted.end(), quoted["straight"] or quoted["angle"] or quoted["curly"] or ""
            slack = min(int(quoted["slack"][:9]), MAX_SLACK) if quoted["slack"] else None
            yield Lexeme("named" if quoted["straight"] is None else "quoted", start, at, text, sign, key, True, slack)
        else:
            unspaced = _UNSPACED.match(query, at)[0]  # type: ignore[index]
            text, closed = _without_closers(unspaced, depth)
            is_operator = text in ("AND", "OR", "NOT") and start == at
            yield Lexeme(text if is_operator else "text", start, at + len(text), text, sign, key, exact)  # type: ignore[arg-type]
            yield from (Lexeme(")", end, end + 1) for end in range(at + len(text), at + len(text) + closed))
            at, depth = at + len(text) + closed, depth - closed


def _without_closers(text: str, depth: int) -> tuple[str, int]:
    """The text up to the parentheses that close groups, and their number. Those of print(x) are its own."""
    own = 0
    for offset, character in enumerate(text if depth and ")" in text else ""):
        own += (character == "(") - (character == ")")
        if own < 0:
            return text[:offset], min(len(text) - offset - len(text[offset:].lstrip(")")), depth)
    return text, 0
