"""The catalog: which files are indexed, and where in which segments their documents lie.

One SQLite transaction here is the commit point. A document is live while a file's row claims it, and a segment
while it holds a live document. Only the holder of the segments lock writes.
"""

import contextlib
import functools
import os
import sqlite3
import struct
import time
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from hybrid.compiled.jit import Array
from hybrid.errors import DamagedFileError, HybridError
from hybrid.store import disk

CATALOG_NAME = "catalog.sqlite"

# A run of a file's documents in one segment. Only a very long file of records has more than one.
SPAN = np.dtype([("segment", "<i8"), ("first", "<u4"), ("count", "<u4")])
Span = tuple[int, int, int]

_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS files (
        path BLOB PRIMARY KEY, stamp INTEGER, settled INTEGER, digest INTEGER, note TEXT, spans BLOB, was_read INTEGER,
        modified INTEGER
    ) WITHOUT ROWID""",
    "CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID",
)
_READ_FILES = "SELECT path, stamp, settled, digest, note, spans, was_read, modified FROM files ORDER BY path"
_BUSY_SECONDS = 30
_NOT_DAMAGE = ("BUSY", "LOCKED", "FULL", "IOERR", "CANTOPEN", "READONLY", "PERM", "NOMEM")


class FileRow(NamedTuple):
    path: bytes
    stamp: int
    settled: bool
    digest: int
    note: str
    """Why the file, or a part of it, was skipped."""
    spans: bytes
    was_read: bool = True
    """If not, its spans hold its name only."""
    modified: int = 0

    def span_list(self) -> list[Span]:
        spans: list[Span] = np.frombuffer(self.spans, SPAN).tolist()
        return spans


def pack_spans(spans: list[Span]) -> bytes:
    return b"".join(struct.pack("<qII", *span) for span in spans)


@dataclass(frozen=True)
class Commit:
    """The catalog's content at one moment. The columns are those of FileRow, in the order of paths."""

    meta: Mapping[str, str]
    paths: tuple[bytes, ...] = ()
    stamps: tuple[int, ...] = ()
    settled: tuple[bool, ...] = ()
    digests: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()
    packed_spans: tuple[bytes, ...] = ()
    were_read: tuple[bool, ...] = ()
    modified: tuple[int, ...] = ()

    @property
    def checksum(self) -> str:
        return self.meta.get("checksum", "")

    def find(self, path: bytes) -> FileRow | None:
        file = bisect_left(self.paths, path)
        return self.row(file) if self.paths[file : file + 1] == (path,) else None

    def row(self, file: int) -> FileRow:
        columns = (self.paths, self.stamps, self.settled, self.digests, self.notes, self.packed_spans, self.were_read)
        return FileRow._make(column[file] for column in (*columns, self.modified))

    def files_under(self, path: Path) -> range:
        """The file at this path, or all the files below it."""
        name = os.fsencode(path)
        prefix = os.path.join(name, b"")
        below = range(bisect_left(self.paths, prefix), bisect_left(self.paths, prefix[:-1] + bytes([prefix[-1] + 1])))
        at = bisect_left(self.paths, name)
        return range(at, at + 1) if not below and self.paths[at : at + 1] == (name,) else below

    @functools.cached_property
    def spans(self) -> Array:
        return np.frombuffer(b"".join(self.packed_spans), SPAN)

    @functools.cached_property
    def file_of_span(self) -> Array:
        sizes = np.fromiter(map(len, self.packed_spans), np.int64, len(self.paths))
        return np.repeat(np.arange(len(self.paths)), sizes // SPAN.itemsize)

    @functools.cached_property
    def segment_ids(self) -> list[int]:
        return sorted(set(self.spans["segment"].tolist()))

    def files_in(self, segment_ids: list[int]) -> list[int]:
        return sorted(set(self.file_of_span[np.isin(self.spans["segment"], segment_ids)].tolist()))

    def derive_checksum(self) -> str:
        """SQLite does not notice a flipped bit inside a value."""
        digest = xxhash.xxh3_64(repr(sorted(item for item in self.meta.items() if item[0] != "checksum")).encode())
        digest.update(b"\0".join(self.paths))
        digest.update(np.array([self.stamps, self.settled, self.digests, self.were_read, self.modified], "<i8").data)
        digest.update("\0".join(self.notes).encode())
        digest.update(b"\0".join(self.packed_spans))
        return digest.hexdigest()


class Catalog:
    def __init__(self, folder: Path) -> None:
        self.path = folder / CATALOG_NAME
        self._mark = folder / f"{CATALOG_NAME}.current"
        self._last = Commit({})

    def read(self) -> Commit:
        """The same object comes back until something is committed."""
        if not self.path.exists():
            return self._empty()
        with self._transaction("BEGIN") as connection:
            return self._read(connection)

    def mark_current(self) -> None:
        """Record that the last commit matches the folder as of now."""
        self._mark.touch(mode=0o600)

    def seconds_since_current(self) -> float:
        return max(time.time() - self._mark.stat().st_mtime, 0.0) if self._mark.exists() else 0.0

    def discard(self) -> None:
        disk.remove(self.path.parent.glob(f"{CATALOG_NAME}*"))

    def commit(
        self, put: Iterable[FileRow] = (), remove: Iterable[bytes] = (), meta: Mapping[str, str] | None = None
    ) -> Commit:
        if not self.path.exists():
            self.path.touch(mode=0o600)
        with self._transaction("BEGIN IMMEDIATE") as connection:
            self._read(connection)  # a new checksum must not vouch for rows that were damaged before
            for statement in _SCHEMA:
                connection.execute(statement)
            connection.executemany("DELETE FROM files WHERE path = ?", ((path,) for path in remove))
            connection.executemany("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", put)
            connection.executemany("REPLACE INTO meta VALUES (?, ?)", (meta or {}).items())
            new_meta = dict(connection.execute("SELECT key, value FROM meta"))
            commit = Commit(new_meta, *zip(*connection.execute(_READ_FILES), strict=True))
            new_meta["checksum"] = commit.derive_checksum()
            connection.execute("REPLACE INTO meta VALUES ('checksum', ?)", (new_meta["checksum"],))
        self._last = commit
        return commit

    def _empty(self) -> Commit:
        """Before its first commit a catalog holds nothing. One that was once current and holds nothing is lost."""
        if self._mark.exists():
            raise DamagedFileError(self.path)
        return Commit({})

    def _read(self, connection: sqlite3.Connection) -> Commit:
        if not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            return self._empty()
        meta, last = dict(connection.execute("SELECT key, value FROM meta")), self._last
        if meta != last.meta or not meta:
            last = Commit(meta, *zip(*connection.execute(_READ_FILES), strict=True))
            try:
                intact = last.derive_checksum() == last.checksum
            except (TypeError, ValueError, OverflowError):
                intact = False
            if not intact:
                raise DamagedFileError(self.path)
            self._last = last
        return last

    @contextlib.contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        """A connection of its own each time, so any thread may call. Closing one rolls back what is unfinished."""
        try:
            with contextlib.closing(sqlite3.connect(self.path, _BUSY_SECONDS, isolation_level=None)) as connection:
                if begin != "BEGIN":
                    connection.executescript(
                        "PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON; PRAGMA auto_vacuum = FULL;"
                    )
                connection.execute(begin)
                yield connection
                connection.execute("COMMIT")
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").startswith(_NOT_DAMAGE):
                raise HybridError(f"cannot use {self.path} ({error}); check free space and permissions") from error
            raise DamagedFileError(self.path) from error
