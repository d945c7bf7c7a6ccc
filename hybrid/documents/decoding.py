"""Bytes to text."""

import io

import chardet

from hybrid.documents.model import UnreadableFileError

_TERMINAL_CODES = bytes.maketrans(b"\a\b\x1b", b"   ")


def text_of(data: bytes) -> str:
    """Every kind of line end becomes a newline."""
    return io.TextIOWrapper(io.BytesIO(data), require_encoding(data), "replace").read()


def require_encoding(data: bytes) -> str:
    """Nobody saves files as UTF-7, but ASCII with a few plus signs can pass for it."""
    sample = _without_noise(data)
    found = chardet.detect(sample, max_bytes=len(sample) + 1, prefer_superset=True, exclude_encodings=["utf-7"])
    if found["encoding"] is None:
        raise UnreadableFileError("not text")
    return found["encoding"]


def _without_noise(data: bytes) -> bytes:
    """Logs hold colour codes, which would make them binary, and stray bytes, which would rule UTF-8 out."""
    valid = data.decode(errors="ignore")
    cleaned = valid.encode()
    is_nearly_utf8 = len(cleaned) - len(valid) > 8 * (len(data) - len(cleaned))
    return (cleaned if is_nearly_utf8 else data).translate(_TERMINAL_CODES)
