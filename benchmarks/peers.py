"""Top-10 queries beside tantivy and bm25s, and embedding beside SentenceTransformer.encode, in one run.

    python -m benchmarks.peers FOLDER... --queries FILE...

Every engine gets one passage a record, with the same stems, so their answers must agree. The peers are handed
analysed queries; hybrid's time includes analysing the raw text. Queries are the folder's own headings and the
lines of the files.
"""

import argparse
import itertools
import json
import random
import time
from pathlib import Path

import bm25s
import numpy as np
import tantivy

from benchmarks.common import passages_of, pick_queries, print_machine, print_table, scratch_home, seconds_each, spread
from hybrid import Collection
from hybrid.dense.encoder import Encoder, Model
from hybrid.documents.model import embedded_text
from hybrid.progress import Job
from hybrid.query import parser
from hybrid.text import analyzer

K, QUERIES, ROUNDS, EMBEDDED = 10, 1000, 5, 512
LENGTHS = {"2-4": (2, 4), "6+": (6, 100)}


class Hybrid:
    def __init__(self, folder, texts, _):
        with (folder / "passages.jsonl").open("w") as file:
            file.writelines(json.dumps({"id": number, "text": text}) + "\n" for number, text in enumerate(texts))
        self.collection = Collection.open(folder / "passages.jsonl")
        self.collection.update(embed=False)
        assert self.collection.counts().passages == len(texts)

    def prepare(self, query):
        return query

    def run(self, query):
        return self.collection.rank(query, "lexical", K)


class Tantivy:
    def __init__(self, folder, _, stems):
        schema = tantivy.SchemaBuilder()
        schema.add_text_field("text", tokenizer_name="whitespace", index_option="freq")
        self.schema = schema.build()
        (folder / "tantivy").mkdir()
        index = tantivy.Index(self.schema, str(folder / "tantivy"))
        writer = index.writer(3_000_000_000, num_threads=1)  # one segment, which is its fastest
        for passage in stems:
            writer.add_document(tantivy.Document(text=" ".join(passage)))
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        self.searcher = index.searcher()

    def prepare(self, query):
        terms = (tantivy.Query.term_query(self.schema, "text", term.text, "freq") for term in parser.parse(query).terms)
        return tantivy.Query.boolean_query([(tantivy.Occur.Should, term) for term in terms])

    def run(self, query):
        return self.searcher.search(query, K, count=False).hits


class Bm25s:
    def __init__(self, _, __, stems):
        self.index = bm25s.BM25(k1=1.2, b=0.75, method="lucene", backend="numba")
        self.index.index(stems, show_progress=False)

    def prepare(self, query):
        return [[term.text for term in parser.parse(query).terms]]

    def run(self, query):
        return self.index.retrieve(query, k=K, n_threads=1, show_progress=False)


def check_agreement(engines, queries):
    """bm25s must give our scores. tantivy rounds lengths to a byte, so its scores may only be close."""
    ours, theirs, exact = engines.values()
    errors = []
    for query in queries:
        scores = ours.run(query).scores
        expected = exact.run(exact.prepare(query)).scores[0] * 2.2  # it leaves out the factor k1 + 1
        assert np.allclose(scores, expected[expected > 0], rtol=1e-4), query
        approximate = [score for score, _ in theirs.run(theirs.prepare(query))]
        assert len(approximate) == len(scores), query
        errors += np.abs(approximate / scores - 1).tolist()
    assert np.mean(errors) < 0.03


def time_queries(engines, queries):
    """Each query's median over the rounds, in which the engines take turns."""
    rounds = {name: [] for name in engines}
    for _ in range(ROUNDS):
        for name, engine in engines.items():
            prepared = list(map(engine.prepare, queries))
            parser._parse_chunk.cache_clear()
            analyzer._form_and_stem.cache_clear()
            rounds[name].append(seconds_each(engine.run, prepared))
    return {name: np.median(times, axis=0) for name, times in rounds.items()}


def query_rows(folder, scratch, passages, lines, half):
    texts = [each.passage.text for each in passages]
    headings = [name for each in passages for name in each.passage.headings.split(" › ")[-1:]]
    stems = [[token.stem for token in analyzer.analyze(text)] for text in texts]
    engines = {engine.__name__.lower(): engine(scratch, texts, stems) for engine in (Hybrid, Tantivy, Bm25s)}
    del stems
    for label, length in LENGTHS.items():
        # As many real queries as headings; and only those that find something, since a miss costs nobody anything.
        pools = (pick_queries(pool, *length, 20 * QUERIES, half) for pool in (set(headings), lines))
        matching = ((query for query in pool if len(engines["hybrid"].run(query).scores) == K) for pool in pools)
        queries = [query for pool in matching for query in itertools.islice(pool, QUERIES // 2)]
        check_agreement(engines, queries)
        times = time_queries(engines, queries)
        ratios = [f"{times[peer].mean() / times['hybrid'].mean():.1f}×" for peer in ("tantivy", "bm25s")]
        yield folder.name, f"{len(texts):,}", label, *(spread(each, 1e-6) for each in times.values()), *ratios


def embedding_rows(texts):
    from sentence_transformers import SentenceTransformer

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
    return [
        (name, f"{len(texts) / each:.0f}", f"{max(seconds.values()) / each:.1f}×") for name, each in seconds.items()
    ]


def main():
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("folders", nargs="+", type=Path)
    options.add_argument("--queries", nargs="*", type=Path, default=[])
    options.add_argument("--tuning", action="store_true", help="use the other half of the queries, and do not embed")
    arguments = options.parse_args()
    lines = [line for path in arguments.queries for line in path.read_text().splitlines()]
    print_machine()
    rows, sample = [], []
    for folder in arguments.folders:
        with scratch_home() as scratch:
            passages = list(passages_of(folder))
            rows += query_rows(folder, scratch, passages, lines, half=0 if arguments.tuning else 1)
        chosen = random.Random(0).sample(passages, min(EMBEDDED // len(arguments.folders), len(passages)))
        sample += [embedded_text(each.title, each.passage) for each in chosen]
    header = ["folder", "passages", "terms", "hybrid", "tantivy", "bm25s", "vs tantivy", "vs bm25s"]
    print_table("Top 10, one thread, µs a query: mean / p50 / p99", header, rows)
    if not arguments.tuning:
        print_table(
            f"Embedding {len(sample)} passages, all cores", ["encoder", "passages/s", "speed"], embedding_rows(sample)
        )


if __name__ == "__main__":
    main()
