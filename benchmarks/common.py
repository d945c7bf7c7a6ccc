"""What the benchmarks share: scratch indexes, passages, queries, timing and tables."""

import contextlib
import os
import platform
import random
import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from hybrid import Collection
from hybrid.query.parser import parse
from hybrid.search.reader import Reader
from hybrid.store.registry import index_for

HYBRID = [sys.executable, "-m", "hybrid"]


@contextlib.contextmanager
def scratch_home(kept=None):
    """Indexes go to a folder of their own for a while, and the user's stay untouched."""
    before = os.environ.get("HYBRID_HOME", "")
    with contextlib.nullcontext(kept) if kept else tempfile.TemporaryDirectory() as folder:
        Path(folder).mkdir(parents=True, exist_ok=True)
        os.environ["HYBRID_HOME"] = str(Path(folder, "home"))
        try:
            yield Path(folder)
        finally:
            os.environ["HYBRID_HOME"] = before


def passages_of(folder):
    """The stored passages of a folder, which is indexed if need be."""
    Collection.open(folder).update(embed=False)
    snapshot = Reader(index_for(folder)).view().snapshot
    return (snapshot.passage(passage) for passage in np.flatnonzero(snapshot.has_text).tolist())


def pick_queries(lines, fewest_terms, most_terms, count, half):
    """Plain queries of some length. Half 0 is for tuning and half 1 for reporting."""
    queries = sorted({" ".join(line.replace("+", " ").replace("=", " ").split()) for line in lines if len(line) < 500})
    random.Random(0).shuffle(queries)
    return [query for query in queries[half::2] if fewest_terms <= len(parse(query).terms) <= most_terms][:count]


def heading_queries(folder, count, half=1):
    """The folder's own headings of two or three words."""
    headings = {each.passage.headings.rpartition(" › ")[2].lower() for each in passages_of(folder)}
    return pick_queries([each for each in headings if re.fullmatch("[a-zа-я ]+", each)], 2, 3, count, half)


def seconds_each(call, inputs, *arguments):
    times = []
    for each in inputs:
        start = time.perf_counter()
        call(each, *arguments)
        times.append(time.perf_counter() - start)
    return np.array(times)


def spread(times, unit, digits=0):
    """Mean / p50 / p99."""
    return " / ".join(f"{value / unit:,.{digits}f}" for value in (np.mean(times), *np.percentile(times, [50, 99])))


def print_table(title, header, rows):
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def print_machine():
    memory = psutil.virtual_memory().total / 2**30
    print(platform.system(), platform.machine(), f"{os.cpu_count()} cores {memory:.0f} GiB", platform.python_version())
