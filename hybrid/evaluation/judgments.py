"""The user's own judgments: judgments.jsonl in the data folder, one for each query and document.

A line names its file by its absolute path, and also by its content, so that it can follow the file when that moves.
"""

import contextlib
import dataclasses
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

import numpy as np

from hybrid.errors import HybridError
from hybrid.locations import judgments_file
from hybrid.progress import Job
from hybrid.search.filtering import split_path
from hybrid.search.reader import View
from hybrid.store import disk
from hybrid.store.user_files import read_lines, write_user_file

BEST_GRADE = 3

_SKETCH_KEYS = 8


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

    @property
    def key(self) -> tuple[str, str, str]:
        return self.query, self.file, self.record


def normal_query(query: str) -> str:
    return " ".join(query.encode(errors="replace").decode().split())


def judged_id(judged: Stored, roots: tuple[Path, ...]) -> str:
    """Its path from the root, or among several roots the whole path; for a record, then # and its id."""
    path = split_path(judged.file, roots)[1] if len(roots) == 1 else judged.file
    return f"{path}#{judged.record}" if judged.record else path


def judgment_of(view: View, query: str, document: int, grade: int, should_win: bool) -> Stored:
    judged = Stored(normal_query(query), "", grade, should_win=should_win, date=date.today().isoformat())
    return _at(judged, view, document)


def read_judgments() -> list[Stored]:
    path, judgments = judgments_file(), []
    for number, line in enumerate(read_lines(path), 1):
        try:
            judgments += [_parse(line)] if line.strip() else []
        except (ValueError, TypeError, RecursionError):
            expected = '{"query": …, "file": …, "grade": a whole number}'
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


def locate_judgments(view: View, roots: tuple[Path, ...]) -> list[tuple[Stored, int | None]]:
    """Those of this collection, each with its document if that is still there. What has moved is written down."""
    if not judgments_file().exists():
        return []
    finder, found = _Finder(view), []
    with editing() as judgments:
        for old in list(judgments.values()):
            is_own = any(Path(old.file).is_relative_to(root) for root in roots)
            # A file that is still in another collection has not moved here; it was copied.
            document = finder.find(old, is_own) if is_own or not os.path.lexists(old.file) else None
            new = old if document is None else _at(old, view, document)
            if new.key != old.key and new.key in judgments:  # it has been judged again under its new name
                del judgments[old.key]
                continue
            if new.key != old.key:
                del judgments[old.key]
            judgments[new.key] = new
            found += [(new, document)] if is_own or document is not None else []
    return found


def _parse(line: str) -> Stored:
    judged = Stored(**json.loads(line))
    texts = (judged.query, judged.file, judged.record, judged.digest, *judged.sketch)
    if type(judged.grade) is not int or not all(isinstance(each, str) for each in texts):
        raise TypeError
    if not all(0 <= int(each, 16) < 1 << 63 for each in judged.sketch):
        raise ValueError
    return replace(judged, query=normal_query(judged.query))


def _at(judged: Stored, view: View, document: int) -> Stored:
    snapshot = view.snapshot
    first, stop = snapshot.layout.first_passage[document : document + 2].tolist()
    file, keys = snapshot.file_of(first), np.unique(snapshot.embedding_keys[first:stop])
    return replace(
        judged,
        file=os.fsdecode(snapshot.commit.paths[file]),
        record=snapshot.passage(first).document_id,
        digest=f"{snapshot.commit.digests[file]:x}" if keys.any() else "",
        sketch=[f"{key:x}" for key in keys[keys != 0][:_SKETCH_KEYS].tolist()],
    )


class _Finder:
    def __init__(self, view: View) -> None:
        self._snapshot, self._live = view.snapshot, view.filters.live_documents
        self._files = view.snapshot.files_of(self._live)
        self._records: dict[int, dict[str, int]] = {}

    def find(self, judged: Stored, is_own: bool) -> int | None:
        """At its path, unless its text has gone from there to another; else by its text; else by its name alone."""
        snapshot, path = self._snapshot, os.fsencode(judged.file)
        commit = snapshot.commit
        at_path = [file for file in commit.files_under(Path(judged.file)) if commit.paths[file] == path]
        here = self._in_files(at_path, judged.record)
        if here is not None and (judged.record or f"{commit.digests[at_path[0]]:x}" == judged.digest):
            return here
        keys = [int(each, 16) for each in judged.sketch]
        holders = snapshot.layout.document_of[np.isin(snapshot.embedding_keys, keys) & snapshot.is_live]
        if here is not None and (here in holders or not len(holders)):
            return here
        same = [file for file in snapshot.files if f"{commit.digests[file]:x}" == judged.digest]
        if (moved := self._in_files(same, judged.record)) is not None:
            return moved
        documents, shared = np.unique(holders, return_counts=True)
        if here is None and len(documents) and 2 * shared.max() >= len(keys):
            return int(documents[shared.argmax()])
        ending = os.fsencode(os.sep) + os.path.basename(path)
        namesakes = [file for file in snapshot.files if commit.paths[file].endswith(ending)] if is_own else []
        return here if here is not None or len(namesakes) != 1 else self._in_files(namesakes, judged.record)

    def _in_files(self, files: list[int], record: str) -> int | None:
        for file in files:
            if file not in self._records:
                snapshot, documents = self._snapshot, self._live[self._files == file].tolist()
                firsts = snapshot.layout.first_passage[documents].tolist()
                self._records[file] = {
                    snapshot.passage(at).document_id: each for at, each in zip(firsts, documents, strict=True)
                }
            if record in self._records[file]:
                return self._records[file][record]
        return None
