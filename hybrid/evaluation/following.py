"""Finds the document that a judgment is about, after files have been edited and moved.

A judgment goes to another file only on evidence: the same bytes, or much of the same text in a file changed since.
"""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from hybrid.evaluation.judgments import Stored, attached, editing, word_hashes
from hybrid.locations import judgments_file
from hybrid.search.reader import View


def locate_judgments(view: View, roots: tuple[Path, ...]) -> list[tuple[Stored, int | None]]:
    """Those of this collection, each with its document if that is still there. What has moved is written down."""
    if not judgments_file().exists():
        return []
    finder = _Finder(view)
    with editing() as judgments:
        found, others = [], []
        for old in judgments.values():
            if any(Path(old.file).is_relative_to(root) for root in roots):
                found.append((old, finder.find(old)))
                continue
            # Its folder may have been renamed to this one, or only be unplugged; so it is copied, and just once.
            is_orphan = not os.path.lexists(old.file) and str(roots[0]) not in old.copied_to
            document = finder.by_bytes(old) if is_orphan else None
            others.append(old if document is None else replace(old, copied_to=[*old.copied_to, str(roots[0])]))
            found += [] if document is None else [(replace(old, copied_to=[]), document)]

        moved = [(old, old if document is None else attached(old, view, document), document) for old, document in found]
        own: dict[tuple[str, str, str], tuple[Stored, int | None]] = {}
        # Where two meet on one document, that which was there already is the later word.
        for _, new, document in sorted(moved, key=lambda each: (each[2] is None, each[0].key != each[1].key)):
            own.setdefault(new.key, (new, document))
        located = [own[key] for key in dict.fromkeys(new.key for _, new, _ in moved)]
        judgments.clear()
        judgments |= {each.key: each for each in (*others, *(new for new, _ in located))}
    return located


class _Finder:
    def __init__(self, view: View) -> None:
        self._view, self._snapshot, self._live = view, view.snapshot, view.filters.live_documents
        self._files = view.snapshot.files_of(self._live)
        self._records: dict[int, dict[str, int]] = {}

    def find(self, judged: Stored) -> int | None:
        commit, path = self._snapshot.commit, os.fsencode(judged.file)
        at_path = [file for file in commit.files_under(Path(judged.file)) if commit.paths[file] == path]
        here = self._in_files(at_path, judged.record)
        if here is not None and f"{commit.digests[at_path[0]]:x}" == judged.digest:
            return here
        if judged.record.startswith("#") and at_path:  # a record without an id is numbered by its place
            holders = [each for each in self._by_text(judged) if self._file_of(each) == at_path[0]]
            return here if here in holders or not holders else holders[0]
        copy = self.by_bytes(judged)
        if here is not None:  # edited, perhaps after a backup; or its text has gone to another name
            return here if copy is None or self._are_alike(here, copy) else copy
        if copy is not None:
            return copy
        ending = os.fsencode(os.sep) + os.path.basename(path)
        namesakes = [file for file in self._snapshot.files if commit.paths[file].endswith(ending)]
        named = self._in_files(namesakes, judged.record) if len(namesakes) == 1 else None
        is_alike = named is not None and 2 * len(word_hashes(self._view, named) & {*judged.words}) > len(judged.words)
        candidates = (*self._by_text(judged), named if is_alike else None)
        return next(
            (each for each in candidates if each is not None and self._has_changed(each, judged.since_ns)), None
        )

    def by_bytes(self, judged: Stored) -> int | None:
        digests = self._snapshot.commit.digests
        return self._in_files(
            [file for file in self._snapshot.files if f"{digests[file]:x}" == judged.digest], judged.record
        )

    def _by_text(self, judged: Stored) -> list[int]:
        """Those with half of its sketch, or more; the most first."""
        snapshot, keys = self._snapshot, [int(each, 16) for each in judged.sketch]
        holders = snapshot.layout.document_of[np.isin(snapshot.embedding_keys, keys) & snapshot.is_live]
        documents, shared = np.unique(holders, return_counts=True)
        return [int(documents[at]) for at in np.argsort(-shared, kind="stable") if 2 * shared[at] >= len(keys)]

    def _has_changed(self, document: int, since_ns: int) -> bool:
        try:
            return os.stat(self._snapshot.commit.paths[self._file_of(document)]).st_mtime_ns > since_ns
        except OSError:
            return False

    def _are_alike(self, one: int, other: int) -> bool:
        left, right = word_hashes(self._view, one), word_hashes(self._view, other)
        return 2 * len(left & right) >= min(len(left), len(right))

    def _file_of(self, document: int) -> int:
        return int(self._snapshot.files_of(np.array([document]))[0])

    def _in_files(self, files: list[int], record: str) -> int | None:
        for file in files:
            if file not in self._records:
                snapshot, documents = self._snapshot, self._live[self._files == file].tolist()
                ids = (snapshot.passage(at).document_id for at in snapshot.layout.first_passage[documents].tolist())
                self._records[file] = dict(zip(ids, documents, strict=True))
            if record in self._records[file]:
                return self._records[file][record]
        return None
