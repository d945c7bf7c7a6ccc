"""tests/fixtures/format-1 is an index as format 1 wrote it, of the files below. Never write it again."""

import json
import shutil
from pathlib import Path

import pytest

from hybrid import Collection, Settings
from hybrid.indexing.repair import check_index
from hybrid.progress import Job
from hybrid.search.reader import Reader
from hybrid.store.registry import index_for
from tests.helpers import FOUR_RECORDS, ids, records, write
from tests.lexical.exhaustive import search_of

FILES = {"records.jsonl": records(FOUR_RECORDS), "заметка.md": "# Налоги\n\nНалоговый вычет за лечение."}


@pytest.fixture
def stored(home):
    return shutil.copytree(Path(__file__).parent.parent / "fixtures/format-1", home / "indexes/fixture")


def test_it_opens_whole(stored):
    index = index_for("fixture")
    assert (index.roots, check_index(index, Job())) == ((Path("/notes"),), [])
    search = search_of(Reader(index), 'automobile OR title:налоги OR "вычет за лечение"', Settings())
    texts = {search.view.snapshot.passage(each.passage).passage.text for each in search.rank(10)}
    assert texts == {FOUR_RECORDS["d2"], FILES["заметка.md"]}


def test_its_vectors_still_serve_the_same_files(stored, folder):
    definition = json.loads((stored / "collection.json").read_text()) | {"roots": [str(write(folder, FILES))]}
    write(stored, {"collection.json": json.dumps(definition)})
    collection = Collection.open("fixture")
    collection.update(embed=False)
    assert collection.counts().embedded == 1
    assert set(ids(collection, "auto coverage", "dense", k=2)) == {"d1", "d2"}
