"""PDF and DjVu: the text layer, page by page."""

import ctypes
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import pypdfium2
import pypdfium2.raw as pdfium

from hybrid.documents.extract import Extract, ExtractBuilder, Heading
from hybrid.documents.model import ENCRYPTED, UnreadableFileError

# U+FFFE is PDFium's mark for a hyphen at a line end, after which it has joined the lines.
_HYPHENATED = re.compile(r"\b(\w++)(?:\ufffe|(?<!\d)[-\u2010\u00ad] ?\n(?=[a-zа-яё]))(?=(\w*+))")
_COMPOUND = re.compile(r"\b(\w++)-(?=(\w++))")
_NOT_A_TITLE = re.compile(r"untitled|microsoft word|.*\.\w{3,4}$", re.IGNORECASE)

Outline = dict[int, list[tuple[int, str]]]
"""By page number: the levels and titles of the sections that start there."""


def read_pdf(data: bytes) -> Extract:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise UnreadableFileError(ENCRYPTED) from error
        raise
    with document:
        outline: Outline = defaultdict(list)
        for bookmark in document.get_toc():
            if (target := bookmark.get_dest()) and (index := target.get_index()) is not None:
                outline[index + 1].append((bookmark.level, bookmark.get_title()))
        title = document.get_metadata_value("Title")
        pages = (_pdf_page(document, index) for index in range(len(document)))
        return _join(
            pages, outline, "" if _NOT_A_TITLE.match(title) else title, document.get_metadata_value("CreationDate")
        )


def read_djvu(data: bytes) -> Extract:
    import djvu_rs

    document = djvu_rs.Document.from_bytes(data)
    return _join((document.page(index).text() or "" for index in range(document.page_count())), {}, "", "")


def _join(pages: Iterable[str], outline: Outline, title: str, date: str) -> Extract:
    builder, blank, number = ExtractBuilder(), 0, 0
    texts = [page.replace("\r\n", "\n") for page in pages]
    compounds = set(_COMPOUND.findall("\n".join(texts).lower()))

    def rejoin(split: re.Match[str]) -> str:
        """The hyphen stays if the document has the same word with it elsewhere."""
        return split[1] + "-" * ((split[1].lower(), split[2].lower()) in compounds)

    for number, page in enumerate(texts, 1):
        text = _HYPHENATED.sub(rejoin, page).replace("\ufffe", "")
        blank += not text.strip()
        builder.place("page", number)
        builder.paragraph(text, list(_headings_on(text, outline.get(number, []))))
    if blank == number:
        raise UnreadableFileError(f"scanned: no text on {'its page' if number == 1 else f'its {number:,} pages'}")
    return builder.finish(title, date, f"no text on {blank:,} of {number:,} pages" if blank else "")


def _headings_on(text: str, sections: list[tuple[int, str]]) -> Iterator[Heading]:
    """An outline knows only the page, so each title is looked for at the end of a line there."""
    at = 0
    for level, title in sections:
        found = text.find(f"{title.strip()}\n", at) if title.strip() else -1
        start = max(text.rfind("\n", 0, found) + 1, at) if found >= 0 else at
        at = found + len(title.strip()) if found >= 0 else at
        yield Heading(start, at, level, title)


def _pdf_page(document: pypdfium2.PdfDocument, index: int) -> str:
    try:
        page = document[index]
    except pypdfium2.PdfiumError:  # one broken page counts as one without text
        return ""
    text = "\n\n".join([page.get_textpage().get_text_range(), *filter(None, _comments(page))])
    page.close()
    return text


def _comments(page: pypdfium2.PdfPage) -> Iterator[str]:
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        if pdfium.FPDFAnnot_GetSubtype(annotation) not in (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP):
            size = pdfium.FPDFAnnot_GetStringValue(annotation, b"Contents", None, 0)
            buffer = (ctypes.c_ushort * (size // 2))()
            pdfium.FPDFAnnot_GetStringValue(annotation, b"Contents", buffer, size)
            yield bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")
        pdfium.FPDFPage_CloseAnnot(annotation)
