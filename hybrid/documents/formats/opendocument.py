"""What the converters leave out of OpenDocument files, or get wrong: comments, page headers and slides."""

import zipfile
from collections.abc import Iterator

from lxml import etree

from hybrid.documents.extract import ExtractBuilder
from hybrid.documents.formats.package import Element, parse_xml, with_part

_CONTENT, _STYLES, _MANIFEST = "content.xml", "styles.xml", "META-INF/manifest.xml"


def is_encrypted(package: zipfile.ZipFile) -> bool:
    return _MANIFEST in package.namelist() and b"encryption-data" in package.read(_MANIFEST)


def take_asides(package: zipfile.ZipFile) -> tuple[bytes, list[str]]:
    """The file without its comments, which a converter would glue to the word before; and those, and the headers."""
    content = parse_xml(package.read(_CONTENT))
    holders = list(content.iter("{*}annotation"))
    if _STYLES in package.namelist() and content.find("{*}body/{*}text") is not None:
        holders += parse_xml(package.read(_STYLES)).iter("{*}master-page")
    asides = [text for holder in holders for text in _paragraphs(holder)]
    etree.strip_elements(content, "{*}annotation", with_tail=False)
    return with_part(package, _CONTENT, etree.tostring(content)), asides


def add_slides(builder: ExtractBuilder, package: zipfile.ZipFile) -> None:
    for number, slide in enumerate(parse_xml(package.read(_CONTENT)).iterfind("{*}body/{*}presentation/{*}page"), 1):
        titles = (frame for frame in slide.iter("{*}frame") if "title" in frame.attrib.values())
        builder.slide(number, " ".join(text for frame in titles for text in _paragraphs(frame)), _paragraphs(slide))


def _paragraphs(holder: Element) -> Iterator[str]:
    for paragraph in holder.iter("{*}p", "{*}h"):
        for gap in paragraph.iter("{*}s", "{*}tab", "{*}line-break"):
            gap.text = " "
        yield "".join(map(str, paragraph.itertext()))
