"""FictionBook, plain or zipped.

Real books have stray tags, stray bytes and false declarations, and an XML parser loses all that follows one. So they
go to the HTML parser, with a prefix that makes every tag unknown to it.
"""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hybrid.documents.decoding import text_of
from hybrid.documents.extract import Extract, ExtractBuilder
from hybrid.documents.formats.package import open_package
from hybrid.documents.kinds import suffix_of
from hybrid.documents.model import UnreadableFileError

_PICTURE = re.compile(r"<binary\b[^<>]*+>[^<]*+")
_EMPTY_TAG = re.compile(r"<\w[^<>]*+(?<=/)>")
_TAG_START = re.compile(r"(</?)(?=[A-Za-z])")
_LINES = ("fb-title", "fb-p", "fb-v", "fb-subtitle", "fb-text-author", "fb-td", "fb-th")
_NOTES = ("notes", "comments", "footnotes")


def read_fb2(data: bytes) -> Extract:
    if package := open_package(data):
        books = [name for name in package.namelist() if suffix_of(name) == ".fb2"]
        if len(books) != 1:
            raise UnreadableFileError(f"an archive of {len(books)} books; unpack it")
        data = package.read(books[0])
    book = LexborHTMLParser(_TAG_START.sub(r"\1fb-", _EMPTY_TAG.sub(" ", _PICTURE.sub("", text_of(data)))))
    if not book.css_first("fb-body"):
        raise UnreadableFileError("damaged: it has no FictionBook body")
    builder, in_notes = ExtractBuilder(), False
    for link in book.css("fb-a[type=note]"):  # a note's number must not stick to the word before it
        link.insert_before(" ")
    for part in book.css("fb-title-info > fb-author, fb-title-info > fb-annotation"):
        builder.paragraph(" ".join(part.text(separator=" ").split()))
    for node in book.css(", ".join(["fb-body", *_LINES])):
        above = list(_tags_above(node))
        if node.tag == "fb-body":
            if in_notes := node.attributes.get("name") in _NOTES:
                builder.place("section", "notes")
                builder.end_sections()
        elif {"fb-title-info", *_LINES}.isdisjoint(above):
            text = " ".join(line.text() for line in node.iter()) if node.tag == "fb-title" else ""
            if text.strip() and not in_notes:
                builder.place("chapter", text)
                builder.heading(text, len(above))
            else:
                builder.paragraph(text or node.text())
    title, date = (book.css_first(f"fb-title-info > fb-{tag}") for tag in ("book-title", "date"))
    return builder.finish(title.text() if title else "", date.text() if date else "")


def _tags_above(node: LexborNode) -> Iterator[str | None]:
    while parent := node.parent:
        node = parent
        yield node.tag
