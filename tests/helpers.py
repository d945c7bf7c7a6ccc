import json
import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from hybrid import Collection
from hybrid.settings import DEFAULTS

APART = replace(DEFAULTS, collapse=False)  # for tests that give several files the same text
FOUR_RECORDS = {
    "d1": "car insurance pricing for young drivers",
    "d2": "automobile insurance pricing for young drivers",
    "d3": "car rental at airport with pickup",
    "d4": "vector search with embeddings and nearest neighbors",
}


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def records(texts):
    return "".join(json.dumps({"_id": key, "text": text}) + "\n" for key, text in texts.items())


def indexed(folder, files=None, embed=False, **options):
    collection = Collection.open(write(folder, files or {}), **options)
    collection.update(embed=embed)
    return collection


def ids(collection, query, mode="lexical", k=100, settings=DEFAULTS, **options):
    """Of every file, though many tests give theirs the same text."""
    return [
        hit.id for hit in collection.search(query, mode, k, settings=replace(settings, collapse=False), **options).hits
    ]


def index_path(collection):
    return Path(collection.status().index)


def stored_vectors(collection):
    return sum(path.stat().st_size // 16 for path in index_path(collection).glob("vectors/*/*.rows"))


def command(*arguments):
    return [sys.executable, "-m", "hybrid", *map(str, arguments)]


def run_hybrid(*arguments, **environment):
    return subprocess.run(
        command(*arguments), capture_output=True, text=True, env=os.environ | environment, timeout=300
    )


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


def outside_data(name):
    path = Path(os.environ.get("HYBRID_TEST_DATA", "/nonexistent"), name)
    if not path.exists():
        pytest.skip(f"set HYBRID_TEST_DATA to a folder that holds {name}")
    return path
