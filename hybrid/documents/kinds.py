"""Tells a file's format from its first bytes and, failing that, from its name."""

import functools
import re
from typing import Literal

from hybrid.documents.model import UnreadableFileError

Kind = Literal["text", "records", "html", "pdf", "office", "fb2", "mail", "mbox", "notebook", "djvu", "gzip"]

HEAD_BYTES = 2048

# Read in the indexing process itself: no parser that could crash or hang comes near them.
PLAIN_KINDS = ("text", "records")

_SUFFIXES: dict[Kind, str] = {
    "records": ".jsonl .ndjson",
    "html": ".html .htm .xhtml",
    "pdf": ".pdf",
    "office": ".docx .docm .dotx .odt .epub .pptx .pptm .ppsx .odp .xlsx .xlsm .xlsb .ods",
    "fb2": ".fb2 .fb2.zip .fbz",
    "mail": ".eml",
    "mbox": ".mbox",
    "notebook": ".ipynb",
    "djvu": ".djvu .djv",
    "gzip": ".gz",
}
_BY_SUFFIX = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_OLD_OFFICE = (".doc", ".xls", ".ppt", ".pps", ".rtf")  # often HTML or plain text under another name

_SIGNATURES: dict[bytes, Kind] = {
    b"%PDF-": "pdf",
    b"PK\3\4": "office",
    b"\xd0\xcf\x11\xe0": "office",
    b"{\\rtf": "office",
    b"AT&TFORM": "djvu",
    b"\x1f\x8b": "gzip",
}
_OPENINGS: dict[Kind, re.Pattern[bytes]] = {
    "fb2": re.compile(rb"\A\W{0,8}\?xml[^>]*>\s*<FictionBook"),
    "html": re.compile(rb"\A\W{0,8}(?:!doctype html|(?<=<)html)\b", re.IGNORECASE),
    "mbox": re.compile(rb"\AFrom \S+ .*\d{4}.*\n[\w-]+: "),
    "mail": re.compile(rb"\A(?=(?:[\w-]++:.*+\n|[ \t].*+\n){2})(?=(?s:.*?)^(?:From: .*@|Received: ))", re.MULTILINE),
}

_MAILDIR_NAME = re.compile(r"\d{10}\.[A-Z]?\d[^.]*[P_]\d[^.]*\.")

_UNSUPPORTED_SUFFIXES = """
.7z .a .aac .apk .avi .azw .azw3 .bin .bmp .bz2 .class .deb .dll .dmg .dylib .exe .flac .gif .heic .ico .iso .jar .jpeg
.jpg .m4a .mkv .mobi .mov .mp3 .mp4 .npy .o .ogg .otf .png .psd .pyc .rar .rpm .so .sqlite .svg .tar .tar.gz .tgz .tif
.tiff .ttf .wav .webm .webp .whl .woff .woff2 .xz .zip .zst
"""
_UNSUPPORTED = frozenset(_UNSUPPORTED_SUFFIXES.split())


@functools.lru_cache(maxsize=16)  # asked of the same name at every step of reading a file
def suffix_of(name: str) -> str:
    """In lower case. Empty where the part after the last dot is not one, as in the names of a Maildir."""
    match = re.search(r"(?:\.fb2\.zip|\.tar\.gz|\.[a-z0-9]{1,8})$", name.lower())
    return match[0] if match and not _MAILDIR_NAME.match(name) else ""


def without_suffix(name: str) -> str:
    """Converted files often have two, as in report.docx.pdf."""
    bare = name[: len(name) - len(suffix_of(name))]
    inner = suffix_of(bare)
    return bare[: -len(inner)] if inner in (*_BY_SUFFIX, *_OLD_OFFICE, ".md", ".rst", ".txt") else bare


def is_supported(name: str) -> bool:
    return suffix_of(name) not in _UNSUPPORTED


def require_supported(name: str) -> None:
    if not is_supported(name):
        raise UnreadableFileError(f"{suffix_of(name)} files are not supported")


def kind_of(name: str, head: bytes) -> Kind:
    suffix = suffix_of(name)
    named = _BY_SUFFIX.get(suffix)
    if named == "fb2":
        return named
    if head.startswith(tuple(_SIGNATURES)):
        return next(kind for signature, kind in _SIGNATURES.items() if head.startswith(signature))
    if named is None and suffix in ("", ".xml", *_OLD_OFFICE):
        named = next((kind for kind, opening in _OPENINGS.items() if opening.match(head)), None)
    return named or "text"


def looks_parsed(name: str) -> bool:
    """By the name alone."""
    return suffix_of(name) in _OLD_OFFICE or kind_of(name, b"") not in PLAIN_KINDS
