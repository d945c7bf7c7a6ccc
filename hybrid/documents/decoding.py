"""Bytes to text."""

import re

import chardet

from hybrid.documents.model import UnreadableFileError

# Among all that chardet knows, a short Russian note can pass for Greek or Hebrew, and ASCII for UTF-7.
_ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1251 koi8-r cp866 cp1252 gb18030 shift_jis euc-kr"
)

_HEAD = 256  # of ASCII or UTF-8, which is enough to tell text from data
_CONTROL = re.compile(rb"[\0-\b\x0e-\x1f]")
_TERMINAL_CODES = bytes.maketrans(b"\a\b\x1a\x1b", b"    ")

# The capitals of CP1251 are the small letters of KOI8-R, and the other way round.
_OTHER_CASE = bytes(byte ^ 0x20 if byte >= 0xC0 else byte for byte in range(256))
_RUSSIAN_WORD = re.compile(rb"[\xc0-\xff]{3}")


def text_of(data: bytes) -> str:
    """Every kind of line end becomes a newline."""
    text = data.decode(require_encoding(data), "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def require_encoding(data: bytes) -> str:
    if data.isascii() and b"\0" not in data and not _CONTROL.search(data, 0, _HEAD):
        return "utf-8"  # there is nothing to detect, and asking takes as long as indexing a page
    guesses = [
        chardet.detect(
            sample.translate(_TERMINAL_CODES), max_bytes=len(sample) + 1, include_encodings=_ENCODINGS.split()
        )
        for sample in _samples(data)
    ]
    as_it_is, in_other_case = guesses[0], guesses[-1]  # capitals are rare, so they must win clearly
    encoding = (in_other_case if in_other_case["confidence"] > 1.25 * as_it_is["confidence"] else as_it_is)["encoding"]
    if encoding is None:
        raise UnreadableFileError("not text")
    return "utf-8" if encoding == "ascii" else encoding  # of a long file of records, this was only the head


def _samples(data: bytes) -> list[bytes]:
    """Without what misleads the detector: a stray byte in UTF-8, ASCII that drowns a few Russian lines, capitals."""
    if b"\0" in data:
        return [data]
    valid = data.decode(errors="ignore")
    cleaned = valid.encode()
    if data.isascii():
        return [data[:_HEAD]]
    if len(cleaned) - len(valid) > 8 * (len(data) - len(cleaned)):
        return [f"{valid[:_HEAD]}é".encode()]  # a letter in UTF-8 outweighs what the head may declare
    lines = b"\n".join(line for line in data.splitlines() if not line.isascii())
    return [lines, lines.translate(_OTHER_CASE)] if _RUSSIAN_WORD.search(lines) else [lines]
