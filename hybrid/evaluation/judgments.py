"""The user's own judgments: judgments.jsonl in the data folder, one for each query and document.

A line names its file by its absolute path, and also by its content, so that it can follow the file when that moves.
"""

import contextlib
import dataclasses
import json
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

import numpy as np
from xxhash import xxh32_hexdigest

from hybrid.errors import HybridError
from hybrid.locations import judgments_file
from hybrid.progress import Job
from hybrid.search.filtering import split_path
from hybrid.search.reader import View
from hybrid.store import disk
from hybrid.store.user_files import read_lines, write_user_file
from hybrid.text.analyzer import analyze
from hybrid.text.stop_words import STOP_WORDS

BEST_GRADE = 3
FOREIGN_GRADES = range(-10, 101)  # other people's scales are taken as they are

_SKETCH_KEYS = 8
_PASSAGES_COMPARED, _SKETCH_WORDS = 30, 16


@dataclass(frozen=True)
class Stored:
    query: str
    file: str
    grade: int
    record: str = ""
    should_win: bool = False
    date: str = ""
    digest: str = ""
    """Of the file's bytes."""
    sketch: list[str] = field(default_factory=list)
    """The lowest keys of the document's passages, some of which outlast an edit."""
    words: list[str] = field(default_factory=list)
    """The lowest hashes of its first words, some of which outlast an edit of every passage."""
    since_ns: int = 0
    """When the path and the hashes were taken."""
    copied_to: list[str] = field(default_factory=list)
    """The collections that have taken it over, while its own file was away."""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.query, self.file, self.record


def normal_query(query: str) -> str:
    return " ".join(query.encode(errors="replace").decode().split())


def judged_id(judged: Stored, roots: tuple[Path, ...]) -> str:
    """Its path from the root, or among several roots the whole path; for a record, then # and its id."""
    path = split_path(judged.file, roots)[1] if len(roots) == 1 else judged.file
    return f"{path}#{judged.record.removeprefix('#')}" if judged.record else path


def judgment_of(view: View, query: str, document: int, grade: int, should_win: bool) -> Stored:
    judged = Stored(normal_query(query), "", grade, should_win=should_win, date=date.today().isoformat())
    return attached(judged, view, document)


def read_judgments() -> list[Stored]:
    path, judgments = judgments_file(), []
    for number, line in enumerate(read_lines(path), 1):
        try:
            judgments += [_parse(line)] if line.strip() else []
        except (ValueError, TypeError, RecursionError):
            expected = '{"query": …, "file": an absolute path, "grade": a whole number}'
            raise HybridError(f"{path}, line {number}: expected {expected}; mend or remove it") from None
    return judgments


@contextlib.contextmanager
def editing() -> Iterator[dict[tuple[str, str, str], Stored]]:
    """The judgments by key, to change in place. They are written back whole, under a lock."""
    path = judgments_file()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with disk.lock(path.with_suffix(".lock"), Job()):
        before = {each.key: each for each in read_judgments()}
        after = dict(before)
        yield after
        if after != before:
            lines = (json.dumps(dataclasses.asdict(each), ensure_ascii=False) for each in after.values())
            write_user_file(path, "".join(f"{line}\n" for line in lines))


def _parse(line: str) -> Stored:
    judged = Stored(**json.loads(line))
    texts = (judged.query, judged.file, judged.record, judged.digest, *judged.sketch, *judged.words, *judged.copied_to)
    if {type(judged.grade), type(judged.since_ns)} != {int} or not all(isinstance(each, str) for each in texts):
        raise TypeError
    has_keys = all(0 <= int(each, 16) < 1 << 63 for each in judged.sketch)
    if not (has_keys and judged.grade in FOREIGN_GRADES and os.path.isabs(judged.file)):
        raise ValueError
    return replace(judged, query=normal_query(judged.query))


def attached(judged: Stored, view: View, document: int) -> Stored:
    """The judgment, as one of this document in its present state."""
    snapshot = view.snapshot
    first, stop = snapshot.layout.first_passage[document : document + 2].tolist()
    file, keys = snapshot.file_of(first), np.unique(snapshot.embedding_keys[first:stop])
    new = replace(
        judged,
        file=os.fsdecode(snapshot.commit.paths[file]),
        record=snapshot.passage(first).document_id,
        digest=f"{snapshot.commit.digests[file]:x}" if keys.any() else "",
        sketch=[f"{key:x}" for key in keys[keys != 0][:_SKETCH_KEYS].tolist()],
    )
    if new == judged:
        return judged
    return replace(new, words=sorted(word_hashes(view, document))[:_SKETCH_WORDS], since_ns=time.time_ns())


def word_hashes(view: View, document: int) -> set[str]:
    passages = view.snapshot.passages_of(np.array([document]))[:_PASSAGES_COMPARED].tolist()
    stems = {token.stem for at in passages for token in analyze(view.snapshot.passage(at).passage.text)}
    return {xxh32_hexdigest(each.encode()) for each in stems - STOP_WORDS or stems}
