"""Lexical queries, from their text to the best k, on one thread."""

import itertools
import json
import random
import re
from collections import defaultdict

import numpy as np

from benchmarks.common import passages_of, pick_queries, seconds_each, spread
from benchmarks.peers.engines import PLAIN, Bm25s, Hybrid, Pisa, Tantivy, cached_stem, plain_words
from hybrid.query import parser, words
from hybrid.search import shortcut
from hybrid.text import analyzer
from hybrid.text.stop_words import STOP_WORDS

QUERIES, ROUNDS = 600, 3
LENGTHS = {"2-4": (2, 4), "6+": (6, 100)}
RANKING = ["folder", "terms", "k", "hybrid", "tantivy", "bm25s", "PISA", "vs tantivy", "vs fastest", "hybrid, default"]
KINDS = ["folder", "kind", "with hits", "same count", "hybrid", "tantivy", "vs tantivy", "hybrid, default"]


class Contest:
    def __init__(self, folder, scratch, half):
        self.name, self.scratch, self.half, self.texts, self.headings = folder.name, scratch, half, [], set()
        for each in passages_of(folder):
            self.texts.append(plain_words(each.passage.text))
            self.headings.add(each.passage.headings.rpartition(" › ")[2])
        self.ours, self.tantivy = Hybrid(scratch, self.texts), Tantivy(scratch, self.texts)

    def ranking_rows(self, lines):
        bm25s, pisa = Bm25s(self.scratch, self.texts), Pisa(self.scratch, self.texts)
        pools = [set(map(without_stop_words, pool)) for pool in (self.headings, lines)]
        for (label, length), k in itertools.product(LENGTHS.items(), (10, 100)):
            # As many real queries as headings; and only those that find something, since a miss costs nobody anything.
            picked = (pick_queries(pool, *length, 20 * QUERIES, self.half) for pool in pools)
            matching = ((query for query in pool if len(self.ours.run(query, 10).scores) == 10) for pool in picked)
            queries = [query for pool in matching for query in itertools.islice(pool, QUERIES // 2)]
            pisa.choose_algorithm(queries, k)
            check_agreement(self.ours, bm25s, [self.tantivy, pisa], queries, k)
            runs = [engine.run for engine in (self.ours, self.tantivy, bm25s, pisa)]
            ours, *peers, default = time_queries([(run, queries) for run in (*runs, self.ours.run_default)], k)
            fastest = min(*map(np.mean, peers), pisa.batch_mean(queries, k))
            ratios = (f"{peer / ours.mean():.1f}×" for peer in (peers[0].mean(), fastest))
            yield self.name, label, k, *(spread(each, 1e-6) for each in (ours, *peers)), *ratios, spread(default, 1e-6)

    def kind_rows(self, game):
        for kind, theirs in (self._own_kinds() | kinds_in(game)).items():
            own = [query if "phrase" in kind else with_function_words(query) for query in theirs]
            counts = [self.ours.collection.search(query, "lexical", 1, settings=PLAIN).matches.count for query in own]
            agreement = np.mean(
                counts == np.minimum([self.tantivy.run(query, 1, True).count for query in theirs], 10_000)
            )
            assert agreement >= (1 if "phrase" in kind else 0.9), agreement  # tantivy has an older stemmer
            runs = [(self.ours.run, own), (self.tantivy.run, theirs), (self.ours.run_default, own)]
            ours, peer, default = time_queries(runs, 10)
            cells = spread(ours, 1e-6), spread(peer, 1e-6), f"{peer.mean() / ours.mean():.1f}×", spread(default, 1e-6)
            if 100 * np.count_nonzero(counts) >= len(own):
                yield self.name, kind, f"{np.count_nonzero(counts)} of {len(own)}", f"{agreement:.1%}", *cells

    def _own_kinds(self):
        """The folder's headings of two to four words, each of which has a hit."""
        headings = sorted({text for text in map(plain_words, self.headings) if 2 <= len(text.split()) <= 4})
        random.Random(0).shuffle(headings)
        headings = headings[self.half :: 2][: QUERIES // 2]
        return {
            "headings, all words": [
                " ".join(f"+{word}" for word in without_stop_words(text).split()) for text in headings
            ],
            "headings, phrase": [f'"{text}"' for text in headings],
        }


def without_stop_words(text):
    return " ".join(term.form for term in parser.parse(plain_words(text)).terms)


def with_function_words(query):
    """They count in tantivy, and in hybrid when they are in capitals or asked for exactly."""

    def kept(word):
        return word[0] if word[0] not in STOP_WORDS else f"={word[0]}" if len(word[0]) < 2 else word[0].upper()

    return re.sub(r"\b(AND|OR|NOT)\b", lambda word: f"={word[0].lower()}", re.sub(r"\w+", kept, query))


def kinds_in(game):
    kinds = defaultdict(list)
    for line in map(json.loads, game):
        kind = line["tags"][0]
        kinds[f"game, {kind if kind in ('union', 'intersection', 'phrase') else 'mixed'}"].append(line["query"])
    return kinds


def check_agreement(ours, exact, others, queries, k):
    """By the sums of the best scores. tantivy rounds lengths and has an older stemmer; PISA has another idf."""
    expected = np.array([ours.total(query, k) for query in queries])
    close, *rough = (np.abs([peer.total(query, k) for query in queries] / expected - 1) for peer in (exact, *others))
    print(f"scores differ by {close.max():.4%} at most, and on average by", *(f"{each.mean():.1%}" for each in rough))
    assert close.max() < 1e-4 and all(each.mean() < 0.05 for each in rough)


def time_queries(runs, k):
    """Each query's median over the rounds, in which the engines take turns. Every turn starts with no word analysed."""
    rounds = [[] for _ in runs]
    for _ in range(ROUNDS):
        for times, (run, queries) in zip(rounds, runs, strict=True):
            for cache in (words.read_piece, analyzer._form_and_stem, shortcut.encoded_stem, cached_stem):
                cache.cache_clear()
            times.append(seconds_each(run, queries, k))
    return [np.median(times, axis=0) for times in rounds]
