"""Indexing by several processes. A worker's least share is lowered, so that a small folder gets a crew."""

import random
import shutil
import threading

import psutil
import pytest

from hybrid import Collection, HybridError
from hybrid.indexing import crew
from hybrid.indexing.refresh import refresh
from hybrid.progress import Job
from hybrid.store.catalog import Catalog
from hybrid.store.registry import index_for
from tests.helpers import FOUR_RECORDS, indexed, records, wait_until, write

WORDS = ["car", "cars", "Driver", "ёж", "ежи", *(f"w{number}" for number in range(300))]


@pytest.fixture(autouse=True)
def small_shares(monkeypatch):
    monkeypatch.setattr(crew, "LEAST_BYTES_PER_WORKER", 10_000)
    monkeypatch.setattr(crew, "_PARCEL_FILES", 5)
    monkeypatch.setattr(crew, "MEMORY_PER_WORKER", 1)
    monkeypatch.setattr(crew.os, "cpu_count", lambda: 2)


def notes(seed, count=400):
    rng = random.Random(seed)
    return {f"d{number % 7}/{number}.md": " ".join(rng.choices(WORDS, k=400)) for number in range(count)}


def workers():
    return [each for each in psutil.Process().children() if "hybrid.indexing.crew_worker" in each.cmdline()]


def answers(collection):
    found = (collection.search(query, "lexical", 30).hits for query in ("car w7", '"cars Driver"', "ежи page"))
    return [[(hit.id, hit.score, hit.text) for hit in hits] for hits in found], collection.skipped()


def test_a_crew_builds_and_updates_what_one_process_would(folder, tmp_path, monkeypatch):
    odd = {"r.jsonl": records(FOUR_RECORDS), "p.html": "<h1>A page</h1>", "film.mp4": b"\0", "data": b"\0\1\2" * 99}
    shared = indexed(folder, notes(0) | odd)
    assert shared.status().segments == 2
    (folder / "d6/398.md").unlink()
    write(folder, notes(1, 200))
    shared.update(embed=False)
    assert (shared.check(), workers()) == ([], [])
    assert len(list(index_for(folder).path.glob("*.segment"))) == shared.status().segments

    monkeypatch.setattr(crew, "MAX_WORKERS", 1)
    assert answers(shared) == answers(indexed(shutil.copytree(folder, tmp_path / "copy")))


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_run_that_ends_early_leaves_no_worker_and_is_carried_on(folder, is_killed):
    index, job = index_for(write(folder, notes(0))).saved(), Job()
    stop = threading.Thread(target=lambda: (wait_until(workers)[0].kill if is_killed else job.cancelled.set)())
    stop.start()
    if is_killed:
        with pytest.raises(HybridError, match="a helper process stopped"):
            refresh(index, Catalog(index.path), job)
    else:
        assert refresh(index, Catalog(index.path), job) > 0
    stop.join()
    assert (workers(), list(index.path.glob("*.segment"))) == ([], [])
    collection = Collection.open(folder)
    collection.update(embed=False)
    assert (collection.counts().files, collection.check()) == (400, [])
