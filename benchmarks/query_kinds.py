"""Union, intersection and phrase queries beside tantivy, in one run; then what the rest of the syntax costs.

    python -m benchmarks.query_kinds FOLDER... --queries search-benchmark-game.jsonl

Both engines get one passage a record, and every query of the file, from its text to the top ten with plain BM25.
Function words count in both, so hybrid's queries have them in capitals. tantivy matches phrases in a field without
stems, as hybrid does. Before anything is timed, the numbers of matching passages are compared.
The second table times `Collection.search` with the default settings on the folder itself, by words alone.
"""

import argparse
import json
import random
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.common import passages_of, print_machine, print_table, scratch_home, seconds_each, spread
from benchmarks.peers import PLAIN, Hybrid, K, Tantivy, time_queries
from hybrid import Collection, Settings
from hybrid.text.stop_words import STOP_WORDS


def with_function_words(query):
    def kept(word):
        return word[0] if word[0] not in STOP_WORDS else f"={word[0]}" if len(word[0]) < 2 else word[0].upper()

    return re.sub(r"\b(AND|OR|NOT)\b", lambda word: f"={word[0].lower()}", re.sub(r"\w+", kept, query))


def peer_rows(folder, scratch, queries):
    # Tokenizers differ on camelCase, Chinese and the like, so both get the same plain words.
    texts = [" ".join(re.findall(r"[a-z0-9]{1,39}", each.passage.text.lower())) or "." for each in passages_of(folder)]
    ours, theirs = Hybrid(scratch, texts), Tantivy(scratch, texts, with_phrases=True)
    for kind, texts in queries.items():
        own = [text if kind == "phrase" else with_function_words(text) for text in texts]

        def run(query, count=False):
            field = "forms" if '"' in query else "text"
            return theirs.searcher.search(theirs.index.parse_query(query, [field]), K, count=count)

        counts = np.array([ours.collection.search(query, "lexical", 1, settings=PLAIN).matches.count for query in own])
        expected = np.minimum([run(query, count=True).count for query in texts], 10_000)
        agreement = np.mean(counts == expected)
        assert agreement >= (1 if kind == "phrase" else 0.9), agreement  # tantivy has an older stemmer
        times, peer, default = time_queries([(ours.run, own), (run, texts), (ours.run_default, own)])
        found = f"{np.count_nonzero(counts)} of {len(texts)}"
        cells = spread(times, 1e-6), spread(peer, 1e-6), f"{peer.mean() / times.mean():.1f}×"
        yield folder.name, kind, found, f"{agreement:.1%}", *cells, f"{default.mean() * 1e6:,.0f}"


def syntax_times(folder, scratch):
    rng = random.Random(0)
    texts = [each.passage.text for each in passages_of(folder)]
    pairs = (re.findall(r"\b([a-zа-я]{6,}) ([a-zа-я]{6,})\b", text) for text in rng.sample(texts, 5000))
    pairs = [rng.choice(each) for each in pairs if each][:200]
    (scratch / "synonyms.txt").write_text("".join(f"{one}, {other}, {one} {other}\n" for one, other in pairs))
    default, collection = Settings(synonyms=""), Collection.open(folder)
    kinds = {
        "two words": (lambda a, b: f"{a} {b}", {}),
        "phrase": (lambda a, b: f'"{a} {b}"', {}),
        "near": (lambda a, b: f'"{a} {b}"~5', {}),
        "Boolean": (lambda a, b: f"({a} OR {b}) AND NOT title:{b}", {}),
        "new filter": (lambda a, b: f"{a} path:*{b[:3]}* after:2000", {}),
        "typing two letters": (lambda a, b: f"{a} {b[:2]}", {"typing": True}),
        "typing four letters": (lambda a, b: f"{a} {b[:4]}", {"typing": True}),
        "one typo": (lambda a, b: f"{a} {b[:2]}{b[3]}{b[2]}{b[4:]}", {}),
        "no such word": (lambda a, b: f"{a} {b[::-1]}{a[:3]}", {}),
        "synonyms": (lambda a, b: f"{a} {b}", {"settings": replace(default, synonyms=str(scratch / "synonyms.txt"))}),
    }
    for kind, (write, options) in kinds.items():

        def search(query, options=options):
            return collection.search(query, "lexical", **{"settings": default} | options)

        yield kind, spread(seconds_each(search, [write(*pair) for pair in pairs])[3:], 1e-3, 1)


def main():
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("folders", nargs="+", type=Path)
    options.add_argument("--queries", type=Path)
    arguments = options.parse_args()
    queries = defaultdict(list)
    for line in map(json.loads, arguments.queries.read_text().splitlines() if arguments.queries else ()):
        kind = line["tags"][0]
        queries[kind if kind in ("union", "intersection", "phrase") else "mixed"].append(line["query"])
    print_machine()
    rows, syntax = [], defaultdict(list)
    for folder in arguments.folders:
        with scratch_home() as scratch:
            rows += peer_rows(folder, scratch, queries) if queries else []
            for kind, cell in syntax_times(folder, scratch):
                syntax[kind].append(cell)
    header = ["folder", "kind", "with hits", "same count", "hybrid", "tantivy", "vs tantivy", "hybrid, default"]
    print_table("Top 10, one thread, µs a query: mean / p50 / p99", header, rows)
    names = [folder.name for folder in arguments.folders]
    print_table("search, ms: mean / p50 / p99", ["query", *names], [(kind, *cells) for kind, cells in syntax.items()])


if __name__ == "__main__":
    main()
