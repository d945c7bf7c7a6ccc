import csv
import gzip
import json
import random
import threading
from pathlib import Path

import psutil
import pytest

from hybrid import Collection
from hybrid.documents import parsers
from hybrid.documents.parsers import Parsers
from hybrid.indexing import refresh
from tests.documents import samples
from tests.documents.samples import FILLER
from tests.helpers import APART, ids, indexed, outside_data, wait_until, write

PICTURE = "aGlkZGVu/hidden/" * 10
NOTEBOOK = {
    "metadata": {"title": "Report"},
    "cells": [
        {"cell_type": "markdown", "source": ["# Costs\n", FILLER]},
        {
            "cell_type": "code",
            "source": "x",
            "outputs": [{"data": {"text/plain": ["the needle"], "image/png": PICTURE}}],
        },
    ],
}

# The file, then where "needle" is found: its place, its headings and its date. Each is titled Report.
DAY = "2024-03-09"
SAMPLES = {
    "a.pdf": (samples.pdf(FILLER, "Costs\nthe nee-\ndle", comment="a remark"), "page 2", "Costs", DAY),
    "a.docx": (samples.docx(), "section Costs", "Costs", DAY),
    "a.odt": (samples.odt(), "section Costs", "Costs", DAY),
    "a.pptx": (samples.pptx(), "slide 3", "Costs", DAY),
    "a.xlsx": (samples.xlsx(), "sheet Costs 2024", "", DAY),
    "a.epub": (samples.epub(), "chapter Costs", "Costs", DAY),
    "a.fb2": (samples.fb2(), "chapter Costs", "Costs", DAY),
    "a.fb2.zip": (samples.zipped({"book.fb2": samples.fb2("utf-8")}), "chapter Costs", "Costs", DAY),
    "a.eml": (samples.message(), "message 1", "", DAY),
    "a.mbox": (samples.mbox(), "message 2", "", DAY),
    "a.ipynb": (json.dumps(NOTEBOOK), "cell 2", "Costs", None),
    "a.html": (f"<!DOCTYPE html><title>Report</title><meta name=date content={DAY}><p>{FILLER}<h2>Costs</h2>needle", "section Costs", "Costs", DAY),  # noqa: E501
    "a.md": (f"---\ntitle: Report\ndate: {DAY}\n---\n{FILLER}\n# Costs\nneedle ![](data:image/png;base64,{PICTURE})", "line 6", "Costs", DAY),  # noqa: E501
    "a.org": (f"#+TITLE: Report\n#+DATE: <{DAY} Sat>\n{FILLER}\n** Costs\nneedle", "line 4", "Costs", DAY),
    "a.tex": (f"\\title{{Report}}\n{FILLER}\n\\section*{{Costs}}\nneedle", "line 3", "Costs", None),
    "a.md.gz": (gzip.compress(f"# Report\n{FILLER}\n## Costs\nneedle".encode()), "line 3", "Costs", None),
}  # fmt: skip


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    """Each sample under its own name, in capitals, and without an extension."""
    files = {
        path: content
        for name, (content, *_) in SAMPLES.items()
        for path in (name, f"upper/{name.upper()}", f"bare/{name}/a")
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HYBRID_HOME", str(tmp_path_factory.mktemp("home")))
        return indexed(tmp_path_factory.mktemp("formats"), files)


def hits_by_path(collection, query):
    return {hit.path: hit for hit in collection.search(query, "lexical", 1000, settings=APART).hits}


def skipped(collection):
    return {each.path: each.reason for each in collection.skipped()}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_hit_says_where_it_is(everything, name):
    hits = hits_by_path(everything, "needle")
    has_signature = not name.endswith((".ipynb", ".md", ".org", ".tex", ".gz", ".eml"))
    for path in (name, f"upper/{name.upper()}", *[f"bare/{name}/a"] * has_signature):
        hit = hits[path]
        assert (f"{hit.location.kind} {hit.location.label}", hit.headings, hit.date) == SAMPLES[name][1:]
        assert (hit.title, hit.skipped) == ("Report", "")


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("remark", "a.docx a.fb2 a.fb2.zip a.odt a.pdf a.pptx a.xlsx"),
        ("+left +right", "a.docx a.pptx a.xlsx"),
        ("letterhead", "a.docx"),
        ("=4081781009991000", "a.xlsx"),
        ("ежик", "a.eml a.fb2 a.fb2.zip a.mbox"),
        ("hidden", ""),
    ],
)
def test_what_counts_as_text(everything, query, names):
    assert sorted(path for path in hits_by_path(everything, query) if "/" not in path) == names.split()


