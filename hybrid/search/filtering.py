"""Which documents of a snapshot pass a filter."""

import functools
import os
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time
from pathlib import Path

import numpy as np

from hybrid.compiled.jit import Array
from hybrid.query.filters import comparable, glob_matcher
from hybrid.query.tree import Filter
from hybrid.store.snapshot import DELETED, Snapshot

_REMEMBERED = 16


class Filters:
    def __init__(self, snapshot: Snapshot, roots: tuple[Path, ...]) -> None:
        self._snapshot, self.roots = snapshot, roots
        self._passing: dict[Filter, Array] = {}  # typing repeats a filter with every key

    @functools.cached_property
    def live_documents(self) -> Array:
        return np.flatnonzero(self._snapshot.layout.order != DELETED).astype(np.int32)

    def passing(self, condition: Filter) -> Array:
        """A flag for every document."""
        flags = self._passing.get(condition)
        if flags is None:
            flags = np.zeros(len(self._snapshot.layout.order), np.bool_)
            flags[self.live_documents] = self._test(condition)
            self._passing = dict(list(self._passing.items())[-_REMEMBERED:]) | {condition: flags}
        return flags

    @functools.cached_property
    def files(self) -> Array:
        """By live document, counted from the snapshot's first file."""
        return self._snapshot.files_of(self.live_documents) - self._snapshot.files.start

    @functools.cached_property
    def paths(self) -> list[str]:
        """Of the snapshot's files, from the root on. Among several roots, its name comes first."""
        roots, files = (
            self.roots if len(self.roots) == 1 else [root.parent for root in self.roots],
            self._snapshot.files,
        )
        names = sorted(map(str, roots), key=len, reverse=True)
        return [
            split_path(os.fsdecode(path), names)[1] for path in self._snapshot.commit.paths[files.start : files.stop]
        ]

    @functools.cached_property
    def _paths(self) -> list[str]:
        return list(map(comparable, self.paths))

    @functools.cached_property
    def dates(self) -> tuple[Array, Array]:
        """By live document: its own day as YYYYMMDD or 0, and when its file was modified."""
        snapshot = self._snapshot
        modified = np.array(snapshot.commit.modified, np.int64)[self.files + snapshot.files.start]
        return snapshot.column("document_days", np.int64)[self.live_documents], modified

    def _test(self, condition: Filter) -> Array:
        if condition.kind == "ext":
            suffixes = tuple(f".{suffix}" for suffix in condition.value.split(","))
            return self._test_paths(lambda path: path.endswith(suffixes))
        if condition.kind == "path":
            return self._test_paths(glob_matcher(self._from_root(condition.value)))
        is_after = self.is_after(date.fromisoformat(condition.value))
        return is_after if condition.kind == "after" else ~is_after

    def is_after(self, day: date) -> Array:
        """By live document: whether it is of that day or later."""
        # Local time is known only for some years.
        midnight = datetime.combine(day, time(), None if 1971 <= day.year < 3000 else UTC).timestamp()
        own, modified = self.dates
        return np.where(own > 0, own >= day.year * 10_000 + day.month * 100 + day.day, modified >= midnight)

    def _test_paths(self, test: Callable[[str], bool]) -> Array:
        return np.fromiter(map(test, self._paths), np.bool_, len(self._paths))[self.files]

    def _from_root(self, glob: str) -> str:
        """A glob may spell out the whole way to the root."""
        glob = comparable(Path.home().as_posix()) + glob[1:] if glob.startswith("~/") else glob
        for root in self.roots:
            start = comparable((root if len(self.roots) == 1 else root.parent).as_posix()).rstrip("/")
            if f"{glob}/".startswith(comparable(f"{root.as_posix().rstrip('/')}/")):
                return glob[len(start) :] or "/"
        return glob


def split_path(file: str, roots: Iterable[Path | str]) -> tuple[str, str]:
    """The root that holds a file, and the path from there. A file that is its own root is shown from its folder."""
    for root in map(str, roots):
        if file.startswith(prefix := root if root.endswith(os.sep) else root + os.sep):
            return root, file[len(prefix) :].replace(os.sep, "/")
    return os.path.split(file)
