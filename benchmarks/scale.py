"""Time and peak memory of building, refreshing and merging, on a tenth of a folder's files and on all of them.

    python -m benchmarks.scale FOLDER

It works on a copy. Each step runs in a process of its own; its time leaves out Python's start and the imports.
"""

import argparse
import multiprocessing
import os
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.common import heading_queries, print_machine, print_table, scratch_home, seconds_each
from hybrid import Collection
from hybrid.documents.walk import walk
from hybrid.indexing.merge import merge_segments
from hybrid.indexing.refresh import refresh
from hybrid.progress import Job
from hybrid.store.catalog import Catalog
from hybrid.store.registry import index_for


def run_step(folder, step):
    Collection.open(folder)
    index, start = index_for(folder).saved(), time.perf_counter()
    if step == "search":
        collection, queries = Collection.open(folder), (folder.parent / "queries").read_text().splitlines()
        collection.rank(queries[0], "lexical")
        times = [seconds_each(collection.rank, queries, "lexical", 10) for _ in range(3)]
        return f"{np.median(times, axis=0).mean() * 1e6:,.0f} µs, {collection.status().segments} segments"
    if step == "merge":
        merge_segments(index, Catalog(index.path), Job(), purge=True)
    elif step == "query":
        Collection.open(folder).search("memory barrier", "lexical")
    else:
        refresh(index, Catalog(index.path), Job())
    seconds = time.perf_counter() - start
    # Unlike getrusage, this does not inherit the peak of the parent process.
    peak_kilobytes = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    return f"{seconds:.2f} s, {peak_kilobytes / 1024:.0f} MB"


def measure(folder, step="refresh"):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(run_step, folder, step).result()


def column(source, files):
    with scratch_home() as scratch:
        folder = scratch / "copy"
        copies = [folder / file.relative_to(source) for file in files]
        for file, copy in zip(files, copies, strict=True):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        os.sync()
        time.sleep(2)  # files younger than this are read twice
        cells = {"build": measure(folder).partition(",")[0]}  # benchmarks.peers has its workers' memory
        status = Collection.open(folder).status()
        cells["files, passages"] = f"{status.files:,}, {status.passages:,}"
        cells["text, index"] = (
            f"{sum(copy.stat().st_size for copy in copies) / 1e6:,.0f} MB, {status.size_bytes / 1e6:,.0f} MB"
        )
        cells["bytes a posting"] = f"{status.bytes_per_posting:.2f}"
        cells["open and first query"] = measure(folder, "query")
        (scratch / "queries").write_text("\n".join(heading_queries(folder, 200)))
        cells["a query"] = measure(folder, "search")
        cells["refresh, no change"] = measure(folder)
        with copies[len(copies) // 2].open("a") as file:
            file.write("\none more line\n")
        cells["refresh, one edit"] = measure(folder)
        for copy in copies[::4]:
            copy.unlink()
        measure(folder)
        for copy in copies[1:81:4]:
            copy.write_bytes(copy.read_bytes() + b"\n")
            refresh(index := index_for(folder).saved(), Catalog(index.path), Job(), [copy])
        cells["a query, with every fourth file deleted and 20 edits not merged"] = measure(folder, "search")
        cells["merge, after that"] = measure(folder, "merge")
        return cells


def main():
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("folder", type=Path)
    source = options.parse_args().folder.resolve()
    files = sorted(Path(os.fsdecode(entry.path)) for entry in walk(source, source) if not entry.problem)
    print_machine()
    small, large = column(source, files[::10]), column(source, files)
    print_table(f"The words of {source.name}", ["", "1×", "10×"], [(name, small[name], large[name]) for name in small])


if __name__ == "__main__":
    main()
