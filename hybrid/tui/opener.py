"""Chooses the program that opens a hit. Commands are argument lists, and paths are absolute: never shell text."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from hybrid.errors import HybridError
from hybrid.results import Hit

# The system's opener runs scripts and launchers, so only documents go to it.
_DOCUMENTS = {".html", ".htm", ".xhtml", ".md", ".markdown", ".rst", ".txt"}
_FALLBACK_EDITORS = ("editor", "nano", "vi", "less", "notepad")
_GOTO_EDITORS = {"code", "code-insiders", "codium", "cursor"}
_COLON_EDITORS = {"subl", "zed", "hx", "helix"}
_LINELESS_EDITORS = {"notepad", "open", "xdg-open"}


class Command(NamedTuple):
    arguments: list[str]
    takes_terminal: bool


def command_for(hit: Hit) -> Command:
    chosen = os.environ.get("EDITOR") or os.environ.get("VISUAL") or ""
    viewer = _system_viewer() if hit.file.suffix.lower() in _DOCUMENTS else None
    if viewer and (hit.line is None or not chosen.strip()):
        return Command([viewer, str(hit.file)], takes_terminal=False)
    try:
        editor = shlex.split(chosen, posix=os.name == "posix") or [*filter(shutil.which, _FALLBACK_EDITORS)][:1]
    except ValueError as error:
        raise HybridError(f"$EDITOR cannot be read ({error}); check its quotes") from None
    if not editor or not shutil.which(editor[0]):
        raise HybridError(f"no editor {chosen!r} was found; set $EDITOR")
    return Command([*editor, *_at_line(Path(editor[0]).stem.lower(), str(hit.file), hit.match_line or 1)], True)


def _at_line(editor: str, file: str, line: int) -> list[str]:
    if editor in _GOTO_EDITORS:
        return ["--goto", f"{file}:{line}"]
    if editor in _COLON_EDITORS:
        return [f"{file}:{line}"]
    return [file] if editor in _LINELESS_EDITORS else [f"+{line}", file]


def _system_viewer() -> str | None:
    has_desktop = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    name = {"darwin": "open", "win32": "explorer"}.get(sys.platform, "xdg-open" if has_desktop else "")
    return shutil.which(name) if name else None
