import os
import socket
import sys

import pytest

from hybrid.documents import reader
from hybrid.documents.walk import walk
from tests.helpers import ids, indexed, write


def test_hidden_ignored_and_dependency_files_are_left_out(folder):
    left_out = [".env", ".git/config", "a.log", "sub/b.tmp", "sub/private/c.md", "node_modules/d.js", "sub/venv/e.py"]
    rules = {".gitignore": "*.log\n", ".ignore": "*.tmp\n", "sub/.hybridignore": "private/\n"}
    collection = indexed(folder, dict.fromkeys([*left_out, "kept.md", "sub/kept.md"], "word") | rules)
    assert ids(collection, "word") == ["kept.md", "sub/kept.md"]
    for name in left_out:
        assert list(walk(folder, folder / name)) == []
    assert [entry.path for entry in walk(folder, folder / "sub")] == [os.fsencode(folder / "sub/kept.md")]


@pytest.mark.parametrize(
    ("rules", "found"),
    [
        ({".gitignore": "secret.txt"}, ["a.md", "sub/b.md"]),
        ({".gitignore": "*\n!*.md\n!*/\n!.env"}, ["a.md", "sub/b.md"]),
        ({"../.gitignore": "*", ".gitignore": "secret.txt"}, ["a.md", "sub/b.md"]),
        ({".gitignore": "/*\n!/debian/", ".hybridignore": "secret.txt"}, ["a.md", "sub/b.md"]),
        ({"sub/.gitignore": "# тайна\nsecret.txt".encode("cp1251")}, ["a.md"]),
    ],
)
def test_ignore_rules_hold_outside_a_repository_and_only_a_catch_all_is_set_aside(folder, rules, found):
    files = dict.fromkeys(["a.md", "sub/b.md", "sub/secret.txt", ".env", ".ssh/notes.md"], "word")
    assert ids(indexed(folder, files | rules), "word") == found
    assert list(walk(folder, folder / "sub/secret.txt")) == []
    assert len(list(walk(folder, folder / "sub"))) == 1


def test_the_index_is_not_indexed(folder, monkeypatch):
    monkeypatch.setenv("HYBRID_HOME", str(folder / "data"))
    collection = indexed(folder, {"a.txt": "word"})
    collection.update(embed=False)
    assert (collection.status().files, collection.status().skipped) == (1, [])


@pytest.mark.skipif(sys.platform != "linux", reason="needs FIFOs, sockets and arbitrary bytes in names")
def test_odd_entries_are_named_and_stop_nothing(folder, monkeypatch):
    write(folder, {"a.txt": "word", os.fsdecode(b"sub/\xff.txt"): "word", "z.txt": "word"})
    (folder / "loop").symlink_to(folder)
    (folder / "self").symlink_to("self")
    (folder / "dangling").symlink_to("nowhere")
    (folder / "link.txt").symlink_to("a.txt")
    os.mkfifo(folder / "fifo")
    monkeypatch.chdir(folder)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("socket")
    collection = indexed(folder)
    assert ids(collection, "word") == ["a.txt", "z.txt"]
    assert {each.path: each.reason for each in collection.status().skipped} == {
        **dict.fromkeys(["dangling", "self", "loop", "link.txt"], "links are not followed"),
        "fifo": "not a regular file",
        "socket": "not a regular file",
        os.fsdecode(b"sub/\xff.txt"): "the name is not UTF-8; rename it",
    }
    assert collection.status().pending_files == 0


def test_files_that_vanish_or_refuse_after_the_walk_cost_only_themselves(folder, monkeypatch):
    write(folder, dict.fromkeys(["denied.txt", "fine.txt", "gone.txt"], "word"))
    real_open = os.open

    def open_file(path, *arguments):
        if os.fsdecode(path).endswith("denied.txt"):
            raise PermissionError(13, "Permission denied")
        if os.fsdecode(path).endswith("gone.txt"):
            os.unlink(path)
        return real_open(path, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(reader.os, "open", open_file)
        collection = indexed(folder)
    assert ids(collection, "word") == ["fine.txt"]
    assert [(each.path, each.reason) for each in collection.status().skipped] == [
        ("denied.txt", "cannot be read: Permission denied")
    ]
    collection.update(embed=False)
    assert ids(collection, "word") == ["denied.txt", "fine.txt"]
