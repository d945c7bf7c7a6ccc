"""The exact scan beside the HNSW graph: where they cross, the graph's recall, and the cost of a million vectors.

    python -m benchmarks.graph FOLDER... --queries FILE... [--synthetic 1000000]

The folders' real vectors come from their ordinary indexes, which are completed first. Synthetic vectors are
random blends of real ones.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.common import pick_queries, print_machine, print_table, scratch_home, seconds_each
from hybrid import Collection
from hybrid.dense import index as dense_index
from hybrid.dense.geometry import unit_rows
from hybrid.dense.graph import Graph, find_graph, grow_graph
from hybrid.dense.index import DenseIndex
from hybrid.dense.vectors import VectorStore
from hybrid.progress import Job
from hybrid.search.reader import Reader
from hybrid.settings import DEFAULTS
from hybrid.store.registry import index_for

QUERIES = 300


def real_vectors(folders):
    vectors, headings = [], set()
    for folder in folders:
        Collection.open(folder).update()
        reader = Reader(index_for(folder))
        dense = reader.dense(reader.view())
        vectors.append(dense.vectors.as_floats(0, len(dense.vectors.rows))[dense.used_rows()])
        headings |= {dense.snapshot.passage(each).passage.headings for each in dense.embedded_passages.tolist()[::5]}
    return np.random.default_rng(0).permutation(np.vstack(vectors)), headings, reader.model.interactive_encoder()


def blends(real, count):
    rng = np.random.default_rng(1)
    for start in range(0, count, 50_000):
        size = min(50_000, count - start)
        first, second = real[rng.integers(len(real), size=(2, size))]
        yield unit_rows(first + rng.uniform(0, 0.6, (size, 1)).astype(np.float32) * second)


def measure(kind, count, batches, queries):
    with scratch_home() as scratch:
        (scratch / "records.jsonl").write_text("".join(f'{{"text": "{number}"}}\n' for number in range(count)))
        Collection.open(scratch / "records.jsonl").update(embed=False)
        reader = Reader(index_for(scratch / "records.jsonl"))
        snapshot, store, done = (
            reader.view().snapshot,
            VectorStore(reader.index.path / f"vectors/all-{queries.shape[1]}"),
            0,
        )
        for batch in batches:
            store.append(snapshot.embedding_keys[done : done + len(batch)], batch)
            done += len(batch)
        start = time.perf_counter()
        grow_graph(store.read(), Job())
        built, memory = time.perf_counter(), psutil.Process().memory_info().rss
        graph = Graph(find_graph(store.read()), queries.shape[1])
        loaded, memory = time.perf_counter(), psutil.Process().memory_info().rss - memory
        dense = DenseIndex(snapshot, store.read())

        def top(query, graph):
            return dense.top(query, DEFAULTS.depth, by_document=True, graph=graph).passages[:10]

        recall = np.mean([np.isin(top(query, None), top(query, graph)).mean() for query in queries])
        scan, walk = (seconds_each(lambda query, each=each: top(query, each), queries).mean() for each in (None, graph))
        sizes = (f"{size / 1e6:,.0f}" for size in (dense.vectors.codes.nbytes, max(memory, graph.path.stat().st_size)))
        timings = f"{built - start:.0f}", f"{loaded - built:.2f}"
        return kind, f"{count:,}", f"{scan * 1e3:.2f}", f"{walk * 1e3:.2f}", f"{recall:.3f}", *sizes, *timings


def main():
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("folders", nargs="+", type=Path)
    options.add_argument("--queries", nargs="*", type=Path, default=[])
    options.add_argument("--synthetic", nargs="*", type=int, default=[])
    arguments = options.parse_args()
    real, headings, encoder = real_vectors(arguments.folders)
    lines = [line for path in arguments.queries for line in path.read_text().splitlines()]
    texts = [text for pool in (headings, lines) for text in pick_queries(pool, 1, 100, QUERIES // 2, half=1)]
    queries = np.stack([encoder.encode_query(text) for text in texts])
    dense_index._SCANS_PER_CANDIDATE = 1  # use the graph even where it does not pay

    print_machine()
    sizes = [size for size in (10_000, 20_000, 40_000) if size < len(real)] + [len(real)]
    rows = [measure("real", size, [real[:size]], queries) for size in sizes]
    rows += [measure("synthetic", size, blends(real, size), queries) for size in arguments.synthetic]
    header = ["vectors", "count", "scan ms", "graph ms", "recall@10", "codes MB", "graph MB", "build s", "load s"]
    print_table(f"The top {DEFAULTS.depth} documents, one thread", header, rows)


if __name__ == "__main__":
    main()
