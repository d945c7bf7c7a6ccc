"""The zip and XML inside office files and books, for what the converters leave out: titles, dates and comments."""

import io
import re
import zipfile
from collections.abc import Iterator

from lxml import etree

from hybrid.documents import limits

Element = etree._Element

_METADATA = re.compile(r"docProps/core\.xml|meta\.xml|.*\.opf")
_ASIDES = re.compile(
    r"word/(comments|header\d*|footer\d*)\.xml|xl/(comments[^/]*|comments/[^/]*|drawings/drawing\d*)\.xml"
)


def open_package(data: bytes) -> zipfile.ZipFile | None:
    """None for a format that is not zipped."""
    if not data.startswith(b"PK"):
        return None
    package = zipfile.ZipFile(io.BytesIO(data))
    limits.require_within(
        sum(part.file_size for part in package.infolist()), limits.MAX_UNPACKED_BYTES, "unpacks to more"
    )
    return package


def parse_xml(data: bytes) -> Element:
    """Forgiving of sloppy files. Entities are not expanded, so no other file or address is ever read."""
    parser = etree.XMLParser(
        recover=True, resolve_entities=False, no_network=True, huge_tree=True, remove_comments=True
    )
    root = etree.fromstring(data.lstrip(b" \r\n\t"), parser)
    if root is None:
        raise ValueError("not XML")
    return root


def with_part(package: zipfile.ZipFile, name: str, content: bytes) -> bytes:
    """The package again, with one part replaced."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
        for part in package.namelist():
            copy.writestr(part, content if part == name else package.read(part))
    return buffer.getvalue()


def title_and_date(package: zipfile.ZipFile | None) -> tuple[str, str]:
    name = next(filter(_METADATA.fullmatch, package.namelist()), None) if package else None
    if package is None or name is None:
        return "", ""
    root = parse_xml(package.read(name))
    dates = (root.findtext(f".//{{*}}{tag}") for tag in ("created", "creation-date", "date"))
    return root.findtext(".//{*}title") or "", next(filter(None, dates), "")


def asides(package: zipfile.ZipFile | None) -> Iterator[str]:
    """Comments, page headers and footers, and the text boxes of sheets."""
    for name in sorted(filter(_ASIDES.fullmatch, package.namelist())) if package else ():
        assert package
        yield from paragraphs(parse_xml(package.read(name)))


def paragraphs(root: Element) -> Iterator[str]:
    """Of Office Open XML, whose runs may split a word anywhere."""
    for paragraph in root.iter("{*}p", "{*}text"):
        runs = [run.text or " " for run in paragraph.iter("{*}t", "{*}br", "{*}tab")]
        yield "".join(runs) if runs else paragraph.text or ""
