"""Bytes to text."""

import io

import chardet

_TERMINAL_CODES = bytes.maketrans(b"\a\b\x1b", b"   ")


def detect_encoding(data: bytes) -> str | None:
    """None for binary data. A log in colour is text, so its escape codes are kept from the detector."""
    return chardet.detect(data.translate(_TERMINAL_CODES), max_bytes=len(data) + 1, prefer_superset=True)["encoding"]


def decode(data: bytes, encoding: str) -> str:
    """Every kind of line end becomes a newline. NUL, which separates stored fields, becomes a space."""
    return io.TextIOWrapper(io.BytesIO(data), encoding, "replace").read().replace("\0", " ")
