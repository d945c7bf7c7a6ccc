"""hybrid beside tantivy, bm25s, PISA, LanceDB and sentence-transformers, in one run.

    python -m benchmarks.peers FOLDER... --queries FILE... --game FILE --vectors FOLDER --indexing FOLDER...

For lexical queries every engine gets the same words, one passage a record, and plain BM25; their answers are compared
before they are timed. Queries are the folder's own headings and the lines of the files, half and half, without stop
words. PISA runs the fastest of three algorithms in each cell, and "fastest" also counts its mean over one batch.
"""

import argparse
import gc
from pathlib import Path

from benchmarks.common import print_machine, print_table, scratch_home
from benchmarks.peers import indexing, queries


def main():
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("folders", nargs="*", type=Path)
    options.add_argument("--queries", nargs="*", type=Path, default=[])
    options.add_argument("--game", type=Path, help="the search benchmark game's queries, as JSON lines")
    options.add_argument("--vectors", type=Path, help="a folder for all that needs the model")
    options.add_argument("--indexing", nargs="*", type=Path, default=[])
    options.add_argument("--tuning", action="store_true", help="use the other half of the queries")
    options.add_argument("--keep", type=Path, help="a folder in which the engines' indexes stay for the next run")
    arguments = options.parse_args()
    half, game = 0 if arguments.tuning else 1, arguments.game.read_text().splitlines() if arguments.game else []
    lines = [line for path in arguments.queries for line in path.read_text().splitlines()]
    print_machine()
    built = [row for folder in arguments.indexing for row in indexing.indexing_rows(folder.resolve())]
    ranking, kinds, with_model = [], [], []
    for folder in arguments.folders:
        with scratch_home(arguments.keep and arguments.keep / folder.name) as scratch:
            contest = queries.Contest(folder, scratch, half)
            gc.freeze()
            ranking += contest.ranking_rows(lines)
            kinds += contest.kind_rows(game)
    if arguments.vectors:
        from benchmarks.peers.vectors import vector_rows  # torch takes seconds to import

        with_model += vector_rows(arguments.vectors, half)
    for title, header, rows in (
        ("Any word, µs a query: mean / p50 / p99", queries.RANKING, ranking),
        ("Other kinds, top 10, µs a query: mean / p50 / p99", queries.KINDS, kinds),
        ("With the model", ["what", "hybrid", "peer", "speed"], with_model),
        ("Indexing words", indexing.HEADER, built),
    ):
        if rows:
            print_table(title, header, rows)


if __name__ == "__main__":
    main()
