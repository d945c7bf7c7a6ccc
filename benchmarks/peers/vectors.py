"""What needs the model: a hybrid query, embedding, and a whole command. The folder's ordinary index is completed."""

import random
import subprocess
import sys
import tempfile
import time

import lancedb
import numpy as np
import pyarrow
from lancedb.index import FTS, HnswSq
from sentence_transformers import SentenceTransformer

from benchmarks.common import HYBRID, heading_queries, passages_of, seconds_each, spread
from hybrid import Collection
from hybrid.dense.encoder import Encoder, Model
from hybrid.documents.model import embedded_text
from hybrid.progress import Job
from hybrid.search.reader import Reader
from hybrid.store.registry import index_for

EMBEDDED, QUERIES = 400, 200  # the encoder remembers as many queries

_PLAIN_PROCESS = "import sys, sentence_transformers as s; s.SentenceTransformer(sys.argv[1]).encode(sys.argv[2])"


def vector_rows(folder, half):
    collection = Collection.open(folder)
    collection.update()
    queries = heading_queries(folder, QUERIES, half)
    with tempfile.TemporaryDirectory() as scratch:
        yield _against_lancedb(collection, Reader(index_for(folder)), scratch, queries)
    passages = random.Random(half).sample(list(passages_of(folder)), EMBEDDED)
    yield _embedding([embedded_text(each.title, each.passage) for each in passages])
    source = Model("default").prepare(Job()).source
    plain = np.median(
        seconds_each(_run, [[sys.executable, "-c", _PLAIN_PROCESS, source, each] for each in queries[:3]])
    )
    for mode in ("hybrid", "lexical"):
        commands = [[*HYBRID, "search", each, "--in", folder, "--mode", mode, "--no-log"] for each in queries[:9]]
        ours = np.median(seconds_each(_run, commands))
        yield f"`hybrid search --mode {mode}`, s", f"{ours:.2f}", f"{plain:.2f}", f"{plain / ours:.1f}×"


def _run(command):
    subprocess.run(command, capture_output=True, check=True)


def _against_lancedb(collection, reader, scratch, queries):
    """Both get the same passages and vectors, and each query's vector beforehand."""
    dense = reader.dense(reader.view())
    passages = dense.embedded_passages
    vectors = dense.vectors.as_floats(0, len(dense.vectors.rows))[dense.join.row_of[passages]]
    columns = {
        "text": [dense.snapshot.passage(each).passage.text for each in passages.tolist()],
        "vector": pyarrow.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1]),
    }
    table = lancedb.connect(scratch).create_table("passages", pyarrow.table(columns), mode="overwrite")
    table.create_index("vector", config=HnswSq(distance_type="cosine", num_partitions=1))
    table.create_index("text", config=FTS())
    encode = reader.model.interactive_encoder().encode_query

    def theirs(query):
        search = table.search(query_type="hybrid").vector(encode(query)).text(query).distance_type("cosine")
        return search.limit(10).to_arrow()["text"].to_pylist()

    def ours(query):
        return [hit.text for hit in collection.search(query).hits]

    shared = np.mean([bool(set(ours(query)[:3]) & set(theirs(query))) for query in queries])
    print(f"LanceDB's ten hold one of hybrid's first three for {shared:.0%} of the queries")
    assert shared > 0.9
    own, peer = np.median([[seconds_each(run, queries) for run in (ours, theirs)] for _ in range(3)], axis=0)
    return (
        "Hybrid top 10 with text, ms",
        spread(own, 1e-3, 1),
        spread(peer, 1e-3, 1),
        f"{peer.mean() / own.mean():.1f}×",
    )


def _embedding(texts):
    model = Model("default")
    manifest = model.prepare(Job())
    ours, plain = Encoder(model.spec, manifest, bulk=True), SentenceTransformer(manifest.source)
    encoders = {
        f"hybrid ({manifest.precision})": lambda texts: ours.encode_documents(texts, Job()),
        f"SentenceTransformer.encode ({str(plain.dtype).removeprefix('torch.')})": plain.encode,
    }
    seconds, vectors = dict.fromkeys(encoders, 0.0), {name: [] for name in encoders}
    for encode in encoders.values():
        encode(texts[:4])
    for half in (texts[::2], texts[1::2]):
        for name, encode in encoders.items():
            start = time.perf_counter()
            vectors[name].append(encode(half))
            seconds[name] += time.perf_counter() - start
    ours.close()
    cosines = np.prod([np.vstack(each) for each in vectors.values()], axis=0).sum(axis=1)
    assert cosines.mean() > 0.995
    own, peer = (len(texts) / each for each in seconds.values())
    return f"Embedding, passages/s: {' and '.join(encoders)}", f"{own:.0f}", f"{peer:.0f}", f"{own / peer:.1f}×"
