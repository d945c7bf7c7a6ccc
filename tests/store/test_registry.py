import pytest

from hybrid import Collection, HybridError
from tests.helpers import APART, ids, index_path, indexed, write


def test_a_subfolder_uses_its_parent_s_index(folder):
    parent = indexed(folder, {"a.txt": "word", "sub/b.txt": "word", "sub2/c.txt": "word"}, embed=True)
    part = indexed(folder / "sub", {"new.txt": "word"})
    assert index_path(part) == index_path(parent)
    assert [(hit.root, hit.path) for hit in part.search("word", "dense", settings=APART).hits] == [
        (str(folder / "sub"), "b.txt"),
        (str(folder / "sub"), "new.txt"),
    ]
    assert ids(parent, "word") == ["a.txt", "sub/b.txt", "sub/new.txt", "sub2/c.txt"]
    with pytest.raises(HybridError, match="is part of the index"):
        part.forget()


def test_a_subfolder_that_its_parent_leaves_out_gets_an_index_of_its_own(folder):
    parent = indexed(folder, {".private/a.txt": "word"})
    assert ids(indexed(folder / ".private"), "word") == ["a.txt"]
    assert ids(parent, "word") == []


def test_the_nearest_indexed_folder_is_searched_whole(folder, monkeypatch):
    monkeypatch.chdir(write(folder, {"a.txt": "word", "sub/b.txt": "word"}) / "sub")
    with pytest.raises(HybridError, match="no indexed folder"):
        Collection.nearest()
    indexed(folder)
    assert ids(Collection.nearest(), "word") == ["a.txt", "sub/b.txt"]


def test_a_named_collection(tmp_path):
    work, home = (write(tmp_path / name, {"a.txt": "word"}) for name in ("work", "home"))
    Collection.define("all", [work, home]).update(embed=False)
    assert [hit.file for hit in Collection.open("all").search("word", "lexical", settings=APART).hits] == [
        home / "a.txt",
        work / "a.txt",
    ]
    assert [hit.file for hit in Collection.open(work).search("word", "lexical").hits] == [work / "a.txt"]
    Collection.open(home).forget()
    assert Collection.open("all").status().files == 1
    assert [(each.name, each.roots) for each in Collection.list_all()] == [("all", [str(work)])]
    with pytest.raises(HybridError, match="inside another"):
        Collection.define("nested", [tmp_path, work])


def test_forgetting_works_after_the_folder_is_gone(folder):
    index = index_path(indexed(folder))
    folder.rmdir()
    Collection.open(folder).forget()
    assert not index.exists()
    assert Collection.list_all() == []


def test_a_missing_folder_is_an_error(tmp_path):
    with pytest.raises(HybridError, match="cannot read"):
        Collection.open(tmp_path / "missing")


def test_a_process_that_opened_a_collection_earlier_does_not_undo_its_changes(tmp_path):
    work, home = (write(tmp_path / name, {"a.txt": "word"}) for name in ("work", "home"))
    earlier = Collection.define("all", [work])
    Collection.define("all", [home]).update(embed=False)
    earlier.update(embed=False)
    assert Collection.open("all").counts().files == earlier.counts().files == 2
