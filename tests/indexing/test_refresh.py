import os
import random
import shutil
import stat
import time

import pytest
import zstandard

from hybrid import Collection, HybridError
from hybrid.documents import stamps
from hybrid.indexing import batch
from hybrid.search import reader
from hybrid.store.catalog import Catalog
from hybrid.store.segment import Segment
from tests.helpers import ids, index_path, indexed, records, stored_vectors, write


def sections(count, changed=None):
    return "".join(
        f"# Part {n}\n\nThis is the {'new' if n == changed else 'old'} text of part number {n}.\n\n"
        for n in range(count)
    )


def scores(collection, query):
    return [(hit.id, hit.score) for hit in collection.search(query, "lexical", 1000).hits]


@pytest.fixture
def settled_at_once(monkeypatch):
    monkeypatch.setattr(stamps, "_COARSEST_CLOCK_NS", -1)


def test_a_changed_file_is_never_served_in_its_old_form(folder):
    collection = indexed(folder, {"a.txt": "word word word", "b.txt": "word word", "c.txt": "word and more"})
    (folder / "a.txt").unlink()
    write(folder, {"b.txt": "something else"})
    results = collection.search("word", "lexical", k=1)
    assert [hit.id for hit in results.hits] == ["c.txt"]
    assert results.stats.pending_files == 2


