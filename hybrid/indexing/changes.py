"""Compares the folder with the catalog."""

import os
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from hybrid.documents.walk import Entry, require_readable, walk
from hybrid.progress import Job
from hybrid.store.catalog import Commit
from hybrid.store.registry import IndexFolder

VECTORS_KEPT = " (its vectors are kept)"


@dataclass
class Changes:
    changed: list[Entry] = field(default_factory=list)
    """New files too."""
    unsettled: list[Entry] = field(default_factory=list)
    """Unchanged by their stamps, which were too young to trust when they were recorded."""
    gone: list[bytes] = field(default_factory=list)
    complete: bool = True

    @property
    def count(self) -> int:
        return len(self.changed) + len(self.gone)


def find_changes(index: IndexFolder, commit: Commit, job: Job, only: Iterable[Path] | None = None) -> Changes:
    """Within the index's scope, or `only` at and below some paths. A walk cut short finds nothing gone."""
    changes, seen = Changes(), 0
    starts = set(index.shown_roots if only is None else only)
    for start in sorted(path for path in starts if starts.isdisjoint(path.parents)):
        if (root := index.root_of(start)) is None:
            continue
        require_readable(root)
        files = commit.files_under(start)
        known = dict(zip(commit.paths[files.start : files.stop], files, strict=True))
        if commit.find(name := os.fsencode(start)):  # it was a file, and may be a folder now
            known[name] = bisect_left(commit.paths, name)
        for entry in walk(root, start):
            file = known.pop(entry.path, None)
            if file is None or entry.stamp != commit.stamps[file] or not commit.notes[file].startswith(entry.problem):
                changes.changed.append(entry)
            elif not commit.settled[file]:
                changes.unsettled.append(entry)
            seen += 1
            if seen % 256 == 0:
                job.report("scanning", seen)
                if job.over:
                    changes.complete = False
                    return changes
        require_readable(root)
        changes.gone += known
    if only is None and index.scope is None:
        prefixes = tuple(os.path.join(os.fsencode(root), b"") for root in index.roots)
        if sum(len(commit.files_under(root)) for root in index.roots) < len(commit.paths):  # a root was dropped
            roots = set(map(os.fsencode, index.roots))
            changes.gone += (path for path in commit.paths if not path.startswith(prefixes) and path not in roots)
    return changes
