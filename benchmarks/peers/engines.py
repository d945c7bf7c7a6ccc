"""hybrid and its lexical peers behind one face: each indexes the same texts, one a record, in a folder of its own.

An index that is already in its folder is used again. `run(query, k)` goes from a query's text to the best k, and
`total(query, k)` is the sum of their scores, on hybrid's scale.
"""

import functools
import json
import re
import time
from collections import Counter

import bm25s
import numpy as np
import pyterrier_pisa
import tantivy
from pyterrier_pisa import _pisathon

from hybrid import Collection, Settings
from hybrid.text.analyzer import stem

K1, B = 1.2, 0.75
PLAIN = Settings(scorer="bm25", k1=K1, b=B, typos=False, synonyms="")

cached_stem = functools.lru_cache(maxsize=1 << 16)(stem)


def plain_words(text):
    """Tokenizers differ on camelCase, Chinese and the like, so every engine gets the same words."""
    return " ".join(re.findall("[a-zа-я0-9]{1,39}", text.lower().replace("ё", "е")))


def stems_of(words):
    return list(map(cached_stem, words.split()))


class Hybrid:
    def __init__(self, folder, texts):
        path = folder / "passages.jsonl"
        if not path.exists():
            with path.open("w") as file:
                file.writelines(
                    json.dumps({"id": number, "text": text or "."}) + "\n" for number, text in enumerate(texts)
                )
        self.collection = Collection.open(path)
        self.collection.update(embed=False)
        assert self.collection.counts().passages == len(texts)

    def run(self, query, k):
        return self.collection.rank(query, "lexical", k, settings=PLAIN)

    def run_default(self, query, k):
        return self.collection.rank(query, "lexical", k)

    def total(self, query, k):
        return self.run(query, k).scores.sum()


class Tantivy:
    def __init__(self, folder, texts):
        schema, path = tantivy.SchemaBuilder(), folder / "tantivy"
        schema.add_text_field("forms")
        schema.add_text_field("text", tokenizer_name="stems", index_option="freq")
        is_new = not path.exists()
        path.mkdir(exist_ok=True)
        self.index = tantivy.Index(schema.build(), str(path))
        stems = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(tantivy.Filter.lowercase())
        for language in ("english", "russian") if any("ы" in text for text in texts[::50]) else ("english",):
            stems = stems.filter(tantivy.Filter.stemmer(language))
        self.index.register_tokenizer("stems", stems.build())
        if is_new:
            writer = self.index.writer(3_000_000_000, num_threads=1)  # one segment, which is its fastest
            for text in texts:
                writer.add_document(tantivy.Document(text=text, forms=text))
            writer.commit()
            writer.wait_merging_threads()
            self.index.reload()
        self.searcher = self.index.searcher()

    def run(self, query, k, count=False):
        """Phrases are matched without stems, as hybrid's are."""
        return self.searcher.search(self.index.parse_query(query, ["forms" if '"' in query else "text"]), k, count)

    def total(self, query, k):
        return sum(score for score, _ in self.run(query, k).hits)


class Bm25s:
    """With hybrid's analyzer, which is quicker than its own."""

    def __init__(self, folder, texts):
        path = folder / "bm25s"
        if not path.exists():
            index = bm25s.BM25(k1=K1, b=B, method="lucene", backend="numba")
            index.index(list(map(stems_of, texts)), show_progress=False)
            index.save(path, show_progress=False)
        self.index = bm25s.BM25.load(path, show_progress=False)

    def run(self, query, k):
        return self.index.retrieve([stems_of(query)], k=k, n_threads=1, show_progress=False)

    def total(self, query, k):
        return self.run(query, k).scores.sum() * (K1 + 1)  # which it leaves out


class Pisa:
    """With hybrid's analyzer, and called below pyterrier, whose data frames would take longer than the search."""

    ALGORITHMS = ("maxscore", "block_max_maxscore", "block_max_wand")

    def __init__(self, folder, texts):
        index = pyterrier_pisa.PisaIndex(str(folder / "pisa"), text_field="toks", stemmer="none", stops="none")
        if not index.built():
            index.toks_indexer(scale=1).index(
                {"docno": str(n), "toks": Counter(stems_of(text))} for n, text in enumerate(texts)
            )
        self.retriever, self.algorithm = index.bm25(k1=K1, b=B, threads=1), self.ALGORITHMS[0]
        kinds = {"qidxs": np.int32, "docnos": object, "ranks": np.int32, "scores": np.float32}
        self.results = {f"result_{name}": np.empty(1 << 18, kind) for name, kind in kinds.items()}

    def run_batch(self, queries, k):
        numbered = [(number, dict.fromkeys(stems_of(query), 1.0)) for number, query in enumerate(queries)]
        options = {"k": k, "threads": 1, "query_weighted": 0, "pretokenised": True}
        return _pisathon.retrieve(self.retriever._ctxt, self.algorithm, numbered, **options, **self.results)

    def run(self, query, k):
        return self.run_batch([query], k)

    def total(self, query, k):
        return self.results["result_scores"][: self.run(query, k)].sum()

    def batch_mean(self, queries, k):
        start = time.perf_counter()
        self.run_batch(queries, k)
        return (time.perf_counter() - start) / len(queries)

    def choose_algorithm(self, queries, k):
        def seconds(algorithm):
            self.algorithm = algorithm
            return min(self.batch_mean(queries, k) for _ in range(2))

        self.algorithm = min(self.ALGORITHMS, key=seconds)
