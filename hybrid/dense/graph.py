"""The HNSW graph over the first rows of a vector store. It is derived from them and can always be built again.

Its file is `<generation>.<rows>.<checksum>.graph`, and is never changed: growing the graph writes another. Labels
are row numbers. A deleted passage's row stays in the graph as a stepping stone, and searches skip it, until
compaction starts a new generation.
"""

import hashlib
from pathlib import Path

import hnswlib
import numpy as np
import xxhash

from hybrid.compiled.jit import Array
from hybrid.dense.vectors import StoredVectors
from hybrid.errors import DamagedFileError, HybridError
from hybrid.progress import Job
from hybrid.store import disk

# Below this many vectors the exact scan is as fast. docs/performance.md has the measurement.
MIN_GRAPH_ROWS = 200_000

_LINKS, _BUILD_BREADTH = 24, 200
_BATCH_ROWS = 500  # a fraction of a second, which is how soon Ctrl-C is heard
_MAX_UNLINKED_SHARE = 0.1


def find_graph(vectors: StoredVectors) -> Path | None:
    graphs = [path for path in vectors.store.folder.glob(f"{vectors.generation}.*.graph") if _rows_in(path)]
    return max((path for path in graphs if _rows_in(path) <= len(vectors.rows)), key=_rows_in, default=None)


def verify_graph(path: Path) -> None:
    """hnswlib follows whatever links a file holds, so it may only be given a whole one."""
    if path.name.split(".")[2] != _checksum(path):
        raise DamagedFileError(path)


class Graph:
    def __init__(self, path: Path, dimensions: int) -> None:
        self.path, self.rows = path, _rows_in(path)
        self._index = _load(path, dimensions, self.rows)

    def serves(self, vectors: StoredVectors) -> bool:
        same_generation = (
            self.path.name.startswith(f"{vectors.generation}.") and self.path.parent == vectors.store.folder
        )
        return same_generation and self.rows <= len(vectors.rows)

    def nearest_rows(self, query: Array, count: int) -> Array | None:
        """The search is as broad as `count`. None if it cannot reach that many, as among thousands of near copies."""
        try:
            rows: Array = self._index.knn_query(query, k=count, num_threads=1)[0][0].astype(np.int64)
        except RuntimeError:
            return None
        return rows


def needs_growing(vectors: StoredVectors) -> bool:
    path = find_graph(vectors)
    unlinked = len(vectors.rows) - (_rows_in(path) if path else 0)
    return len(vectors.rows) >= MIN_GRAPH_ROWS and unlinked > _MAX_UNLINKED_SHARE * len(vectors.rows)


def grow_graph(vectors: StoredVectors, job: Job) -> None:
    """Link the rows that the graph lacks."""
    old, total = find_graph(vectors), len(vectors.rows)
    if old:
        index = _load(old, vectors.store.dimensions, total)
    else:
        index = hnswlib.Index("ip", vectors.store.dimensions)
        index.init_index(total, M=_LINKS, ef_construction=_BUILD_BREADTH)
    first = index.element_count
    for start in range(first, total, _BATCH_ROWS):
        if job.over:
            return
        job.report("linking", start - first, total - first)
        stop = min(start + _BATCH_ROWS, total)
        index.add_items(vectors.as_floats(start, stop), np.arange(start, stop))

    draft = vectors.path("graph-draft")
    try:
        draft.touch(mode=0o600)
        index.save_index(str(draft))
        if draft.stat().st_size != index.index_file_size():  # hnswlib reports no write error
            raise HybridError(f"cannot write {draft}; free some disk space")
        disk.write_file(draft, [])  # syncs it
        new = vectors.path(f"{total}.{_checksum(draft)}.graph")
        disk.publish(draft, new)
    finally:
        disk.remove([draft])
    disk.remove(path for path in vectors.store.folder.glob("*.graph") if path != new)


def _load(path: Path, dimensions: int, capacity: int) -> hnswlib.Index:
    verify_graph(path)
    index = hnswlib.Index("ip", dimensions)
    index.load_index(str(path), max_elements=capacity)
    return index


def _rows_in(path: Path) -> int:
    parts = path.name.split(".")
    return int(parts[1]) if len(parts) == 4 and parts[1].isdigit() else 0


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()
