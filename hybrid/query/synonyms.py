"""The user's synonyms, in Solr's format: `a, b c, d` for words that stand for each other, `a => b, c` to replace a."""

import functools
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import xxhash

from hybrid.documents.decoding import text_of
from hybrid.documents.limits import MAX_TEXT_BYTES, require_within
from hybrid.documents.model import UnreadableFileError
from hybrid.documents.stamps import current_stamp
from hybrid.errors import HybridError
from hybrid.query.tree import Term, Word
from hybrid.query.words import read_phrase, read_piece

_COMMENT = re.compile(r"(?<!\S)#.*")
_SIDE = re.compile(r"(?<!\\)=>")
_ENTRY = re.compile(r"(?<!\\),")
_MAX_PROBLEMS = 5

Stems = tuple[str, ...]


class Rule(NamedTuple):
    alternatives: list[Term]
    keeps_typed: bool


class Synonyms(NamedTuple):
    rules: dict[Stems, list[list[Term]]]
    """For the stems of what is typed, each line's list of what it stands for."""
    longest: int
    problems: list[str]
    version: str = ""
    """A hash of the rules' text."""

    def plus(self, other: "Synonyms") -> "Synonyms":
        rules = self.rules | {stems: [*self.rules.get(stems, ()), *lines] for stems, lines in other.rules.items()}
        return Synonyms(
            rules, max(self.longest, other.longest), self.problems + other.problems, f"{self.version}+{other.version}"
        )

    def find(self, words: Sequence[Word]) -> Iterator[tuple[Word, Rule]]:
        """The longest rule wins at each place. Each word of a longer rule gets all the rule's alternatives."""
        words, start = [word for word in words if not word.is_part], 0
        stems = tuple(word.label for word in words)
        while start < len(words):
            sizes = range(min(self.longest, len(words) - start), 0, -1)
            size = next((size for size in sizes if stems[start : start + size] in self.rules), 0)
            if size:
                typed = stems[start : start + size]
                targets = {_stems(term.form): term for line in self.rules[typed] for term in line}
                rule = Rule([term for stems, term in targets.items() if stems != typed], typed in targets)
                yield from ((word, rule) for word in words[start : start + size])
            start += size or 1


NO_SYNONYMS = Synonyms({}, 0, [])


def load_synonyms(path: str, must_exist: bool) -> Synonyms:
    """Read again whenever the file changes. A bad line is reported, and the others apply."""
    if not (must_exist or os.access(path, os.F_OK)):
        return NO_SYNONYMS
    try:
        return _read(path, current_stamp(path))
    except (OSError, UnreadableFileError) as error:
        problem = f"cannot read the synonyms in {path} ({getattr(error, 'strerror', error)})"
        if must_exist:
            raise HybridError(f"{problem}; check the path") from error
        return Synonyms({}, 0, [problem])


@functools.lru_cache(maxsize=4)
def _read(path: str, stamp: int) -> Synonyms:
    require_within(Path(path).stat().st_size, MAX_TEXT_BYTES)
    return parse_synonyms(text_of(Path(path).read_bytes()).split("\n"), Path(path).name)


def parse_synonyms(lines: Sequence[str], name: str) -> Synonyms:
    rules: dict[Stems, list[list[Term]]] = {}
    problems = []
    for number, line in enumerate(lines, 1):
        if not (line := _COMMENT.sub("", line)).strip():
            continue
        sides = [[entry for entry in _ENTRY.split(side) if entry.strip()] for side in _SIDE.split(line)]
        if problem := _problem(sides):
            problems.append(f"{name}, line {number} is left out: {problem}")
            continue
        targets = list(filter(None, map(_term, sides[-1])))
        for entry in sides[0]:
            rules.setdefault(_stems(entry), []).append(targets)
    more = [f"{name} has {len(problems) - _MAX_PROBLEMS:,} more bad lines"] if len(problems) > _MAX_PROBLEMS else []
    return Synonyms(
        rules,
        max(map(len, rules), default=0),
        problems[:_MAX_PROBLEMS] + more,
        xxhash.xxh3_64_hexdigest(ascii(lines).encode()),
    )


def _problem(sides: list[list[str]]) -> str:
    if len(sides) > 2:
        return "it has more than one =>"
    if len(sides) == 2 and not all(sides):
        return "=> needs words on both sides"
    if len(sides) == 1 and len(sides[0]) < 2:
        return "it needs two entries with a comma between them, or a =>"
    wordless = next((entry for side in sides for entry in side if not _stems(entry)), None)
    return f"{wordless.strip()!r} has no word in it" if wordless else ""


def _term(entry: str) -> Term | None:
    words = [word for word in read_piece(entry).words if not word.is_part]
    return words[0] if len(words) == 1 else read_phrase(entry, exact=False)


def _stems(entry: str) -> Stems:
    return tuple(word.label for piece in entry.split() for word in read_piece(piece).words if not word.is_part)
