"""Background work, and several processes on one index."""

import json
import shutil
import subprocess
import sys
import threading

import pytest

from hybrid import Collection
from hybrid.progress import Job
from hybrid.store import disk
from hybrid.store.registry import index_for
from tests.helpers import command, ids, indexed, run_hybrid, stored_vectors, wait_until, write


@pytest.fixture
def follow(folder):
    opened = []

    def start(embed=False):
        activities = []
        opened.append(Collection.open(folder))
        opened[-1].follow(activities.append, embed=embed)
        return opened[-1], activities

    yield start
    for collection in opened:
        collection.close()


def test_the_index_follows_the_folder(folder, follow):
    write(folder, {"a.txt": "word"})
    collection, _ = follow()

    def becomes(*names):
        wait_until(
            lambda: ids(collection, "word") == list(names) and collection.counts().files == len(names), seconds=20
        )

    becomes("a.txt")
    write(folder, {"new/deep/b.txt": "word", ".hidden/c.txt": "word", "node_modules/d.js": "word"})
    becomes("a.txt", "new/deep/b.txt")
    (folder / "new").rename(folder / "old")
    becomes("a.txt", "old/deep/b.txt")
    write(folder, {".hybridignore": "a.txt"})
    becomes("old/deep/b.txt")
    shutil.rmtree(folder / "old")
    becomes()


@pytest.mark.skipif(sys.platform != "linux", reason="needs arbitrary bytes in names")
def test_odd_entries_do_not_stop_the_following(folder, follow):
    (folder / "loop").symlink_to(folder)
    collection, _ = follow()
    for name in ("a.txt", "\udcff.txt", "b.txt"):
        write(folder, {name: "word"})
        wait_until(lambda: collection.status().pending_files == 0, seconds=20)
    assert ids(collection, "word") == ["a.txt", "b.txt"]


def test_a_root_that_goes_away_is_reported_and_taken_up_again(folder, follow):
    write(folder, {"a.txt": "word"})
    collection, activities = follow()
    wait_until(lambda: ids(collection, "word"))
    away = folder.rename(folder.with_name("away"))
    wait_until(lambda: activities and "plug its drive in" in activities[-1].words_problem)
    write(away, {"b.txt": "word"}).rename(folder)
    wait_until(lambda: ids(collection, "word") == ["a.txt", "b.txt"] and not activities[-1].words_problem)


def test_embedding_pauses_and_resumes_and_two_followers_share_it(folder, follow):
    indexed(folder, {f"{number}.txt": f"Note {number}. " + "Some more words. " * 10 for number in range(400)})
    first, activities = follow(embed=True)
    wait_until(lambda: first.counts().embedded, seconds=300)
    first.pause_embedding()
    wait_until(lambda: activities[-1].paused and activities[-1].vectors is None)
    paused_at = first.counts().embedded
    threading.Event().wait(1)
    assert first.counts().embedded == paused_at < 1
    first.pause_embedding(False)
    second, _ = follow(embed=True)
    wait_until(lambda: first.counts().embedded > paused_at)
    first.close()
    wait_until(lambda: second.counts().embedded == 1, seconds=300)
    assert stored_vectors(second) == 400


def test_search_never_waits_for_another_writer(folder):
    indexed(folder, {"a.txt": "word"})
    write(folder, {"b.txt": "word"})
    with disk.lock(index_for(folder).segments_lock, Job()):
        result = run_hybrid("search", "word", "--in", folder, "--mode", "lexical", "--json")
    answer = json.loads(result.stdout)
    assert ([hit["id"] for hit in answer["hits"]], answer["stats"]["pending_files"]) == (["a.txt"], 1)
    assert "1 changed file still pending" in result.stderr


def test_a_follower_takes_over_from_a_writer_that_died(folder, follow):
    indexed(folder)
    script = "import filelock, sys; lock = filelock.FileLock(sys.argv[1]); lock.acquire(); print(flush=True); input()"
    arguments = [sys.executable, "-c", script, index_for(folder).segments_lock]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        write(folder, {"a.txt": "word"})
        collection, _ = follow()
        threading.Event().wait(0.5)
        assert ids(collection, "word") == []
        writer.kill()
    wait_until(lambda: ids(collection, "word") == ["a.txt"])


def test_readers_see_whole_commits_while_two_processes_write(folder):
    collection = indexed(folder, {"steady.txt": "steady word"})
    watchers = [
        subprocess.Popen(command("index", folder, "--watch", "--no-embed"), stdout=subprocess.DEVNULL) for _ in "ab"
    ]
    try:
        for version in range(12):
            write(folder, {f"{version % 3}.txt": f"v{version} word"})

            def has_arrived(version=version):
                assert "steady.txt" in ids(collection, "word")
                return ids(collection, f"v{version}")

            wait_until(has_arrived)
        assert [watcher.poll() for watcher in watchers] == [None, None]
    finally:
        for watcher in watchers:
            watcher.kill()
            watcher.wait()
    assert (collection.check(), collection.counts().files) == ([], 4)


def test_a_follower_does_not_revive_a_forgotten_index(folder, follow):
    write(folder, {"a.txt": "word"})
    collection, activities = follow()
    wait_until(lambda: ids(collection, "word"))
    wait_until(lambda: run_hybrid("forget", folder).returncode == 0)
    write(folder, {"b.txt": "word"})
    wait_until(lambda: "removed this index" in activities[-1].words_problem)
    assert Collection.list_all() == []


def test_a_single_file_is_followed_through_saves_that_replace_it(folder):
    with Collection.open(write(folder, {"a.txt": "first"}) / "a.txt") as collection:
        collection.follow(lambda _: None, embed=False)
        for word in ("second", "third", "fourth"):
            (write(folder, {"draft": word}) / "draft").replace(folder / "a.txt")
            wait_until(lambda word=word: ids(collection, word) == ["a.txt"], seconds=20)
