"""How fast each format is read.

    python -m benchmarks.extraction FOLDER

Each file is parsed in this process, on one core, once its library is loaded; the best of three runs counts.
"""

import argparse
import contextlib
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.common import print_machine, print_table, seconds_each
from hybrid.documents.formats.any_format import read_any
from hybrid.documents.model import UnreadableFileError


def main():
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("folder", type=Path)
    totals = defaultdict(lambda: np.zeros(4))
    for path in filter(Path.is_file, options.parse_args().folder.rglob("*")):
        with contextlib.suppress(UnreadableFileError):
            data = path.read_bytes()
            characters = sum(len(extract.text) for extract in read_any(data, path.name))
            seconds = seconds_each(lambda data, name=path.name: read_any(data, name), [data] * 3).min()
            totals[path.suffix.lower()] += 1, len(data), characters, seconds
    print_machine()
    rows = [
        (
            suffix,
            f"{files:.0f}",
            f"{seconds / files * 1e3:.1f}",
            f"{size / seconds / 1e6:.1f}",
            f"{text / seconds / 1e6:.2f}",
        )
        for suffix, (files, size, text, seconds) in sorted(totals.items())
    ]
    print_table("Extraction, one core", ["format", "files", "ms a file", "MB/s", "million characters/s"], rows)


if __name__ == "__main__":
    main()
