"""Reads a judged set in BEIR's layout: corpus.jsonl, queries.jsonl and qrels/test.tsv."""

import csv
import json
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from hybrid.errors import HybridError
from hybrid.evaluation.judgments import FOREIGN_GRADES
from hybrid.store.user_files import read_lines

_QRELS = ("qrels/test.tsv", "qrels/dev.tsv", "qrels/train.tsv")


class Dataset(NamedTuple):
    corpus: Path
    queries: dict[str, str]
    """Only those that have judgments."""
    grades: dict[str, dict[str, int]]


def read_dataset(folder: Path) -> Dataset:
    qrels = next((folder / name for name in _QRELS if (folder / name).is_file()), folder / _QRELS[0])
    for path in (folder / "corpus.jsonl", folder / "queries.jsonl", qrels):
        if not path.is_file():
            raise HybridError(f"{path} is missing; give a folder in BEIR's layout")
    grades, queries = _read_grades(qrels), _read_queries(folder / "queries.jsonl")
    if unknown := grades.keys() - queries.keys():
        raise HybridError(f"{qrels} judges the query {min(unknown)!r}; add it to queries.jsonl")
    if not grades:
        raise HybridError(f"{qrels} holds no judgments; add some")
    return Dataset(folder / "corpus.jsonl", {key: queries[key] for key in grades}, grades)


def _read_queries(path: Path) -> dict[str, str]:
    queries = {}
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                record = json.loads(line)
                queries[str(record["_id"] if "_id" in record else record["id"])] = record["text"].strip()
            except (ValueError, KeyError, TypeError, AttributeError):
                raise HybridError(f'{path}, line {number}: expected {{"_id": …, "text": …}}') from None
    return queries


def _read_grades(path: Path) -> dict[str, dict[str, int]]:
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    rows = [
        (number, row)
        for number, row in enumerate(csv.reader(read_lines(path), delimiter="\t"), 1)
        if "".join(row).strip()
    ]
    for number, row in rows:
        try:
            query, document, grade = (cell.strip() for cell in row if cell.strip())
            if int(grade) not in FOREIGN_GRADES:
                raise ValueError
            grades[query][document] = int(grade)
        except ValueError:
            if number != rows[0][0] or row[-1].strip()[-1:].isdigit():  # the first row may be a header
                raise HybridError(
                    f"{path}, line {number}: expected a query, a document and a whole grade, with tabs"
                ) from None
    return dict(grades)
