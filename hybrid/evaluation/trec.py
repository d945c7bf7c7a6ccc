"""TREC's file formats. Ids hold no white space there, so ours are percent-encoded."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from hybrid.errors import HybridError
from hybrid.evaluation.judgments import FOREIGN_GRADES
from hybrid.store.user_files import read_lines, write_user_file

_UNSAFE = re.compile(r"\s|%(?=[0-9A-Fa-f]{2})")
_TEXT_MARK = "q="  # starts an id that is the query's own text


class Qrel(NamedTuple):
    query: str
    document: str
    grade: int


def write_qrels(path: Path, qrels: Iterable[Qrel]) -> None:
    """A query's id is its text, so the file stands alone."""
    write_user_file(
        path,
        "".join(
            f"{_TEXT_MARK}{_one_word(query)} 0 {_one_word(document)} {grade}\n" for query, document, grade in qrels
        ),
    )


def read_qrels(path: Path, topics: Path | None) -> Iterator[tuple[str, Qrel]]:
    """Each with its place in the file. `topics` has lines of a query's id, a tab and its text."""
    texts = {}
    for place, line in _lines(topics) if topics else ():
        if len(parts := line.split(None, 1)) < 2:
            raise HybridError(f"{place}: expected a query's id, a tab and its text")
        texts[parts[0]] = parts[1]
    for place, line in _lines(path):
        try:
            query, _, document, grade = line.split()
            qrel = Qrel(
                texts[query] if topics else unquote(query.removeprefix(_TEXT_MARK)), unquote(document), int(grade)
            )
        except ValueError:
            raise HybridError(f"{place}: expected a query, 0, a document and a whole grade") from None
        except KeyError:
            raise HybridError(f"{place}: the query {query!r} is not in {topics}; add it there") from None
        if not (topics or query.startswith(_TEXT_MARK)):
            raise HybridError(f"{place}: {query} is only a query's id; name the file of their texts with --queries")
        if qrel.grade not in FOREIGN_GRADES or not qrel.query.strip():
            raise HybridError(f"{place}: expected a query's text, and a grade from -10 to 100")
        yield place, qrel


def write_run(path: Path, run: dict[str, list[str]], by_text: bool) -> None:
    with path.open("w", encoding="utf-8") as file:
        for query, documents in run.items():
            name = _TEXT_MARK * by_text + _one_word(query)
            for rank, (document, score) in enumerate(scored(documents).items(), 1):
                file.write(f"{name} Q0 {_one_word(document)} {rank} {score} {path.stem}\n")


def scored(documents: list[str]) -> dict[str, float]:
    """trec_eval sorts by score and breaks ties its own way, so only a score made from the rank keeps our order."""
    return {document: float(len(documents) - place) for place, document in enumerate(documents)}


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    if not path.is_file():
        raise HybridError(f"there is no file {path}; check the path")
    return ((f"{path}, line {number}", line) for number, line in enumerate(read_lines(path), 1) if line.strip())


def _one_word(identifier: str) -> str:
    return _UNSAFE.sub(lambda found: quote(found[0]), identifier)
