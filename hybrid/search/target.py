"""Finds the documents that the user means by a file's path or a record's id."""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hybrid.documents.stamps import current_stamp
from hybrid.documents.walk import is_reached
from hybrid.errors import HybridError
from hybrid.search.filtering import split_path
from hybrid.search.reader import View


class Target(NamedTuple):
    path: str
    documents: list[int]
    """Several for a file of records."""
    problem: str = ""
    """Why its text is not in the index."""


def find_target(view: View, roots: tuple[Path, ...], name: str) -> Target:
    """A path from here or from a root, the end of just one file's path, a record's id, or a path, # and an id."""
    found = _by_path(view, roots, name) or _by_record(view, roots, name, None)
    for at in (at for at, letter in enumerate(name) if at and letter == "#"):
        if not found and (file := _by_path(view, roots, name[:at])):
            found = _by_record(view, roots, name[at + 1 :], file.documents)
    if not found:
        raise HybridError(f"there is no file or record {name!r} here; give its path as a search prints it")
    return found


def _by_path(view: View, roots: tuple[Path, ...], name: str) -> Target | None:
    snapshot, given = view.snapshot, Path(os.path.expanduser(name))
    commit, folders = snapshot.commit, [root if root.is_dir() else root.parent for root in roots]
    paths = [Path(os.path.realpath(each.parent), each.name) for each in (given, *(root / given for root in folders))]
    files = [file for path in paths for file in commit.files_under(path) if commit.paths[file] == os.fsencode(path)]
    files = [file for file in files if file in snapshot.files]
    if len(set(files)) > 1 and len(roots) > 1 and snapshot.commit.paths[files[0]] != os.fsencode(paths[0]):
        raise HybridError(f"several of the collection's folders have {name}; put the folder's name before it")
    existing = sorted((path for path in paths if os.path.lexists(path)), key=lambda path: not _root_of(path, roots))
    if not files and existing:
        return Target(split_path(str(existing[0]), roots)[1], [], _why_absent(view, existing[0], roots))
    if not files:
        ending = os.fsencode(os.sep + str(given))
        files = [file for file in snapshot.files if commit.paths[file].endswith(ending)]
        if len(files) > 1:
            raise HybridError(f"{len(files)} files are called {name}; give more of the path")
    if not files:
        return None
    row, live = commit.row(files[0]), view.filters.live_documents
    documents = live[snapshot.files_of(live) == files[0]].tolist()
    shown = split_path(os.fsdecode(row.path), roots)[1]
    if current_stamp(row.path) != row.stamp and row.spans:
        return Target(shown, [], "it has changed since it was indexed; `hybrid index` catches up")
    has_text = snapshot.has_text[snapshot.layout.first_passage[documents]].any()
    return Target(shown, documents, "" if has_text else row.note or "it has no text")


def _by_record(view: View, roots: tuple[Path, ...], record: str, among: list[int] | None) -> Target | None:
    snapshot, live = view.snapshot, view.filters.live_documents
    if among is None:  # only files of records are worth reading
        files = snapshot.files_of(live)
        is_jsonl = np.array([path.endswith((b".jsonl", b".ndjson")) for path in snapshot.commit.paths], np.bool_)
        among = live[(np.bincount(files)[files] > 1) | is_jsonl[files]].tolist()
    for document in among:
        passage = int(snapshot.layout.first_passage[document])
        if record and snapshot.passage(passage).document_id in (record, f"#{record}"):
            return Target(
                split_path(os.fsdecode(snapshot.commit.paths[snapshot.file_of(passage)]), roots)[1], [document]
            )
    return None


def _root_of(path: Path, roots: tuple[Path, ...]) -> Path | None:
    return next((root for root in roots if path.is_relative_to(root)), None)


def _why_absent(view: View, path: Path, roots: tuple[Path, ...]) -> str:
    if path.is_dir():
        raise HybridError(f"{path} is a folder; name a file")
    root = _root_of(path, roots)
    if root is None:
        return "it lies outside the folder being searched"
    if above := next(filter(None, (view.snapshot.commit.find(os.fsencode(each)) for each in path.parents)), None):
        return above.note
    if any(part.startswith(".") for part in path.relative_to(root).parts):
        return "it is hidden, or in a hidden folder"
    if not is_reached(root, path):
        return "an ignore file (.gitignore, .ignore, .hybridignore) or the rule for dependency folders leaves it out"
    return "it is newer than the index; `hybrid index` catches up"
