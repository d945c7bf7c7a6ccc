"""Word-processor files, slides, spreadsheets and EPUB."""

import io
from collections.abc import Iterable, Iterator

import anydoc

from hybrid.documents.extract import Extract, ExtractBuilder
from hybrid.documents.formats import package
from hybrid.documents.formats.fb2 import read_fb2
from hybrid.documents.kinds import suffix_of
from hybrid.documents.model import ENCRYPTED, UnreadableFileError

_SLIDE_PARTS = ("/notesSlide", "/comments", "/diagramData", "/chart")
_ENCRYPTED_PACKAGE = "EncryptedPackage".encode("utf-16-le")  # the name of a stream


def read_office(data: bytes) -> Extract:
    parts = package.open_package(data)
    if parts and any(suffix_of(part) == ".fb2" for part in parts.namelist()):
        return read_fb2(data)
    if not parts and _ENCRYPTED_PACKAGE in data:
        raise UnreadableFileError(ENCRYPTED)
    builder, kind = ExtractBuilder(), anydoc.format_from_bytes(data)
    try:
        if kind == "pptx":
            _add_slides(builder, data)
        elif kind in ("xlsx", "ods"):
            _add_sheets(builder, data)
        elif kind:
            document = anydoc.to_document(data, kind)
            _add_blocks(builder, document.blocks, has_chapters=kind == "epub")
            _add_notes(builder, (_text_of(note.blocks) for note in document.notes))
        else:
            is_other_container = data.startswith((b"PK", b"\xd0\xcf"))
            raise UnreadableFileError(
                "not a supported document" if is_other_container else "damaged: not an office file"
            )
    except anydoc.EncryptedError as error:
        raise UnreadableFileError(ENCRYPTED) from error
    _add_notes(builder, package.asides(parts))
    return builder.finish(*package.title_and_date(parts))


def _add_notes(builder: ExtractBuilder, notes: Iterable[str]) -> None:
    """They stand at the end, and must not seem part of the last section or sheet."""
    if texts := [note for note in dict.fromkeys(notes) if note.strip()]:
        builder.place("section", "notes")
        builder.end_sections()
        builder.paragraph("\n\n".join(texts))


def _add_slides(builder: ExtractBuilder, data: bytes) -> None:
    from pptx import Presentation

    for number, slide in enumerate(Presentation(io.BytesIO(data)).slides, 1):
        builder.place("slide", number)
        title = slide.shapes.title.text.replace("\v", " ") if slide.shapes.title is not None else ""
        builder.end_sections()
        builder.heading(title, 1)
        # Speaker's notes, comments, diagrams and charts are parts of their own.
        related = (link for link in slide.part.rels.values() if link.reltype.endswith(_SLIDE_PARTS))
        roots = [slide.element, *(package.parse_xml(link.target_part.blob) for link in related)]
        builder.paragraph(
            "\n".join(text for root in roots for text in package.paragraphs(root) if text.strip() and text != title)
        )


def _add_sheets(builder: ExtractBuilder, data: bytes) -> None:
    from python_calamine import CalamineWorkbook, PasswordError

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError as error:
        raise UnreadableFileError(ENCRYPTED) from error
    for name in book.sheet_names:
        rows = (
            "\t".join(_cell_text(cell) for cell in row if cell != "")
            for row in book.get_sheet_by_name(name).to_python()
        )
        if text := "\n".join(filter(None, rows)):
            builder.place("sheet", name)
            builder.paragraph(f"{name}\n{text}")


def _cell_text(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _add_blocks(builder: ExtractBuilder, blocks: list[anydoc.Block], has_chapters: bool) -> None:
    for block in blocks:
        text = _text_of([block])
        if block.kind != "heading":
            builder.paragraph(text)
        elif text.strip():
            if has_chapters:
                builder.place("chapter", text)
            builder.heading(text, block.level or 1)


def _text_of(blocks: list[anydoc.Block]) -> str:
    return "\n".join(line for block in blocks for line in _lines(block) if line.strip())


def _lines(block: anydoc.Block) -> Iterator[str]:
    if block.table:
        for row in block.table.grid:
            yield "\t".join(filter(None, (_text_of(slot.cell.blocks) for slot in row if slot.cell)))
    elif block.list:
        yield from (_text_of(item.blocks) for item in block.list.items)
    elif block.kind == "heading" or not _is_navigation(block.content or []):
        yield block.text or _text_of(block.blocks or []) or _inline_text(block.content or [])


def _is_navigation(content: list[anydoc.Inline]) -> bool:
    """A line of a table of contents: nothing but links within the document."""
    shown = [inline for inline in content if _inline_text([inline]).strip()]
    return bool(shown) and all(inline.target and inline.target.kind == "anchor" for inline in shown)


def _inline_text(content: list[anydoc.Inline]) -> str:
    return "".join(
        "\n"
        if inline.kind == "line_break"
        else f" {inline.alt} "
        if inline.alt
        else inline.text or _inline_text(inline.content or [])
        for inline in content
    )
