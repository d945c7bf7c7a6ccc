"""Building an index of a folder's words, as whole processes on all cores, with the files in the system's cache."""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

from benchmarks.common import HYBRID, scratch_home
from hybrid.documents.walk import walk

HEADER = ["folder", "hybrid", "tantivy", "speed", "hybrid's size", "tantivy's size"]


def indexing_rows(folder):
    files = [entry.path for entry in walk(folder, folder) if not entry.problem]
    with scratch_home() as scratch:
        (scratch / "files").write_bytes(b"\0".join(files))
        (scratch / "tantivy").mkdir()
        commands = {
            "home": [*HYBRID, "index", "--no-embed", folder],
            "tantivy": [
                sys.executable,
                Path(__file__).with_name("tantivy_build.py"),
                scratch / "files",
                scratch / "tantivy",
            ],
        }
        runs = [_measure(command, files) for command in commands.values()]
        sizes = (sum(path.stat().st_size for path in (scratch / name).rglob("*")) for name in commands)
        cells = (f"{seconds:.1f} s, {peak / 1e6:,.0f} MB" for seconds, peak in runs)
        yield folder.name, *cells, f"{runs[1][0] / runs[0][0]:.2f}×", *(f"{size / 1e6:,.0f} MB" for size in sizes)


def _measure(command, files):
    """Seconds, and the peak memory of all its processes, in which the pages that they share count once."""
    for file in files:
        Path(os.fsdecode(file)).read_bytes()
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            used = [each.memory_info() for each in (process, *process.children(recursive=True))]
            peak = max(peak, sum(each.rss - each.shared for each in used) + max(each.shared for each in used))
        time.sleep(0.1)
    assert process.returncode == 0
    return time.perf_counter() - start, peak