def test_an_edit_that_keeps_size_and_modification_time_is_caught(folder, settled_at_once):
    collection, before = indexed(folder, {"a.txt": "apple"}), (folder / "a.txt").stat()
    time.sleep(0.02)
    write(folder, {"a.txt": "lemon"})
    os.utime(folder / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    collection.update(embed=False)
    assert (ids(collection, "apple"), ids(collection, "lemon")) == ([], ["a.txt"])


def test_an_edit_within_one_tick_of_a_coarse_clock_is_caught(folder, monkeypatch):
    monkeypatch.setattr(stamps, "hash", lambda fields: fields[0], raising=False)  # only the size tells
    collection = indexed(folder, {"a.txt": "apple"})
    write(folder, {"a.txt": "lemon"})
    collection.update(embed=False)
    assert ids(collection, "lemon") == ["a.txt"]


def test_nothing_is_written_when_nothing_changed(folder, settled_at_once):
    collection = indexed(folder, {"a.txt": "apple", "b.pdf": "%PDF"})
    catalog = index_path(collection) / "catalog.sqlite"
    before = catalog.read_bytes()
    collection.update(embed=False)
    assert catalog.read_bytes() == before
    assert sorted(path.name for path in folder.iterdir()) == ["a.txt", "b.pdf"]


def test_a_file_may_become_a_folder_and_back(folder):
    collection = indexed(folder, {"a": "word", "a.txt": "word"})
    (folder / "a").unlink()
    write(folder, {"a/b": "word"})
    collection.update(embed=False)
    assert ids(collection, "word") == ["a.txt", "a/b"]
    shutil.rmtree(folder / "a")
    write(folder, {"a": "word"})
    collection.update(embed=False)
    assert (ids(collection, "word"), collection.status().files) == (["a", "a.txt"], 2)


def test_only_changed_passages_are_embedded_again(folder):
    collection = indexed(folder, {"a.md": sections(10)}, embed=True)
    write(folder, {"a.md": sections(10, changed=4)})
    collection.update(embed=False)
    assert collection.counts().embedded == 0.9
    collection.update()
    assert stored_vectors(collection) == 11


def test_renames_moves_and_copies_embed_nothing(folder):
    collection = indexed(folder, {"a.md": sections(5), "sub/b.txt": "some other text"}, embed=True)
    (folder / "a.md").rename(folder / "sub/c.md")
    shutil.copytree(folder / "sub", folder / "copy")
    collection.update(embed=False)
    assert (collection.counts().passages, collection.counts().embedded, stored_vectors(collection)) == (12, 1, 6)


def test_a_moved_root_borrows_its_vectors(folder, monkeypatch):
    before = indexed(folder, {"a.md": sections(5)}, embed=True).rank("part", "dense").scores
    monkeypatch.delattr("hybrid.dense.encoder.Encoder.encode_documents")
    moved = indexed(folder.rename(folder.with_name("moved")), embed=True)
    assert moved.rank("part", "dense").scores.tolist() == before.tolist()


@pytest.mark.parametrize("update", [Collection.update, Collection.catch_up])
def test_space_is_given_back(folder, tmp_path, update):
    rng = random.Random(0)
    collection = indexed(folder, {"steady.md": sections(20)})
    for _ in range(100):
        write(folder, {"a.txt": " ".join(f"w{rng.random()}" for _ in range(10))})
        update(collection)
    fresh = indexed(shutil.copytree(folder, tmp_path / "copy"), embed=True)
    assert collection.status().size_bytes <= 1.3 * fresh.status().size_bytes


def test_segments_stay_few_and_scores_equal_a_fresh_build(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "FULL_CHARACTERS", 100_000)
    rng, collection, deleted_shares = random.Random(0), indexed(folder), []
    for _ in range(120):
        write(
            folder,
            {f"{rng.randrange(80)}.txt": " ".join(rng.choices(["ab", "cd", "ef"], k=rng.randrange(400)))},
        )
        collection.update(embed=False)
        status = collection.status()
        deleted_shares.append(status.deleted_share)
        assert status.segments <= 12
    assert 0 < max(deleted_shares) < 0.3
    assert scores(collection, "ab =cd") == scores(indexed(shutil.copytree(folder, tmp_path / "copy")), "ab =cd")


def test_a_long_file_of_records_spans_segments(folder, monkeypatch):
    monkeypatch.setattr(batch, "FULL_CHARACTERS", 5000)
    collection = indexed(folder, {"a.jsonl": records({f"r{n}": "the same words" for n in range(2000)})})
    assert collection.status().segments > 3
    assert ids(collection, "words", k=2000) == [f"r{n}" for n in range(2000)]
    assert collection.check() == []


@pytest.mark.parametrize("compact", [False, True])
def test_a_deleted_file_s_text_leaves_the_disk(folder, monkeypatch, compact):
    if compact:  # the segment now counts as too large to rewrite for one file
        monkeypatch.setattr(batch, "FULL_CHARACTERS", 5000)
    collection = indexed(folder, {"xyzzy.txt": "plugh", **{f"{n}.txt": "harmless words " * 5 for n in range(30)}})
    (folder / "xyzzy.txt").unlink()
    collection.update(embed=False, compact=compact)
    index = index_path(collection)
    stored = b"".join(path.read_bytes() for path in index.rglob("*") if path.is_file())
    for segment in Catalog(index).read().segment_ids:
        text = Segment(index, segment).file.read("text").tobytes()
        stored += zstandard.ZstdDecompressor().stream_reader(text, read_across_frames=True).read()
    assert b"harmless words" in stored
    assert b"plugh" not in stored
    assert b"xyzzy" not in stored


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_an_unplugged_drive_costs_no_vectors(folder, leaves_mount_point):
    collection = indexed(folder, {"a.md": sections(5)}, embed=True)
    away = folder.rename(folder.with_name("away"))
    if leaves_mount_point:
        folder.mkdir()
        collection.update()
        folder.rmdir()
    else:
        with pytest.raises(HybridError, match="plug its drive in"):
            Collection.open(folder).update()
    away.rename(folder)
    collection.update(embed=False)
    assert (collection.counts().passages, collection.counts().embedded) == (5, 1)


def test_a_new_analyzer_rebuilds_the_words_by_itself_and_keeps_the_vectors(folder, monkeypatch):
    old = index_path(indexed(folder, {"a.md": sections(5)}, embed=True))
    segments, notices = set(old.glob("*.segment")), []
    monkeypatch.setitem(reader.VERSIONS, "analyzer", "the next")
    collection = Collection.open(folder, on_notice=notices.append)
    assert ids(collection, "text") == ["a.md"]
    assert segments.isdisjoint(old.glob("*.segment"))
    assert (collection.counts().embedded, len(notices)) == (1, 1)


def test_catching_up_leaves_what_does_not_fit_as_pending(folder):
    collection = indexed(folder, {"a.txt": "old"})
    write(folder, {"huge.txt": "word " * 5_000_000, "note.txt": "word"})
    collection.catch_up(embed=False)
    results = collection.search("word", "lexical")
    assert ([hit.id for hit in results.hits], results.stats.pending_files) == (["note.txt"], 1)


def test_catching_up_takes_a_large_file_that_it_need_not_read(folder):
    collection = indexed(folder, {"a.txt": "old", "holiday.mp4": "", "dump.txt": ""})
    os.truncate(folder / "holiday.mp4", 50 << 20)
    os.truncate(folder / "dump.txt", 600 << 20)
    collection.catch_up(embed=False)
    results = collection.search("holiday dump", "lexical")
    assert (len(results.hits), results.stats.pending_files) == (2, 0)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_the_index_is_for_its_owner_alone(folder):
    index = index_path(indexed(folder, {"a.txt": "word"}, embed=True))
    private = [index, *(path for path in index.rglob("*") if path.suffix != ".lock")]
    assert {stat.S_IMODE(path.stat().st_mode) for path in private} == {0o700, 0o600}


@pytest.mark.parametrize("refused", ["a.md", "sub"])
def test_a_file_or_folder_that_is_out_of_reach_for_a_while_costs_no_vectors(folder, monkeypatch, refused):
    collection = indexed(folder, {"sub/a.md": sections(5), "b.txt": "word"}, embed=True)
    real_lstat = os.lstat

    def lstat(path, **options):
        if os.fsdecode(path).endswith(refused):
            raise PermissionError(13, "Permission denied")
        return real_lstat(path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, "lstat", lstat)
        for _ in range(2):
            collection.update(embed=False)
            assert (collection.counts().passages, collection.status().pending_files) == (1, 0)
    collection.update(embed=False)
    assert (collection.counts().passages, collection.counts().embedded, collection.counts().skipped) == (6, 1, 0)
