"""What each part of the ranking is worth, as nDCG@10 by words alone / fused.

    python -m benchmarks.ranking --judged FOLDER... --short FOLDER... [--tuning | --all] [--passages] [--rerank]
        [--reference]

--judged takes sets in BEIR's layout. --reference and --rerank, which take minutes, print their own tables alone.
--short takes the corpora that benchmarks/short_queries has files for.
The defaults were chosen on every other query (--tuning); the rest are reported, or with --all both.
"""

import argparse
import functools
import json
import math
import random
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.common import print_table, scratch_home
from hybrid import Collection, Settings
from hybrid.dense.index import DenseIndex
from hybrid.dense.scan import NONE
from hybrid.documents import cutter
from hybrid.documents.cuts import find_cuts
from hybrid.documents.model import embedded_text
from hybrid.evaluation.dataset import read_dataset
from hybrid.search.pipeline import Search
from hybrid.search.reader import Reader
from hybrid.store import registry
from hybrid.text.analyzer import analyze

K = 10
MODES = ("lexical", "hybrid")
DEFAULT = Settings(synonyms="")
VARIANTS = {
    "default": DEFAULT,
    "no fields": replace(DEFAULT, title_weight=0, heading_weight=0, name_weight=0),
    "no proximity": replace(DEFAULT, proximity=0),
    "no typo correction": replace(DEFAULT, typos=False),
    "no kin": replace(DEFAULT, kin_weight=0),
    "fixed weights": replace(DEFAULT, adaptive=False),
    "fixed weights, RRF constant 60": replace(DEFAULT, adaptive=False, rrf_constant=60),
    "score sum": replace(DEFAULT, fusion="sum"),
    "plain BM25": replace(DEFAULT, scorer="bm25", typos=False),
    "TF-IDF": replace(DEFAULT, scorer="tfidf", typos=False),
}


class Labelled:
    """Queries, and for each the grades of what is relevant."""

    def __init__(self, name, collection, queries, half, embed=True):
        collection.update(embed)
        self.name, self.collection, self.queries = name, collection, queries if half is None else queries[half::2]
        if embed:
            encoder = collection._reader.model.interactive_encoder()
            encoder.encode_query = functools.cache(encoder.encode_query)

    def ndcg(self, mode, settings, rewrite=str, **options):
        return np.mean(
            [_ndcg(self.found(rewrite(text), mode, settings, grades, options), grades) for text, grades in self.queries]
        )

    def found(self, text, mode, settings, grades, options):
        search = Search(self.collection._reader, text, mode, settings, plain=True, **options)
        return self.collection.document_ids(each.passage for each in search.rank(K)[:K])


