import dataclasses
import errno
import itertools
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from hybrid import HybridError
from hybrid.search.reader import Reader
from hybrid.store import catalog, disk
from hybrid.store.registry import index_for
from tests.helpers import command, ids, indexed, wait_until
from tests.indexing.edits import FILES, committed_versions, dense_side, save, write_everything

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses fork, /proc and resource limits")

OLD = dict.fromkeys(range(FILES), 0)
NEW = {0: 1, 1: 1, 2: 1, 3: 0, 4: 0}


class Faults:
    """Stands between the index and the system, and calls `on_step` before every write, sync, rename and commit."""

    def __init__(self, patch, on_step):
        self.unsynced_sizes, self.unsynced_names, self.on_step = {}, set(), on_step
        faults, real_connect = self, sqlite3.connect

        class Connection(sqlite3.Connection):
            def execute(self, statement, *arguments):
                if self.total_changes:
                    on_step(faults)
                return super().execute(statement, *arguments)

        patch.setattr(disk, "os", self)
        patch.setattr(catalog.sqlite3, "connect", lambda *a, **k: real_connect(*a, **k, factory=Connection))

    def __getattr__(self, name):
        return getattr(os, name)

    def open(self, path, flags, *mode):
        if flags & os.O_CREAT and not os.path.exists(path):
            self.unsynced_names.add(Path(path))
        return os.open(path, flags, *mode)

    def write(self, descriptor, data):
        self.on_step(self)
        self.unsynced_sizes.setdefault(Path(os.readlink(f"/proc/self/fd/{descriptor}")), os.fstat(descriptor).st_size)
        return os.write(descriptor, data[: max(len(data) // 2, 50)])  # a short write, so the next fault tears it

    def fsync(self, descriptor):
        self.on_step(self)
        path = Path(os.readlink(f"/proc/self/fd/{descriptor}"))
        self.unsynced_sizes.pop(path, None)
        self.unsynced_names = {name for name in self.unsynced_names if name.parent != path}

    def replace(self, draft, path):
        self.on_step(self)
        assert draft not in self.unsynced_sizes
        self.unsynced_names.add(path)
        os.replace(draft, path)


@pytest.fixture
def edited(folder):
    """An index whose folder has changed enough for a refresh, a merge, an append, a compaction and a new graph."""
    save(folder, 0, range(FILES))
    index = index_for(folder)
    write_everything(index)
    save(folder, 1, range(3))
    (folder / "5.md").unlink()
    return index


def assert_carries_on(index, versions):
    write_everything(index)
    assert committed_versions(index) == versions
    reader = Reader(index)
    assert not len(dense_side(reader).missing_passages())
    assert len(list(index.path.glob("*.segment"))) == len(reader.view().snapshot.segments)
    assert sorted(path.suffix for path in index.path.glob("vectors/*/*")) == [".codes", ".graph", ".rows"]


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_at_any_step_leaves_the_last_commit_whole(edited, tmp_path, fault):
    pristine = shutil.copytree(edited.path, tmp_path / "pristine")
    for failing_step in itertools.count():
        steps = itertools.count()

        def fail(_, steps=steps, failing_step=failing_step):
            if next(steps) >= failing_step:
                raise fault

        with pytest.MonkeyPatch.context() as patch:
            Faults(patch, fail)
            try:
                write_everything(edited)
                break
            except type(fault):
                pass
        assert committed_versions(edited) in (OLD, NEW)
        assert_carries_on(edited, NEW)
        shutil.rmtree(edited.path)
        shutil.copytree(pristine, edited.path)
    assert failing_step > 40


def test_a_power_cut_at_any_step_leaves_the_last_commit_whole(edited, tmp_path):
    images = []

    def cut_the_power(faults):
        image = shutil.copytree(edited.path, tmp_path / f"image-{len(images)}")
        for path, size in faults.unsynced_sizes.items():
            os.truncate(image / path.relative_to(edited.path), size)
        for path in faults.unsynced_names:
            (image / path.relative_to(edited.path)).unlink(missing_ok=True)
        images.append(dataclasses.replace(edited, path=image))

    with pytest.MonkeyPatch.context() as patch:
        faults = Faults(patch, cut_the_power)
        write_everything(edited)
        cut_the_power(faults)
    states = [committed_versions(image) for image in images]
    assert states == [OLD] * states.count(OLD) + [NEW] * states.count(NEW)
    assert (states[0], states[-1]) == (OLD, NEW)
    for image in images:
        assert_carries_on(image, NEW)


def in_a_fork(work):
    if not (child := os.fork()):
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    return child


@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_a_disk_that_fills_up_under_sqlite_itself(edited, folder):
    import resource

    for number in range(2000):  # each takes a row of the catalog, and nothing else
        (folder / f"{'long name ' * 20}{number}").symlink_to("nowhere")

    def fill_up():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
        with pytest.raises(HybridError, match="free space"):
            write_everything(edited)

    assert os.waitpid(in_a_fork(fill_up), 0)[1] == 0
    assert committed_versions(edited) == OLD
    assert_carries_on(edited, NEW)


@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_200_random_kills(edited, folder):
    rng, before, progressed = random.Random(0), OLD, 0

    def keep_writing(first):
        for version in itertools.count(first):
            save(folder, version, random.Random(version).sample(range(FILES), 2))
            write_everything(edited)

    started = time.monotonic()
    write_everything(edited)
    round_seconds = time.monotonic() - started
    for kill in range(1, 201):
        child = in_a_fork(lambda kill=kill: keep_writing(kill * 1000))
        time.sleep(rng.uniform(0, 3 * round_seconds + 0.05))
        os.kill(child, signal.SIGKILL)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
        versions = committed_versions(edited)
        assert all(version >= before.get(file, 0) for file, version in versions.items())
        assert versions.keys() >= set(range(FILES - 1))
        before, progressed = versions, progressed + (versions != before)
    assert progressed > 20
    save(folder, 10**6, range(FILES))
    assert_carries_on(edited, dict.fromkeys(range(FILES), 10**6))


def test_ctrl_c_while_embedding_keeps_what_was_done(folder):
    collection = indexed(
        folder, {f"{number}.txt": f"Note {number}. " + "Some more words. " * 30 for number in range(1500)}
    )
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # background jobs start with it ignored
    process = subprocess.Popen(command("index", folder), stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c)
    embedded = wait_until(lambda: collection.counts().embedded, seconds=300)
    process.send_signal(signal.SIGINT)
    assert process.wait(10) == 130
    assert "Traceback" not in process.communicate()[1]
    assert embedded <= collection.counts().embedded < 1
    assert (collection.check(), ids(collection, "1499")) == ([], ["1499.txt"])
