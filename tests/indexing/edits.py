"""A folder whose files carry version numbers, and one round of every kind of write to its index."""

import re

import numpy as np

from hybrid.dense.graph import grow_graph
from hybrid.dense.index import DenseIndex
from hybrid.dense.vectors import VectorStore
from hybrid.indexing.merge import merge_segments
from hybrid.indexing.refresh import refresh
from hybrid.indexing.repair import check_index
from hybrid.indexing.vector_upkeep import compact_vectors
from hybrid.progress import Job
from hybrid.search.reader import Reader
from tests.helpers import write

FILES, PARTS = 6, 3


def save(folder, version, files):
    for file in files:
        parts = (f"# Part\n\nVersion {version} of part {part} in the file {file}.\n\n" for part in range(PARTS))
        write(folder, {".draft": "".join(parts)})
        (folder / ".draft").replace(folder / f"{file}.md")


def vector_for(keys):
    """Stands in for the model, so that any stored vector can be checked against its key."""
    return np.cos(np.outer(keys % 1000, np.arange(1, 9))).astype(np.float32)


def dense_side(reader):
    return DenseIndex(reader.view().snapshot, VectorStore(reader.index.path / "vectors/test-8").read())


def write_everything(index):
    reader, job = Reader(index.saved()), Job()
    refresh(index, reader.catalog, job)
    merge_segments(index, reader.catalog, job)
    dense = dense_side(reader)
    for keys in np.array_split(dense.snapshot.embedding_keys[dense.missing_passages()], 2):
        if len(keys):
            dense.vectors.store.append(keys, vector_for(keys))
    compact_vectors(index, reader.catalog, job)
    grow_graph(dense_side(reader).vectors, job)


def committed_versions(index):
    """Checks that the index is whole, and returns the version that it holds of each file."""
    assert check_index(index, Job()) == []
    dense = dense_side(Reader(index))
    snapshot, vectors, versions = dense.snapshot, dense.vectors, {}
    for passage in np.flatnonzero(snapshot.is_live).tolist():
        version, _, file = map(int, re.findall(r"\d+", snapshot.passage(passage).passage.text))
        versions.setdefault(file, []).append(version)
    assert all(each == each[:1] * PARTS for each in versions.values())
    expected = vector_for(vectors.rows["key"])
    assert np.allclose(
        vectors.as_floats(0, len(expected)), expected / np.linalg.norm(expected, axis=1)[:, None], atol=0.02
    )
    return {file: each[0] for file, each in versions.items()}
