import json

import pytest

from hybrid.documents import limits
from hybrid.documents.decoding import text_of
from tests.helpers import ids, indexed

NOTE = "# Заметка\n\nЗдесь первая строка заметки о разном.\n\n## Налоги\n\nНалоговый вычет за лечение оформлен.\n"
KEY_BODY = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC" * 2


def skipped(collection):
    return {each.path: each.reason for each in collection.status().skipped}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1251", "koi8-r", "cp866"])
def test_encodings_and_line_ends_give_the_same_hit(folder, encoding, newline):
    collection = indexed(folder, {"a.MD": NOTE.replace("\n", newline).encode(encoding)})
    (hit,) = collection.search("вычеты", "lexical").hits
    assert (hit.title, hit.headings, hit.line, hit.match_line) == ("Заметка", "Налоги", 5, 7)
    assert hit.text == "## Налоги\n\nНалоговый вычет за лечение оформлен."


def test_russian_after_a_long_ascii_head(folder):
    assert ids(indexed(folder, {"a.log": "plain line\n" * 40_000 + "ошибка диска\n"}), "ошибка") == ["a.log"]


def test_a_log_in_colour_is_text(folder):
    assert ids(indexed(folder, {"a.log": "\x1b[31m failed \x1b[0m\n" * 5}), "failed") == ["a.log"]


def test_html_gives_what_a_reader_sees(folder):
    page = """<title>Pans</title><style>.hidden{}</style><nav>menu</nav><script>secret()</script>
        <p>Cast   i<b>ro</b>n &amp; steel last for a whole lifetime.</p><h2>Rust</h2>
        <table><tr><td>wool</td><td>oil</td></tr></table><pre>a\n  b</pre><!-- remark -->"""
    collection = indexed(folder, {"a.html": page})
    assert ids(collection, "menu secret hidden remark") == []
    assert ids(collection, "pans") == ["a.html"]
    assert collection.search("iron", "lexical").hits[0].text == "Cast iron & steel last for a whole lifetime."
    (hit,) = collection.search("wool", "lexical").hits
    assert (hit.title, hit.line, hit.location.label, hit.text) == ("Pans", None, "Rust", "Rust\n\nwool oil\n\na\n  b")


def test_deeply_nested_html(folder):
    assert ids(indexed(folder, {"a.html": "<span>" * 5000 + "deep"}), "deep") == ["a.html"]


def test_records(folder):
    lines = [
        json.dumps({"_id": "a", "title": "Heading", "text": "apple"}),
        "",
        "{broken",
        json.dumps({"id": 7, "text": "apple \u0000 \ud800 pie"}),
        json.dumps({"note": {"fruit": ["apple"]}}),
        "[" * 100_000,
    ]
    collection = indexed(folder, {"a.jsonl": "\n".join(lines)})
    hits = collection.search("apple", "lexical").hits
    assert {(hit.id, hit.path, hit.line) for hit in hits} == {
        ("a", "a.jsonl", 1),
        ("7", "a.jsonl", 4),
        ("#5", "a.jsonl", 5),
    }
    assert ids(collection, "heading") == ["a"]
    assert skipped(collection) == {"a.jsonl": "line 3 and 1 more: not valid JSON"}


def test_what_cannot_be_read_is_skipped_with_its_reason(folder, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 1 << 20)
    many = json.dumps({"text": "record " * 100}) + "\n"
    files = {
        "a.PNG": "picture",
        "b.dat": bytes(range(256)),
        "c.txt": "word " * 300_000,
        "d.jsonl": many * 2000,
        "e.txt": "",
    }
    collection = indexed(folder, files)
    assert skipped(collection) == {
        "a.PNG": ".png files are not supported",
        "b.dat": "not text",
        "c.txt": "larger than 1 MiB",
    }
    assert collection.status().documents == 2000


def test_private_keys_stay_out_but_text_about_them_does_not(folder):
    header = "-----BEGIN {}PRIVATE KEY-----"
    files = {
        "id_rsa": f"{header.format('OPENSSH ')}\n{KEY_BODY}\n",
        "locked.pem": f"{header.format('RSA ')}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n{KEY_BODY}\n",
        "account.json": json.dumps({"key": f"{header.format('')}\n{KEY_BODY}"}),
        "dump.jsonl": json.dumps({"text": f"{header.format('')}\n{KEY_BODY}"}),
        "Key.java": f'"{header.format("")}\\n" +\n  "{KEY_BODY}\\n"',
        "mail.txt": f"> ---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----\n> {KEY_BODY}",
        "guide.txt": f"A key starts with {header.format('RSA ')}\n... and goes on in base64.",
    }
    assert ids(indexed(folder, files), "private key") == ["guide.txt"]


def test_a_long_line_without_spaces(folder):
    assert ids(indexed(folder, {"a.txt": "x" * 5_000_000 + " needle"}), "needle") == ["a.txt"]


def test_plus_signs_do_not_make_ascii_utf7(folder):
    text = "Hi +Jjo- +2D3eAA- and cut +2D0-"
    assert indexed(folder, {"a.txt": text}).search("cut", "lexical").hits[0].text == text


def test_a_stray_byte_costs_only_itself(folder):
    collection = indexed(folder, {"a.txt": "Заметка про велосипед ".encode() + b"\xff" + " и дорогу".encode()})
    assert collection.search("велосипед", "lexical").hits[0].text == "Заметка про велосипед \ufffd и дорогу"


def test_utf8_outweighs_a_stale_declaration_far_above_it():
    text = '<?xml version="1.0" encoding="windows-1251"?>' + " " * 400 + "\x1f\x1f\x1fНалоговый вычет"
    assert text_of(text.encode()) == text
