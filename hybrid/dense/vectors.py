"""One model's vectors, keyed by the hash of the embedded text. They depend on neither segments nor the catalog.

    vectors/<model fingerprint>-<dimensions>/
        <generation>.codes   a row of int8 for each vector
        <generation>.rows    for each an int64 key, a float32 scale, and a uint32 checksum of these and the codes

Both files only grow, codes first, so the length of `.rows` is the commit. A row that fails its checksum counts as
absent and is embedded again. Compaction writes the next generation, and commits it by renaming its `.rows`.
Writers hold the vectors lock.
"""

import functools
import mmap
import os
from pathlib import Path

import numpy as np

from hybrid.compiled.jit import Array
from hybrid.dense.models import Manifest
from hybrid.dense.scan import row_checksums
from hybrid.store import disk

ROW = np.dtype([("key", "<i8"), ("scale", "<f4"), ("checksum", "<u4")])

_CHUNK_ROWS = 1 << 14


class StoredVectors:
    """The vectors at one moment."""

    def __init__(self, store: "VectorStore", generation: int, count: int, previous: "StoredVectors | None") -> None:
        self.store, self.generation = store, generation
        self.rows, self.codes = np.frombuffer(b"", ROW), np.frombuffer(b"", np.int8).reshape(0, store.dimensions)
        self._mapped_codes: mmap.mmap | bytes = b""
        if count:
            codes = self._mapped_codes = disk.map_file(self.path("codes")) if self.path("codes").exists() else b""
            whole = min(count, len(codes) // store.dimensions)
            self.rows = np.frombuffer(disk.map_file(self.path("rows")), ROW, whole)
            self.codes = np.frombuffer(codes, np.int8, whole * store.dimensions).reshape(whole, store.dimensions)
        self.claimed = count
        self._checked = np.empty(0, np.bool_)
        if previous and previous.generation == generation and len(previous.rows) == previous.claimed <= len(self.rows):
            self._checked = previous._checked

    def path(self, suffix: str) -> Path:
        return self.store.path(self.generation, suffix)

    @property
    def is_cut(self) -> bool:
        """Reading a mapping past the end of its file kills the process."""
        return isinstance(self._mapped_codes, mmap.mmap) and self._mapped_codes.size() < self.codes.nbytes

    @functools.cached_property
    def is_intact(self) -> Array:
        """By row. Reads the codes that no earlier moment has checked."""
        known = self._checked
        rows, codes = self.rows[len(known) :], self.codes[len(known) :]
        intact = self._checked = np.concatenate([known, row_checksums(rows, codes) == rows["checksum"]])
        return intact

    @property
    def damaged(self) -> int:
        return self.claimed - int(self.is_intact.sum())

    def as_floats(self, start: int, stop: int) -> Array:
        scales = np.where(self.is_intact[start:stop], self.rows["scale"][start:stop], np.float32(0))
        floats: Array = self.codes[start:stop] * scales[:, None]
        return floats


class VectorStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.dimensions = int(folder.name.rpartition("-")[2])
        self._last: StoredVectors | None = None

    @classmethod
    def for_model(cls, index_folder: Path, manifest: Manifest) -> "VectorStore":
        return cls(index_folder / "vectors" / f"{manifest.fingerprint}-{manifest.dimensions}")

    @classmethod
    def all_in(cls, index_folder: Path) -> list["VectorStore"]:
        return [cls(folder) for folder in sorted(index_folder.glob("vectors/*-*[0-9]"))]

    def path(self, generation: int, suffix: str) -> Path:
        return self.folder / f"{generation}.{suffix}"

    def read(self) -> StoredVectors:
        """The same object comes back until something is committed."""
        while True:
            names = os.listdir(self.folder) if os.access(self.folder, os.F_OK) else []
            generation = max(
                (int(name[:-5]) for name in names if name.endswith(".rows") and name[:-5].isdigit()), default=0
            )
            try:
                count = os.stat(f"{self.folder}/{generation}.rows").st_size // ROW.itemsize if generation else 0
                last = self._last
                if last is None or (last.generation, last.claimed) != (generation, count) or last.is_cut:
                    last = self._last = StoredVectors(self, generation, count, last)
                return last
            except FileNotFoundError:  # a compaction came in between
                continue

    def append(self, keys: Array, vectors: Array) -> None:
        stored = self.read()
        if not stored.generation or len(stored.rows) < stored.claimed:
            stored = self.rewrite(np.flatnonzero(stored.is_intact))
        scales = np.maximum(np.abs(vectors).max(axis=1), 1e-12) / 127
        codes = np.rint(vectors / scales[:, None]).astype(np.int8)
        rows = np.zeros(len(keys), ROW)
        rows["key"], rows["scale"] = keys, 1 / np.maximum(np.linalg.norm(codes, axis=1), 1)
        rows["checksum"] = row_checksums(_read_only(rows), _read_only(codes))
        disk.write_file(stored.path("codes"), [codes.data], at=stored.claimed * self.dimensions)
        disk.write_file(stored.path("rows"), [rows.tobytes()], at=stored.claimed * ROW.itemsize)

    def rewrite(self, kept_rows: Array) -> StoredVectors:
        """Start a generation that holds only these rows."""
        old = self.read()
        for folder in (self.folder.parent, self.folder):
            folder.mkdir(mode=0o700, exist_ok=True)
            disk.sync_folder(folder.parent)
        self.remove_leftovers()
        chunks = (old.codes[kept_rows[at : at + _CHUNK_ROWS]].data for at in range(0, len(kept_rows), _CHUNK_ROWS))
        disk.write_file(self.path(old.generation + 1, "codes"), chunks)
        disk.replace_file(self.path(old.generation + 1, "rows"), [old.rows[kept_rows].tobytes()])
        self.remove_leftovers()
        return self.read()

    def remove_leftovers(self) -> None:
        current = str(self.read().generation)
        disk.remove(
            path for path in self.folder.glob("*") if path.name.split(".")[0] != current or path.suffix == ".draft"
        )


def _read_only(array: Array) -> Array:
    """Numba compiles a kernel anew for arrays that are writable."""
    view = array.view()
    view.flags.writeable = False
    return view
