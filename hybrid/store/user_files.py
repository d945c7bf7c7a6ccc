"""Reads and writes the files that the user may also edit by hand."""

from pathlib import Path

from hybrid.documents.decoding import require_encoding, text_of
from hybrid.documents.model import UnreadableFileError
from hybrid.errors import HybridError
from hybrid.store import disk


def write_user_file(path: Path, content: str | bytes) -> None:
    """A link, as into a folder of dotfiles, stays a link."""
    path = path.resolve()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    disk.replace_file(path, [content.encode() if isinstance(content, str) else content])


def read_lines(path: Path) -> list[str]:
    """Empty if the file is not there."""
    try:
        text = text_of(data) if path.exists() and (data := path.read_bytes()) else ""
    except UnreadableFileError as error:
        raise HybridError(f"cannot read {path} ({error}); mend or remove it") from error
    return text.removesuffix("\n").split("\n") if text else []


def add_line(path: Path, line: str) -> None:
    _write_lines(path, [*read_lines(path), line])


def remove_line(path: Path, line: str) -> None:
    """Its last copy, so that what was edited meanwhile stays."""
    lines = read_lines(path)[::-1]
    if line in lines:
        lines.remove(line)
        _write_lines(path, lines[::-1])


def _write_lines(path: Path, lines: list[str]) -> None:
    """With the file's own line ends, and in its own encoding if that can hold the lines."""
    before = path.read_bytes() if path.exists() else b""
    text = "".join(line + ("\r\n" if b"\r" in before else "\n") for line in lines)
    try:
        write_user_file(path, text.encode("utf-8" if before.isascii() else require_encoding(before)))
    except UnicodeEncodeError:
        write_user_file(path, text)
