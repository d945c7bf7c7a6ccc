"""Messages and mailboxes. Each message is a document, with the text of its attachments."""

import contextlib
import email
import email.policy
import email.utils
import re
from collections.abc import Callable, Iterator
from email.message import EmailMessage

from hybrid.documents.decoding import text_of
from hybrid.documents.extract import Extract, ExtractBuilder
from hybrid.documents.formats.html import read_html
from hybrid.documents.formats.plain import without_base64

ReadAttachment = Callable[[bytes, str], list[Extract]]

# The mailbox module takes only a path, and cuts at any line that starts with "From ".
_SEPARATOR = re.compile(rb"^From (?:- ?|[^\n]*\d:\d\d[^\n]*)\r?\n(?=[!-9;-~]+:)", re.MULTILINE)
_TRANSFER_ENCODING = "Content-Transfer-Encoding"
_READ_AS_TEXT = ("text", "multipart")  # a multipart has text of its own when its boundary is wrong
_HEADERS = ("From", "To", "Cc")


def read_mailbox(data: bytes, read_attachment: ReadAttachment) -> list[Extract]:
    extracts = []
    data = data if b"\n" in data else data.replace(b"\r", b"\n")
    for number, source in enumerate(filter(bytes.strip, _SEPARATOR.split(data)), 1):
        try:
            (extract,) = read_message(source, read_attachment, number)
        except Exception:  # the email package fails in many ways on bad headers; one message must not cost the rest
            extract = Extract(note="a damaged message")
        extract.id = f"#{number}"
        extracts.append(extract)
    return extracts


def read_message(data: bytes, read_attachment: ReadAttachment, number: int = 1) -> list[Extract]:
    message, builder = (
        email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default),
        ExtractBuilder(),
    )
    subject, date = _header(message, "Subject"), ""
    builder.place("message", number)
    builder.paragraph("\n".join(filter(None, [subject, *(_header(message, name) for name in _HEADERS)])))
    for text in _texts(message, read_attachment):
        builder.paragraph(without_base64(text.replace("\r\n", "\n")))
    with contextlib.suppress(ValueError):
        date = email.utils.parsedate_to_datetime(_header(message, "Date")).isoformat()
    return [builder.finish(subject, date)]


def _header(message: EmailMessage, name: str) -> str:
    raw = next((value for key, value in message.raw_items() if key.lower() == name.lower()), "")
    if not raw.isascii():  # old mailers put the body's encoding straight into headers
        raw = _decode(raw.encode(errors="surrogateescape"), "utf-8", message.get_content_charset())
    return str(email.policy.default.header_fetch_parse("Subject", raw))  # as plain text: addresses are often malformed


def _texts(part: EmailMessage, read_attachment: ReadAttachment) -> Iterator[str]:
    if encoding := part.get(_TRANSFER_ENCODING):  # with a trailing space, the email package would not decode it
        part.replace_header(_TRANSFER_ENCODING, str(encoding).strip())
    content = part.get_payload() if part.is_multipart() else part.get_payload(decode=True)
    if isinstance(content, list):
        if part.get_content_maintype() == "message":  # forwarded
            yield from (_header(each, "Subject") for each in content if isinstance(each, EmailMessage))
        versions = (list(_texts(each, read_attachment)) for each in content if isinstance(each, EmailMessage))
        if part.get_content_subtype() == "alternative":  # the same text twice, unless one only points to the other
            yield from max(versions, key=lambda texts: len("".join(texts).split()), default=[])
        else:
            yield from (text for texts in versions for text in texts)
    elif isinstance(content, bytes) and part.get_content_maintype() in _READ_AS_TEXT and not part.get_filename():
        text = _decode(content, part.get_content_charset()).replace("\r\n", "\n")
        text = text.replace(" \n", "") if str(part.get_param("delsp")).lower() == "yes" else text
        yield read_html(text).text if part.get_content_subtype() == "html" else text
    elif isinstance(content, bytes) and (name := part.get_filename()):
        yield name
        with contextlib.suppress(Exception):  # its name still finds it
            yield from [extract.text for extract in read_attachment(content, name)]


def _decode(data: bytes, *charsets: str | None) -> str:
    for charset in charsets:
        with contextlib.suppress(LookupError, UnicodeError):
            if charset and charset != "iso-8859-1":  # the label that mailers put on anything
                return data.decode(charset)
    return text_of(data)
