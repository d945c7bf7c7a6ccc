"""What each feature costs, by words alone and with the default settings, on folders of different sizes.

    python -m benchmarks.features FOLDER...

It uses each folder's ordinary index. Queries are pairs of words from the folder's own text, and give ten hits.
"""

import argparse
import random
import re
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from benchmarks.common import passages_of, print_machine, print_table, scratch_home, seconds_each, spread
from hybrid import Collection, Settings


def feature_times(folder, scratch):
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
    cases = [(query, collection.search(query, "lexical", 300).hits[-1]) for query in map(" ".join, pairs[:40])]
    yield (
        "`why`, with its fixes",
        spread(seconds_each(lambda case: collection.why(case[0], case[1].file), cases)[3:], 1e-3, 1),
    )
    yield "`similar`", spread(seconds_each(lambda case: collection.similar(case[1], "lexical"), cases)[3:], 1e-3, 1)
    with scratch_home():  # for the judgments
        for query, hit in cases:
            collection.judge(query, hit)
        yield (
            f"`eval` of {len(cases)} queries",
            spread(seconds_each(lambda _: collection.measure(), range(4))[1:], 1e-3, 1),
        )
    yield "`status`", spread(seconds_each(lambda _: collection.status(), range(3)), 1e-3, 1)


def main():
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("folders", nargs="+", type=Path)
    folders, cells = options.parse_args().folders, defaultdict(list)
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        for kind, cell in (row for folder in folders for row in feature_times(folder, Path(scratch))):
            cells[kind].append(cell)
    print_table(
        "ms: mean / p50 / p99", ["", *(each.name for each in folders)], [(kind, *each) for kind, each in cells.items()]
    )


if __name__ == "__main__":
    main()
