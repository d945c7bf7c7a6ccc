"""On synthetic vectors; benchmarks/graph.py measures recall on real ones."""

import numpy as np
import pytest

from hybrid.dense import graph as graph_module
from hybrid.dense import index as index_module
from hybrid.dense.geometry import unit_rows
from hybrid.dense.graph import Graph, find_graph, grow_graph, needs_growing
from hybrid.dense.index import DenseIndex
from hybrid.dense.vectors import VectorStore
from hybrid.errors import DamagedFileError
from hybrid.indexing.refresh import refresh
from hybrid.progress import Job
from hybrid.search.reader import Reader
from hybrid.store.registry import index_for
from tests.helpers import indexed, records

COUNT, FILES, DIMENSIONS = 8000, 20, 24


class World:
    def __init__(self, folder):
        files = {f"{f:02}.jsonl": records({n: f"text {n}" for n in range(f, COUNT, FILES)}) for f in range(FILES)}
        self.folder, self.collection, self.reader = folder, indexed(folder, files), Reader(index_for(folder))
        self.store = VectorStore(self.reader.index.path / f"vectors/test-{DIMENSIONS}")
        rng = np.random.default_rng(0)
        self.keys = self.reader.view().snapshot.embedding_keys
        self.vectors = unit_rows(rng.normal(size=(COUNT, DIMENSIONS)).astype(np.float32))
        self.queries = unit_rows(rng.normal(size=(50, DIMENSIONS)).astype(np.float32))

    def add(self, start, stop):
        self.store.append(self.keys[start:stop], self.vectors[start:stop])

    def link(self):
        grow_graph(self.store.read(), Job())
        return Graph(find_graph(self.store.read()), DIMENSIONS)

    def dense(self):
        return DenseIndex(self.reader.view().snapshot, self.store.read())

    def recall(self, graph, k=10):
        dense, shares = self.dense(), []
        for query in self.queries:
            exact, found = (dense.top(query, k, by_document=True, graph=each) for each in (None, graph))
            assert len(found.passages) == len(exact.passages)
            self.scored = found.passages_scored
            shares.append(np.isin(exact.passages, found.passages).mean())
        return np.mean(shares)


@pytest.fixture
def world(folder, monkeypatch):
    monkeypatch.setattr(graph_module, "MIN_GRAPH_ROWS", 1000)
    monkeypatch.setattr(index_module, "_SCANS_PER_CANDIDATE", 0.05)
    monkeypatch.setattr(index_module, "_MIN_CANDIDATES", 200)  # in proportion to this small world
    return World(folder)


def test_the_scan_gives_the_cosines(world):
    world.add(0, COUNT)
    ranking = world.dense().top(world.queries[0], COUNT + 1, by_document=False)
    assert sorted(ranking.passages) == list(range(COUNT))
    assert np.all(np.diff(ranking.scores) <= 0)
    assert np.allclose(ranking.scores, world.vectors[ranking.passages] @ world.queries[0], atol=0.01)


def test_the_graph_grows_and_the_scan_covers_what_it_lacks(world):
    world.add(0, 500)
    assert not needs_growing(world.store.read())
    world.add(500, 6000)
    assert needs_growing(world.store.read())
    graph = world.link()
    world.add(6000, COUNT)
    assert world.recall(graph) >= 0.99
    assert 2000 < world.scored < 3000
    graph = world.link()
    assert (graph.rows, len(list(world.store.folder.glob("*.graph")))) == (COUNT, 1)
    assert world.recall(graph) >= 0.99
    assert world.scored < 1000


@pytest.mark.parametrize("deleted_files", [10, 19])
def test_it_answers_after_deletes_and_when_k_exceeds_what_is_live(world, deleted_files):
    world.add(0, COUNT)
    graph = world.link()
    for path in sorted(world.folder.iterdir())[:deleted_files]:
        path.unlink()
    refresh(world.reader.index, world.reader.catalog, Job())
    assert world.recall(graph) >= 0.99
    assert world.recall(graph, k=COUNT) == 1


def test_a_damaged_graph_is_never_loaded(world):
    world.add(0, 2000)
    path = world.link().path
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    with pytest.raises(DamagedFileError):
        Graph(path, DIMENSIONS)
    assert [problem.path for problem in world.collection.check()] == [str(path)]


def test_compaction_retires_the_graph(world):
    world.add(0, 2000)
    graph = world.link()
    vectors = world.store.rewrite(np.arange(0, 2000, 2))
    assert not graph.serves(vectors)
    assert find_graph(vectors) is None
