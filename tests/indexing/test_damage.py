import json
import os
import random
import shutil

import numpy as np
import pytest

from hybrid import Collection, HybridError
from hybrid.store.catalog import Catalog
from hybrid.store.paged_file import PagedFile, write_paged_file
from tests.helpers import index_path, indexed, write

QUERIES = ["w1 w2 w3", "+w7 +w150", "=w900 w0"]


def answers(collection, mode="lexical"):
    return [[(hit.id, hit.score, hit.text) for hit in collection.search(query, mode).hits] for query in QUERIES]


def flip_a_bit(data, rng):
    data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)


def cut_short(data, rng):
    del data[rng.choice([0, rng.randrange(len(data)), rng.randrange(len(data) // 4104 + 1) * 4104 - 1]) :]


def overwrite(data, rng):
    start = rng.randrange(len(data))
    data[start : start + 3000] = rng.randbytes(len(data[start : start + 3000]))


def damage(path, how, rng):
    data = bytearray(path.read_bytes())
    how(data, rng)
    path.unlink()  # earlier readers may still have it mapped
    path.write_bytes(data)


def random_notes(count):
    rng = random.Random(0)
    return {f"{n}.txt": " ".join(f"w{int(rng.paretovariate(0.4)) % 1000}" for _ in range(40)) for n in range(count)}


@pytest.mark.parametrize("how", [flip_a_bit, cut_short, overwrite])
@pytest.mark.parametrize("pattern", ["*.segment", "catalog.sqlite"])
def test_damage_never_gives_wrong_hits(folder, tmp_path, pattern, how):
    collection = indexed(folder, random_notes(300))
    index, expected, rng, notices = index_path(collection), answers(collection), random.Random(1), []
    pristine = shutil.copytree(index, tmp_path / "pristine")
    for _ in range(25):
        (path,) = index.glob(pattern)
        damage(path, how, rng)
        with Collection.open(folder, on_notice=notices.append) as damaged:
            assert pattern != "*.segment" or [problem.path for problem in damaged.check()] == [str(path)]
            assert answers(damaged) == expected
            damaged.check(mend=True)
            assert (damaged.check(), answers(damaged)) == ([], expected)
        shutil.rmtree(index)
        shutil.copytree(pristine, index)
    assert notices
    assert all(str(path) in notice for notice in notices)


@pytest.mark.parametrize("pattern", ["*.segment", "catalog.sqlite"])
def test_a_lost_file_is_rebuilt_and_costs_no_vectors(folder, pattern):
    collection = indexed(folder, random_notes(10), embed=True)
    expected = answers(collection, "hybrid")
    next(index_path(collection).glob(pattern)).unlink()
    assert answers(Collection.open(folder), "hybrid") == expected


@pytest.mark.parametrize("how", [flip_a_bit, cut_short, overwrite])
@pytest.mark.parametrize("suffix", ["codes", "rows"])
def test_damaged_vectors_count_as_missing_and_are_embedded_again(folder, suffix, how):
    collection = indexed(folder, random_notes(6), embed=True)
    expected = answers(collection, "dense")
    damage(next(index_path(collection).glob(f"vectors/*/*.{suffix}")), how, random.Random(2))
    with Collection.open(folder) as damaged:
        results = damaged.search(QUERIES[0])
        assert results.stats.embedded < 1
        assert {(hit.id, hit.dense.score) for hit in results.hits if hit.dense} < {hit[:2] for hit in expected[0]}
        damaged.update()
        assert (damaged.check(), answers(damaged, "dense")) == ([], expected)


def test_check_derives_the_postings_and_does_not_just_trust_checksums(folder):
    collection = indexed(folder, random_notes(20))
    index = index_path(collection)
    (path,), (segment,) = index.glob("*.segment"), Catalog(index).read().segment_ids
    file = PagedFile(path, segment)
    arrays = {name: np.array(file.read(name)) for name in file.names}
    arrays["body.lengths"][3] += 1
    path.unlink()
    write_paged_file(path, segment, arrays)
    assert [problem.problem for problem in collection.check(mend=True)] == [
        "its body.lengths do not follow from its text"
    ]
    assert collection.check() == []


def test_a_damaged_definition_is_named_and_restored(folder):
    Collection.define("mine", [write(folder, {"a.txt": "word"})]).update()
    definition = index_path(Collection.open("mine")) / "collection.json"
    definition.write_text('{"format": 1, "ro')
    collection = Collection.open("mine")
    assert [problem.path for problem in collection.check(mend=True)] == [str(definition)]
    assert (collection.check(), collection.counts().embedded) == ([], 1)


@pytest.mark.parametrize("pattern", ["*.segment", "vectors/*/*.codes", "vectors/*/*.rows"])
def test_a_file_cut_short_under_an_open_reader(folder, pattern):
    collection = indexed(folder, random_notes(30), embed=True)
    expected = answers(collection, "hybrid")
    os.truncate(next(index_path(collection).glob(pattern)), 10)
    assert collection.search(QUERIES[0]).hits
    collection.update()
    assert answers(collection, "hybrid") == expected


@pytest.mark.parametrize("keeps_roots", [True, False])
def test_a_newer_format_is_refused_and_left_untouched(folder, keeps_roots):
    index = index_path(indexed(folder, {"a.txt": "word"}))
    known = json.loads((index / "collection.json").read_text()) if keeps_roots else {}
    write(index, {"collection.json": json.dumps(known | {"format": 2})})
    before = {path: path.read_bytes() for path in index.iterdir()}
    with pytest.raises(HybridError, match="upgrade hybrid"):
        Collection.open(folder)
    assert {path: path.read_bytes() for path in index.iterdir()} == before
