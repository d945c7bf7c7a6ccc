"""How long a person waits, through the API, the command line and the UI.

    python -m benchmarks.interfaces FOLDER [--words-only]

It uses the folder's ordinary index, which is completed first. The UI runs on a pseudo-terminal, and is timed from
a key's byte going in to the frame that shows that query's term strips coming out.
"""

import argparse
import contextlib
import fcntl
import os
import pty
import re
import select
import shutil
import signal
import struct
import subprocess
import termios
import time
from pathlib import Path

import numpy as np

from benchmarks.common import HYBRID, heading_queries, print_machine, print_table, scratch_home, seconds_each
from hybrid import Collection
from hybrid.text.stop_words import STOP_WORDS

_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Terminal:
    def __init__(self, *arguments):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 160, 0, 0))
        environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "160", "LINES": "40"}
        self.process = subprocess.Popen([*HYBRID, *arguments], stdin=slave, stdout=slave, stderr=slave, env=environment)

    def wait_for(self, pattern, seconds=120):
        start, output = time.perf_counter(), b""
        while time.perf_counter() - start < seconds:
            if select.select([self.master], [], [], 0.01)[0]:
                output += os.read(self.master, 1 << 20)
                if pattern and re.search(pattern, _ESCAPE.sub("", output.decode(errors="ignore"))):
                    return time.perf_counter() - start
        assert not pattern, f"{pattern} never appeared"
        return seconds

    def type(self, queries):
        """At about six keys a second."""
        for query in queries:
            for word in query.split():
                for length, key in enumerate(word + " ", 1):
                    os.write(self.master, key.encode())
                    if key != " " and word[:length] not in STOP_WORDS and length > 2:
                        yield self.wait_for(rf"\b{word[:length]}…? +(matches nothing|[·▁-█]{{9}})")
                    self.wait_for(None, 0.13)
            os.write(self.master, b"\x15")
            self.wait_for(None, 0.3)

    def close(self):
        os.write(self.master, b"\x03")
        while self.process.poll() is None:
            self.wait_for(None, 0.05)


def hear_ctrl_c():
    """A shell starts its background jobs with the signal ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def row(name, times):
    return name, *(f"{value * 1000:,.1f}" for value in np.percentile(list(times), [50, 95]))


def typing_rows(folder, label, ready, queries, options):
    with contextlib.closing(Terminal(str(folder), *options)) as terminal:
        first_frame = terminal.wait_for("type to search")
        terminal.wait_for(ready)
        terminal.wait_for(None, 0 if label == "indexing" else 4)
        if label == "idle":
            yield row("UI, first frame", [first_frame])
        yield row(f"UI, key to results, {label}", terminal.type(queries))


def why_rows(collection, folder, queries):
    """For a file that has one of the words, far down the list; the CLI also tries fixes."""
    cases = [
        (query, hits[-1].file) for query in queries[:40] if (hits := collection.search(query, "lexical", 300).hits)
    ]
    yield row("API, why", seconds_each(lambda case: collection.why(*case, fixes=False), cases))
    yield row("API, why with fixes", seconds_each(lambda case: collection.why(*case), cases))
    commands = ([*HYBRID, "why", *case, "--in", folder, "--no-refresh"] for case in cases[:6])
    yield row(
        "CLI, why --no-refresh",
        seconds_each(lambda each: subprocess.run(each, capture_output=True, check=True), commands),
    )


def following_rows(folder, scratch):
    copy = shutil.copytree(folder, scratch / "copy")
    process = subprocess.Popen([*HYBRID, "index", copy], stderr=subprocess.DEVNULL, preexec_fn=hear_ctrl_c)
    time.sleep(3)
    process.send_signal(signal.SIGINT)
    yield row("CLI, Ctrl-C to exit", seconds_each(subprocess.Popen.wait, [process]))
    with Collection.open(copy) as collection:
        collection.update(embed=False)
        collection.follow(lambda _: None, embed=False)
        time.sleep(6)
        times = []
        for number in range(10):
            (copy / "saved.txt").write_text(f"quux{number}")
            start = time.perf_counter()
            while not collection.search(f"quux{number}", "lexical").hits:
                time.sleep(0.02)
            times.append(time.perf_counter() - start)
            time.sleep(1)
        yield row("API, saved to searchable", times)


def main():
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("folder", type=Path)
    options.add_argument("--words-only", action="store_true")
    arguments = options.parse_args()
    folder, embed = arguments.folder, not arguments.words_only
    modes, ui_options = (["lexical", "hybrid"], ["--no-log"]) if embed else (["lexical"], ["--no-log", "--no-embed"])
    queries = heading_queries(folder, 200)
    typed = [query for query in queries if len({word[:3] for word in query.split()}) == len(query.split())][:12]

    rows = []
    with Collection.open(folder) as collection:
        collection.update(embed)
        for mode in modes:
            collection.search("warm up", mode)
            rows.append(
                row(
                    f"API, search, {mode}",
                    seconds_each(lambda query, mode=mode: collection.search(query, mode), queries),
                )
            )
        rows += why_rows(collection, folder, queries)
    for mode in modes:
        commands = ([*HYBRID, "search", query, "--in", folder, "--mode", mode, "--no-log"] for query in queries[:10])
        rows.append(
            row(f"CLI, search, {mode}", seconds_each(lambda each: subprocess.run(each, capture_output=True), commands))
        )
    rows += typing_rows(folder, "idle", "passages", typed, ui_options)
    with scratch_home():
        rows += typing_rows(
            folder,
            *(("embedding", r"vectors \d+% \(") if embed else ("indexing", r" · [1-9][\d,]* files")),
            typed,
            ui_options,
        )
    with scratch_home() as scratch:
        rows += following_rows(folder, scratch)
    print_machine()
    print_table(f"Waiting on {folder.name}, ms", ["", "p50", "p95"], rows)


if __name__ == "__main__":
    main()
