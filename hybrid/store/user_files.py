"""Writes the files that the user may also edit by hand."""

from pathlib import Path

from hybrid.documents.decoding import text_of
from hybrid.documents.model import UnreadableFileError
from hybrid.errors import HybridError
from hybrid.store import disk


def write_user_file(path: Path, text: str) -> None:
    """A link, as into a folder of dotfiles, stays a link."""
    path = path.resolve()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    disk.replace_file(path, [text.encode()])


def add_line(path: Path, line: str) -> None:
    write_user_file(path, "".join(f"{each}\n" for each in (*_lines(path), line)))


def remove_line(path: Path, line: str) -> None:
    """Its last copy, so that what was edited meanwhile stays."""
    lines = _lines(path)[::-1]
    if line in lines:
        lines.remove(line)
        write_user_file(path, "".join(f"{each}\n" for each in reversed(lines)))


def _lines(path: Path) -> list[str]:
    try:
        text = text_of(data) if path.exists() and (data := path.read_bytes()) else ""
    except UnreadableFileError as error:
        raise HybridError(f"cannot read {path} ({error}); mend or remove it") from error
    return text.removesuffix("\n").split("\n") if text else []
