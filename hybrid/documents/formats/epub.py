"""EPUB. Its chapters are read as HTML, since an XML parser drops one whole for a single stray <br> or &."""

import posixpath
import re
import zipfile
from urllib.parse import unquote

from hybrid.documents.decoding import text_of
from hybrid.documents.extract import Extract, ExtractBuilder
from hybrid.documents.formats.html import read_html
from hybrid.documents.formats.package import parse_xml, title_and_date
from hybrid.documents.model import ENCRYPTED, UnreadableFileError

# To an HTML parser, <title/> opens an element that swallows the rest of the page.
_SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe|h[1-6])\b[^<>]*+(?<=/)>")


def read_epub(book: zipfile.ZipFile) -> Extract:
    builder, missing, names = ExtractBuilder(), 0, set(book.namelist())
    locked = book.read("META-INF/encryption.xml") if "META-INF/encryption.xml" in names else b""
    for number, name in enumerate(_spine(book), 1):
        if name.encode() in locked:
            raise UnreadableFileError(ENCRYPTED)
        if name not in names:
            missing += 1
            continue
        page = read_html(_SELF_CLOSED.sub("", text_of(book.read(name))))
        builder.place("chapter", page.headings[0].text if page.headings else number)
        if not page.headings:
            builder.end_sections()
        builder.paragraph(page.text, page.headings)
    return builder.finish(*title_and_date(book), f"{missing} of its chapters are missing" if missing else "")


def _spine(book: zipfile.ZipFile) -> list[str]:
    """The chapters' files in reading order."""
    (path, *_) = (
        entry.get("full-path", "") for entry in parse_xml(book.read("META-INF/container.xml")).iter("{*}rootfile")
    )
    contents = parse_xml(book.read(path))
    files = {
        item.get("id"): item.get("href", "")
        for item in contents.iter("{*}item")
        if "html" in item.get("media-type", "html")
    }
    links = (files[entry.get("idref")] for entry in contents.iter("{*}itemref") if entry.get("idref") in files)
    return [posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(link))) for link in links]
