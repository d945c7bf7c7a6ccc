"""Top-10 queries beside tantivy and bm25s, and embedding beside SentenceTransformer.encode, in one run.

    python -m benchmarks.peers FOLDER... --queries FILE...

Every engine gets one passage a record and the same stemming, and their answers are compared before they are timed.
Each is timed from the query's text to the top ten, with no analysis cached from earlier rounds: tantivy through its
own analyzer, bm25s through hybrid's, which is quicker than its own. Two more columns time hybrid's default ranking,
which is more than plain BM25, and tantivy on a query object that was built beforehand.
Queries are the folder's own headings and the lines of the files, as plain words.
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
from hybrid import Collection, Settings
from hybrid.dense.encoder import Encoder, Model
from hybrid.documents.model import embedded_text
from hybrid.progress import Job
from hybrid.query import parser, words
from hybrid.text import analyzer

K, QUERIES, ROUNDS, EMBEDDED = 10, 1000, 5, 512
PLAIN = Settings(scorer="bm25", typos=False, synonyms="")
LENGTHS = {"2-4": (2, 4), "6+": (6, 100)}


class Hybrid:
    def __init__(self, folder, texts):
        with (folder / "passages.jsonl").open("w") as file:
            file.writelines(json.dumps({"id": number, "text": text}) + "\n" for number, text in enumerate(texts))
        self.collection = Collection.open(folder / "passages.jsonl")
        self.collection.update(embed=False)
        assert self.collection.counts().passages == len(texts)

    def run(self, query):
        return self.collection.rank(query, "lexical", K, settings=PLAIN)

    def run_default(self, query):
        return self.collection.rank(query, "lexical", K)


class Tantivy:
    def __init__(self, folder, texts, with_phrases=False):
        schema = tantivy.SchemaBuilder()
        schema.add_text_field("forms")
        schema.add_text_field("text", tokenizer_name="stems", index_option="freq")
        (folder / "tantivy").mkdir()
        self.index = tantivy.Index(schema.build(), str(folder / "tantivy"))
        stems = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(tantivy.Filter.lowercase())
        for language in ("english", "russian") if any("ы" in text for text in texts[::50]) else ("english",):
            stems = stems.filter(tantivy.Filter.stemmer(language))
        self.index.register_tokenizer("stems", stems.build())
        writer = self.index.writer(3_000_000_000, num_threads=1)  # one segment, which is its fastest
        for text in texts:
            writer.add_document(tantivy.Document(text=text, forms=text if with_phrases else ""))
        writer.commit()
        writer.wait_merging_threads()
        self.index.reload()
        self.searcher = self.index.searcher()

    def parse(self, query):
        return self.index.parse_query(query, ["text"])

    def search(self, parsed):
        return self.searcher.search(parsed, K, count=False).hits

    def run(self, query):
        return self.searcher.search(self.index.parse_query(query, ["text"]), K, count=False).hits


class Bm25s:
    def __init__(self, texts):
        self.index = bm25s.BM25(k1=1.2, b=0.75, method="lucene", backend="numba")
        self.index.index(
            [[token.stem for token in analyzer.analyze(text) if not token.is_extra] for text in texts],
            show_progress=False,
        )

    def run(self, query):
        terms = [term.label for term in parser.parse(query).terms]
        return self.index.retrieve([terms], k=K, n_threads=1, show_progress=False)


def check_agreement(ours, theirs, exact, queries):
    """The sums of the ten best scores must agree.

    bm25s has the same words, and must give the same scores. tantivy rounds lengths to a byte, and has a tokenizer and
    an older stemmer of its own.
    """
    expected = np.array([ours.run(query).scores.sum() for query in queries])
    from_bm25s = np.array([exact.run(query).scores.sum() * 2.2 for query in queries])  # it leaves k1 + 1 out
    from_tantivy = np.array([sum(score for score, _ in theirs.run(query)) for query in queries])
    close, rough = np.abs(from_bm25s / expected - 1), np.abs(from_tantivy / expected - 1)
    print(f"scores differ by at most {close.max():.4%} from bm25s, and {rough.mean():.2%} from tantivy", flush=True)
    assert close.max() < 1e-4 and rough.mean() < 0.05


def time_queries(runs):
    """Each query's median over the rounds, in which the engines take turns."""
    rounds = [[] for _ in runs]
    for _ in range(ROUNDS):
        for times, (run, inputs) in zip(rounds, runs, strict=True):
            words.read_piece.cache_clear()
            analyzer._form_and_stem.cache_clear()
            times.append(seconds_each(run, inputs))
    return [np.median(times, axis=0) for times in rounds]


def query_rows(folder, scratch, passages, lines, half):
    texts = [each.passage.text.lower() for each in passages]  # or only hybrid would find the parts of camelCase names
    headings = {each.passage.headings.rpartition(" › ")[2] for each in passages}
    ours, theirs, exact = Hybrid(scratch, texts), Tantivy(scratch, texts), Bm25s(texts)
    # Without stop words, punctuation and Chinese, so that every engine is asked for the same terms.
    pools = [
        {
            " ".join(term.form for term in parser.parse(line, plain=True).terms if term.form.isalnum())
            for line in pool
            if max(line, default="") < "\u3000"
        }
        for pool in (headings, lines)
    ]
    for label, length in LENGTHS.items():
        # As many real queries as headings; and only those that find something, since a miss costs nobody anything.
        picked = (pick_queries(pool, *length, 20 * QUERIES, half) for pool in pools)
        matching = ((query for query in pool if len(ours.run(query).scores) == K) for pool in picked)
        queries = [query for pool in matching for query in itertools.islice(pool, QUERIES // 2)]
        check_agreement(ours, theirs, exact, queries)
        runs = [(engine.run, queries) for engine in (ours, theirs, exact)]
        *times, default, prebuilt = time_queries(
            [*runs, (ours.run_default, queries), (theirs.search, list(map(theirs.parse, queries)))]
        )
        ratios = [f"{peer.mean() / times[0].mean():.1f}×" for peer in times[1:]]
        cells = [spread(each, 1e-6) for each in times]
        yield (
            folder.name,
            f"{len(texts):,}",
            label,
            *cells,
            *ratios,
            *(f"{each.mean() * 1e6:,.0f}" for each in (default, prebuilt)),
        )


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
    header = [
        "folder",
        "passages",
        "terms",
        "hybrid",
        "tantivy",
        "bm25s",
        "vs tantivy",
        "vs bm25s",
        "hybrid, default",
        "tantivy, prebuilt",
    ]
    print_table("Top 10, one thread, µs a query: mean / p50 / p99", header, rows)
    if not arguments.tuning:
        print_table(
            f"Embedding {len(sample)} passages, all cores", ["encoder", "passages/s", "speed"], embedding_rows(sample)
        )


if __name__ == "__main__":
    main()