class Scenes(Labelled):
    """A novel is a few files, so its passages are ranked. One counts for the scene that its middle lies in."""

    def found(self, text, mode, settings, grades, options):
        search = Search(self.collection._reader, text, mode, settings, plain=True, **options)
        numbers = search.rank_passages(K).passages.tolist()
        passages = (search.view.snapshot.passage(number).passage for number in numbers)
        middles = (each.line + each.text.count("\n", 0, len(each.text) // 2) for each in passages)
        return [
            next((scene for scene in grades if scene[0] == path and scene[1] <= line <= scene[2]), None)
            for path, line in zip(self.collection.document_ids(numbers), middles, strict=True)
        ]


def _ndcg(found, grades):
    gains = [grades.get(each, 0) if each not in found[:rank] else 0 for rank, each in enumerate(found)]
    best = sorted(grades.values(), reverse=True)[:K]
    return _dcg(gains) / _dcg(best) if any(best) else 0.0


def _dcg(gains):
    return sum(max(gain, 0) / math.log2(rank + 2) for rank, gain in enumerate(gains))


def judged_set(folder, half):
    dataset = read_dataset(folder.resolve())
    collection = Collection(registry.new_index("evaluations", (dataset.corpus.resolve(),)))
    return Labelled(
        folder.name, collection, [(text, dataset.grades[key]) for key, text in dataset.queries.items()], half
    )


def short_set(folder, half, embed=True):
    lines = [json.loads(line) for line in (Path(__file__).parent / f"short_queries/{folder.name}.jsonl").open()]
    has_scenes = "lines" in lines[0]["relevant"][0]
    queries = [
        (
            line["query"],
            {
                (each["path"], *each["lines"]) if has_scenes else each["path"]: each["grade"]
                for each in line["relevant"]
            },
        )
        for line in lines
    ]
    return (Scenes if has_scenes else Labelled)(folder.name, Collection.open(folder), queries, half, embed)


def unfinished(text):
    """The last word is cut to three fifths."""
    start = text.rfind(" ") + 1
    return text[: start + max(3, math.ceil(0.6 * (len(text) - start)))]


def mistyped(text):
    """One letter of the longest word, not the first, is dropped, doubled, swapped or changed."""
    rng, word = random.Random(text), max(analyze(text), key=lambda token: token.end - token.start)
    if word.end - word.start < 5:
        return text
    at = rng.randrange(word.start + 1, word.end - 1)
    one, two = text[at], text[at + 1]
    return text[:at] + rng.choice([two, one * 2 + two, two + one, rng.choice(word.form) + two]) + text[at + 2 :]


def row(label, sets, settings, modes=MODES, **options):
    return cells(label, [[each.ndcg(mode, settings, **options) for mode in modes] for each in sets])


def cells(label, values):
    return [
        label,
        *(" / ".join(f"{value:.3f}".lstrip("0") for value in each) for each in (*values, np.mean(values, axis=0))),
    ]


def table(title, sets, rows):
    print_table(title, ["", *(each.name for each in sets), "mean"], rows)


def partly_embedded_rows(sets):
    """The passages that embedding takes first keep their vectors: one of each document, before the second of any."""
    for share in (0.1, 0.5):
        for each in sets:
            reader = each.collection._reader
            whole = Reader.dense(reader, reader.view())
            part, layout = DenseIndex(whole.snapshot, whole.vectors), whole.snapshot.layout
            place_in_document = np.arange(len(layout.document_of)) - layout.first_passage[layout.document_of]
            waiting = np.argsort(place_in_document + np.random.default_rng(0).random(len(place_in_document)))
            part.join.row_of[waiting[round(share * len(waiting)) :]] = NONE
            part.embedded_passages = whole.embedded_passages[part.join.row_of[whole.embedded_passages] != NONE]
            reader.dense = lambda _, part=part: part
            seen = Search(reader, each.queries[0][0], "hybrid", DEFAULT, plain=True)
            seen.rank(K)
            assert math.isclose(seen._scales.embedded, share, abs_tol=0.01), "fusion does not see the share"
        yield row(f"{share:.0%} of the vectors", sets, DEFAULT)
    for each in sets:
        del each.collection._reader.dense


def reference_row(sets):
    """By meaning alone: the export that ships / sentence-transformers in float32, on the same passages."""
    import torch
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(sets[0].collection._reader.model.manifest.source, model_kwargs={"dtype": torch.float32})
    values = []
    for each in sets:
        snapshot = each.collection._reader.view().snapshot
        stored = map(snapshot.passage, range(len(snapshot.is_live)))
        vectors = model.encode(
            [embedded_text(one.title, one.passage) for one in stored], batch_size=8, normalize_embeddings=True
        )
        cosines = model.encode([text for text, _ in each.queries], normalize_embeddings=True) @ vectors.T
        best = np.argsort(-np.maximum.reduceat(cosines, snapshot.layout.first_passage[:-1], axis=1))[:, :K]
        found = (each.collection.document_ids(snapshot.layout.first_passage[documents]) for documents in best)
        reference = np.mean([_ndcg(ids, grades) for ids, (_, grades) in zip(found, each.queries, strict=True)])
        values.append((each.ndcg("dense", DEFAULT), reference))
    return cells("export / reference", values)


def typo_rows(sets):
    for label, settings in (("corrected", DEFAULT), ("not corrected", replace(DEFAULT, typos=False))):
        yield row(f"one typo, {label}", sets, settings, rewrite=mistyped)


def absent_word_row(sets):
    """Correct words that a collection lacks: those that the other sets write in lower case, in two passages or more."""
    counts = []
    for each in sets:
        snapshot = each.collection._reader.view().snapshot
        texts = (snapshot.passage(number).passage.text for number in np.flatnonzero(snapshot.has_text).tolist())
        counts.append(Counter(word for text in texts for word in set(re.findall(r"\b(?:[a-z]{4,}|[а-я]{4,})\b", text))))
    cells = []
    for each, own in zip(sets, counts, strict=True):
        words = sorted({word for other in counts for word, count in other.items() if count > 1} - own.keys())
        results = [each.collection.search(word, "lexical", 1) for word in random.Random(0).sample(words, 1000)]
        absent = [result for result in results if result.corrections or not result.hits]
        cells.append(np.mean([bool(result.corrections) for result in absent]))
    return ["absent correct words that are changed", *(f"{share:.1%}" for share in (*cells, np.mean(cells)))]


def prefix_rows(sets):
    yield row("whole last word, as a prefix too", sets, DEFAULT, typing=True)
    yield row("unfinished, as a prefix", sets, DEFAULT, rewrite=unfinished, typing=True)
    yield row("unfinished, as a word", sets, DEFAULT, rewrite=unfinished)


def passage_rows(folders, half):
    """By words alone. Each cut is halved, or every other one left out."""

    def halved(text):
        cuts = find_cuts(text)
        middles = (
            text.find(" ", (a + b) // 2, b) + 1
            for a, b in zip(cuts, [*cuts[1:], len(text)], strict=True)
            if b - a > 400
        )
        return sorted({*cuts, *middles})

    for label, cut in (
        ("half as long", halved),
        ("default", find_cuts),
        ("twice as long", lambda text: find_cuts(text)[::2]),
    ):
        cutter.find_cuts = cut
        with scratch_home():
            yield row(label, [short_set(folder, half, embed=False) for folder in folders], DEFAULT, ["lexical"])
    cutter.find_cuts = find_cuts


def rerank_rows(sets, count=100):
    for rerank in (False, True):
        means = [
            np.mean(
                [
                    _ndcg([hit.id for hit in each.collection.search(text, rerank=rerank).hits], grades)
                    for text, grades in each.queries[:count]
                ]
            )
            for each in sets
        ]
        yield ["reranked" if rerank else "fused", *(f"{value:.3f}".lstrip("0") for value in (*means, np.mean(means)))]


def main():
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("--judged", nargs="*", type=Path, default=[])
    options.add_argument("--short", nargs="*", type=Path, default=[])
    for flag in ("--tuning", "--all", "--passages", "--rerank", "--reference"):
        options.add_argument(flag, action="store_true")
    arguments = options.parse_args()
    half = None if arguments.all else 0 if arguments.tuning else 1
    judged, short = (
        [judged_set(each, half) for each in arguments.judged],
        [short_set(each, half) for each in arguments.short],
    )
    for title, sets in (("Judged sets", judged), ("Short queries", short)):
        if sets and not (arguments.reference or arguments.rerank):
            rows = [*(row(label, sets, settings) for label, settings in VARIANTS.items()), *partly_embedded_rows(sets)]
            table(
                title,
                sets,
                [*rows, *typo_rows(sets), *(prefix_rows(sets) if sets is short else [absent_word_row(sets)])],
            )
    if arguments.passages:
        table("Passage length", short, list(passage_rows(arguments.short, half)))
    if arguments.reference:
        table("The exported model", judged, [reference_row(judged)])
    if arguments.rerank:
        table("Second stage, on the first 100 queries", judged, list(rerank_rows(judged)))


if __name__ == "__main__":
    main()
