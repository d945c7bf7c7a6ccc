"""Hands a file's bytes to the reader of its kind. Each library is imported when its format first turns up."""

import gzip
import io

from hybrid.documents import limits
from hybrid.documents.decoding import text_of
from hybrid.documents.extract import Extract
from hybrid.documents.kinds import HEAD_BYTES, kind_of, require_supported, suffix_of
from hybrid.documents.model import UnreadableFileError

_MAX_NESTING = 3  # of attachments and gzip


def read_any(data: bytes, name: str, depth: int = 0) -> list[Extract]:
    if depth > _MAX_NESTING:
        raise UnreadableFileError(f"packed more than {_MAX_NESTING} levels deep")
    require_supported(name)
    match kind := kind_of(name, data[:HEAD_BYTES]):
        case "gzip":
            inner = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.MAX_TEXT_BYTES + 1)
            limits.require_within(len(inner), limits.MAX_TEXT_BYTES, "unpacks to more")
            return read_any(inner, name[:-3] if suffix_of(name) == ".gz" else name, depth + 1)
        case "mail" | "mbox":
            from hybrid.documents.formats.mail import read_mailbox, read_message

            read = read_mailbox if kind == "mbox" else read_message
            return read(data, lambda attached, its_name: read_any(attached, its_name, depth + 1))
        case "records":
            from hybrid.documents.formats.records import read_records

            return list(read_records(text_of(data).split("\n")))
        case "text":
            from hybrid.documents.formats.plain import read_plain

            return [read_plain(data, name)]
        case "html":
            from hybrid.documents.formats.html import read_html

            return [read_html(text_of(data))]
        case "notebook":
            from hybrid.documents.formats.notebook import read_notebook

            return [read_notebook(text_of(data))]
        case "pdf":
            from hybrid.documents.formats.pages import read_pdf

            return [read_pdf(data)]
        case "djvu":
            from hybrid.documents.formats.pages import read_djvu

            return [read_djvu(data)]
        case "fb2":
            from hybrid.documents.formats.fb2 import read_fb2

            return [read_fb2(data)]
        case "office":
            from hybrid.documents.formats.office import read_office

            return [read_office(data)]
