"""Word-processor files, slides and spreadsheets."""

import io
import zipfile
from collections.abc import Iterator

import anydoc

from hybrid.documents.extract import Extract, ExtractBuilder
from hybrid.documents.formats import opendocument, package
from hybrid.documents.formats.epub import read_epub
from hybrid.documents.formats.fb2 import read_fb2
from hybrid.documents.kinds import suffix_of
from hybrid.documents.model import ENCRYPTED, UnreadableFileError

_SLIDE_PARTS = ("/notesSlide", "/comments", "/diagramData", "/chart")
_ENCRYPTED_PACKAGE = "EncryptedPackage".encode("utf-16-le")  # the name of a stream
_WORD_BODY, _NO_BREAK_HYPHEN = "word/document.xml", b"<w:noBreakHyphen/>"


def read_office(data: bytes) -> Extract:
    """For any zip, OLE or RTF file."""
    parts, kind = package.open_package(data), anydoc.format_from_bytes(data)
    if opendocument.is_encrypted(parts) if parts else _ENCRYPTED_PACKAGE in data:
        raise UnreadableFileError(ENCRYPTED)
    if parts and kind == "epub":
        return read_epub(parts)
    if parts and kind is None and any(suffix_of(part) == ".fb2" for part in parts.namelist()):
        return read_fb2(data)
    if kind is None:
        is_container = data.startswith((b"PK", b"\xd0\xcf"))
        raise UnreadableFileError("not a supported document" if is_container else "damaged: not an office file")

    builder = ExtractBuilder()
    try:
        notes = [*_add_body(builder, data, kind, parts), *package.asides(parts)]
    except anydoc.EncryptedError as error:
        raise UnreadableFileError(ENCRYPTED) from error
    if texts := [note for note in dict.fromkeys(notes) if note.strip()]:
        builder.place("section", "notes")  # they must not seem part of the last section or sheet
        builder.end_sections()
        builder.paragraph("\n\n".join(texts))
    return builder.finish(*package.title_and_date(parts))


def _add_body(builder: ExtractBuilder, data: bytes, kind: "anydoc.Format", parts: zipfile.ZipFile | None) -> list[str]:
    """Returns the notes and comments that belong after it."""
    notes: list[str] = []
    if parts and kind in ("odt", "ods"):
        data, notes = opendocument.take_asides(parts)
    elif parts and _WORD_BODY in parts.namelist() and _NO_BREAK_HYPHEN in (body := parts.read(_WORD_BODY)):
        data = package.with_part(parts, _WORD_BODY, body.replace(_NO_BREAK_HYPHEN, b"<w:t>-</w:t>"))  # else dropped
    elif kind == "rtf":
        data = data.replace(rb"{\*\annotation", rb"{\footnote")  # the converter keeps footnotes, but not comments

    if kind == "pptx":
        _add_slides(builder, data)
    elif parts and kind == "odp":
        opendocument.add_slides(builder, parts)
    elif kind in ("xlsx", "ods"):
        _add_sheets(builder, data)
    else:
        document = anydoc.to_document(data, kind)
        for block in document.blocks:
            if block.kind == "heading" and kind != "ppt":  # without its slides' ends, a title would claim the next
                builder.heading(_text_of([block]), block.level or 1)
            else:
                builder.paragraph(_text_of([block]))
        notes += (_text_of(note.blocks) for note in document.notes)
    return notes


def _add_slides(builder: ExtractBuilder, data: bytes) -> None:
    from pptx import Presentation

    for number, slide in enumerate(Presentation(io.BytesIO(data)).slides, 1):
        title = slide.shapes.title.text.replace("\v", " ") if slide.shapes.title is not None else ""
        # Speaker's notes, comments, diagrams and charts are parts of their own.
        related = (link for link in slide.part.rels.values() if link.reltype.endswith(_SLIDE_PARTS))
        roots = [slide.element, *(package.parse_xml(link.target_part.blob) for link in related)]
        builder.slide(number, title, (text for root in roots for text in package.paragraphs(root)))


def _add_sheets(builder: ExtractBuilder, data: bytes) -> None:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except CalamineError:
        anydoc.to_document(data)  # unlike calamine, it tells an encrypted file from a damaged one
        raise
    for name in book.sheet_names:
        rows = book.get_sheet_by_name(name).to_python()
        lines = ("\t".join(_cell_text(cell) for cell in row if cell != "") for row in rows)
        if text := "\n".join(filter(None, lines)):
            builder.place("sheet", name)
            builder.paragraph(f"{name}\n{text}")


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() and abs(cell) < 1e20 else f"{cell:.15g}"
    return str(cell)


def _text_of(blocks: list[anydoc.Block]) -> str:
    return "\n".join(line for block in blocks for line in _lines(block) if line.strip())


def _lines(block: anydoc.Block) -> Iterator[str]:
    if block.table:
        for row in block.table.grid:
            yield "\t".join(filter(None, (_text_of(slot.cell.blocks) for slot in row if slot.cell)))
    elif block.list:
        yield from (_text_of(item.blocks) for item in block.list.items)
    else:
        yield block.text or _text_of(block.blocks or []) or _inline_text(block.content or [])


def _inline_text(content: list[anydoc.Inline]) -> str:
    return "".join(
        "\n"
        if inline.kind == "line_break"
        else f" {inline.alt} "
        if inline.alt
        else inline.text or _inline_text(inline.content or [])
        for inline in content
    )