def test_everything_can_be_derived_again(everything):
    assert everything.check() == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "имя;сумма\r\nёжик;5\r\nдругой зверь;7\r\n".encode("cp1251")),
        ("a.tsv", "имя\tсумма\nёжик\t5\n".encode("utf-16")),
        ("a.json", json.dumps({"note": "line\nёжик"}, indent=1)),
        ("a.rtf", r"{\rtf1\ansi\ansicpg1251 \'b8\'e6\'e8\'ea\par}"),
        ("comment.rtf", r"{\rtf1\ansi\ansicpg1251 text\chatn{\*\annotation\pard \'b8\'e6\'e8\'ea}\par}"),
        ("really-rtf.doc", r"{\rtf1\ansi\ansicpg1251 \'b8\'e6\'e8\'ea\par}"),
        ("really-html.xls", "<html><table><tr><td>&#1105;жик</td></tr></table>"),
        ("a.jsonl.gz", gzip.compress(json.dumps({"id": "r", "text": "ёжик"}).encode())),
        ("1700000000.M1.host:2,S", b"Return-Path: <>\n" + samples.message()),
        ("spaces.eml", samples.message().replace(b"base64", b"base64 ")),
        ("1700000000.M1P2.host", b"Date: Sat, 9 Mar 2024 10:00:00 +0000\n" + samples.message()),
        ("latin.eml", "Content-Type: text/plain; charset=iso-8859-1\n\nздесь живёт ёжик".encode("cp1251")),
        ("flowed.eml", "Content-Type: text/plain; charset=utf-8; format=flowed; delsp=yes\n\nёж \nик"),
        ("boundary.eml", "Content-Type: multipart/mixed; boundary=a\n\n--b\n\nздесь живёт ёжик\n--b--"),
        ("mislabelled.fb2", samples.fb2().replace(b"windows-1251", b"utf-8")),
        ("mostly-ascii.csv", ("7,model,in stock\n" * 40 + "8,плюшевый ёжик,x\n").encode("koi8-r")),
        ("dos.txt", "здесь живёт ёжик\x1a".encode("cp866")),
        ("raw.eml", "Subject: Здесь ёжик\nContent-Type: text/plain; charset=koi8-r\n\nтекст".encode("koi8-r")),
        ("a.djvu", (Path(__file__).parent.parent / "fixtures/hedgehog.djvu").read_bytes()),
    ],
)
def test_more_kinds(folder, name, content):
    collection = indexed(folder, {name: content})
    assert (list(hits_by_path(collection, "ёжик")), skipped(collection)) == ([name], {})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1251", "koi8-r", "cp866"])
@pytest.mark.parametrize(
    "note", ["Купить молоко и хлеб", "Позвонить врачу в среду", "Оплатить интернет", "ДОГОВОР АРЕНДЫ КВАРТИРЫ"]
)
def test_a_one_line_note_in_any_encoding(folder, note, encoding):
    assert indexed(folder, {"a.txt": note.encode(encoding)}).search(note, "lexical").hits[0].text == note


def test_a_one_line_note_in_cp1252(folder):
    note = "Don’t forget the café résumé"
    assert indexed(folder, {"a.txt": note.encode("cp1252")}).search("cafe", "lexical").hits[0].text == note


def test_a_hyphen_at_a_line_end_stays_in_a_word_that_has_it_elsewhere(folder):
    collection = indexed(folder, {"a.pdf": samples.pdf("a multi-\nagent sys-\ntem is multi-agent")})
    assert collection.search("system", "lexical").hits[0].text == "a multi-agent system is multi-agent"


def test_pdf_columns_come_in_reading_order(folder):
    words = [f"w{number}" for number in range(150)]
    collection = indexed(folder, {"a.pdf": samples.pdf(" ".join(words), columns=2)})
    assert collection.search("w1", "lexical").hits[0].text.split() == words


def test_an_attachment_is_searched_with_its_message(folder):
    assert ids(indexed(folder, {"a.eml": samples.message("see", samples.docx())}), "letterhead") == ["a.eml"]


def test_what_cannot_be_read_has_a_reason_and_is_found_by_name(folder):
    files = {
        "locked.pdf": samples.pdf("secret", password="password"),
        "scan.pdf": samples.pdf("", ""),
        "partly.pdf": samples.pdf("text", "", ""),
        "torn.docx": samples.docx()[:5000],
        "junk.pdf": "not a PDF at all",
        "book.mobi": "BOOKMOBI",
        "bomb.gz": gzip.compress(b" " * (65 << 20), 1),
    }
    collection = indexed(folder, files)
    assert {path: reason.partition(": ")[0] for path, reason in skipped(collection).items()} == {
        "locked.pdf": "encrypted",
        "scan.pdf": "scanned",
        "partly.pdf": "no text on 2 of 3 pages",
        "torn.docx": "damaged",
        "junk.pdf": "damaged",
        "book.mobi": ".mobi files are not supported",
        "bomb.gz": "unpacks to more than 64 MiB",
    }
    assert all(ids(collection, name.partition(".")[0]) == [name] for name in files)


def test_a_skipped_file_is_tried_again_only_when_it_or_a_library_changes(folder, monkeypatch):
    collection, parsed = indexed(folder, {"bad.pdf": "%PDF-", "good.pdf": samples.pdf("text")}), []
    parse = Parsers._parse
    monkeypatch.setattr(
        Parsers, "_parse", lambda self, path: (parsed.append(Path(path.decode()).name), parse(self, path))[1]
    )
    (folder / "bad.pdf").touch()
    (folder / "good.pdf").touch()
    collection.update(embed=False)
    assert parsed == []
    monkeypatch.setattr(refresh, "library_versions", lambda: "newer")
    collection.update(embed=False)
    assert parsed == ["bad.pdf"]
    write(folder, {"bad.pdf": samples.pdf("mended")})
    collection.update(embed=False)
    assert (ids(collection, "mended"), skipped(collection)) == (["bad.pdf"], {})


SLOW_AND_HUNGRY = "<p>word <b>word</b></p>" * 2_500_000


@pytest.mark.parametrize(
    ("limit", "value", "reason"), [("MAX_SECONDS", 3, "3 s"), ("MAX_MEMORY_BYTES", 300 << 20, "300 MiB")]
)
def test_a_parser_that_hangs_or_eats_memory_costs_only_its_file(folder, monkeypatch, limit, value, reason):
    monkeypatch.setattr(parsers, limit, value)
    collection = indexed(folder, {"a.html": SLOW_AND_HUNGRY, **{f"{number}z.html": "word" for number in range(5)}})
    assert reason in skipped(collection)["a.html"]
    assert len(ids(collection, "word")) == 5


def test_a_parser_that_crashes_costs_only_its_file(folder):
    def crash_the_busy_worker():
        def busy():
            workers = [child for child in psutil.Process().children() if "parser_worker" in " ".join(child.cmdline())]
            return [worker for worker in workers if worker.memory_info().rss > 200 << 20]

        wait_until(busy)[0].kill()

    threading.Thread(target=crash_the_busy_worker).start()
    collection = indexed(folder, {"a.html": SLOW_AND_HUNGRY, "b.html": "word"})
    assert (skipped(collection), ids(collection, "word")) == ({"a.html": "damaged: its parser crashed"}, ["b.html"])


def test_mangled_files_never_stop_a_run(folder):
    rng, files = random.Random(0), {"good.txt": "survivor"}
    for name, (content, *_) in SAMPLES.items():
        for copy in range(12):
            data = bytearray(content if isinstance(content, bytes) else content.encode())
            for _ in range(rng.choice([1, 3, 30])):
                data[rng.randrange(len(data))] = rng.randrange(256)
            files[f"{copy}/{name}"] = bytes(data[: rng.choice([len(data), rng.randrange(len(data))])])
    collection = indexed(folder, files)
    assert (ids(collection, "survivor"), collection.status().pending_files, collection.check()) == (["good.txt"], 0, [])


def test_a_huge_log_is_refused_unread(folder):
    with (folder / "server.log").open("wb") as log:
        log.truncate(200 << 20)
    collection = indexed(folder)
    assert (skipped(collection), ids(collection, "server")) == ({"server.log": "larger than 64 MiB"}, ["server.log"])


def test_public_test_files():
    data = outside_data("formats")
    collection, failures = Collection.open(data / "files"), []
    collection.update(embed=False)
    for row in csv.DictReader((data / "expected.tsv").read_text().splitlines(), delimiter="\t"):
        if reason := {"NONE": "scanned", "ENCRYPTED": "encrypted"}.get(row["expected"]):
            holds = skipped(collection).get(row["file"], "").startswith(reason)
        else:
            hits = [hit for hit in collection.search(row["expected"], "lexical", 100).hits if hit.path == row["file"]]
            passages = [each for hit in hits for each in collection.search(row["expected"], "lexical", inside=hit).hits]
            holds = any(row["expected"] in " ".join(each.text.split()) for each in passages)
        failures += [] if holds else [row["file"]]
    assert failures == []


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_a_mailbox_with_any_line_ends(folder, newline):
    assert ids(indexed(folder, {"a.mbox": samples.mbox().replace(b"\n", newline)}), "needle") == ["#2"]
