"""Chooses the program that opens a hit. Commands are argument lists, and paths are absolute: never shell text."""

import contextlib
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from textual.app import App

from hybrid.errors import HybridError
from hybrid.results import Hit

# The system's opener runs scripts and launchers, so only documents go to it.
_NOTES = {".md", ".markdown", ".rst", ".txt", ".html", ".htm", ".xhtml", ".eml", ".fb2"}
_BINARY_DOCUMENT_NAMES = """
.pdf .djvu .djv .epub .fbz .mobi .zip .rtf .doc .docx .odt .ppt .pptx .odp .xls .xlsx .ods
.png .jpg .jpeg .gif .mp3 .mp4
"""
_BINARY_DOCUMENTS = set(_BINARY_DOCUMENT_NAMES.split())
_PAGE_OPTIONS = {"evince": "-i", "papers": "-i", "atril": "-i", "xreader": "-i", "okular": "-p", "zathura": "-P"}
_FALLBACK_EDITORS = ("editor", "nano", "vi", "less", "notepad")
_GOTO_EDITORS = {"code", "code-insiders", "codium", "cursor"}
_COLON_EDITORS = {"subl", "zed", "hx", "helix"}
_LINELESS_EDITORS = {"notepad", "open", "xdg-open"}


class Command(NamedTuple):
    arguments: list[str]
    takes_terminal: bool


def command_for(hit: Hit) -> Command:
    if not os.path.exists(hit.file):  # an editor would make an empty one
        raise HybridError(f"{hit.file} has been moved or deleted")
    chosen = os.environ.get("EDITOR") or os.environ.get("VISUAL") or ""
    suffix, viewer = hit.file.suffix.lower(), _system_viewer()
    if suffix in _BINARY_DOCUMENTS:
        if viewer is None:
            raise HybridError(f"there is no desktop to open {hit.file} on")
        at_page = _viewer_at_page(hit.location.label) if suffix == ".pdf" and hit.location.kind == "page" else None
        return Command([*(at_page or [viewer]), str(hit.file)], takes_terminal=False)
    if viewer and suffix in _NOTES and (hit.line is None or not chosen.strip()):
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


def _viewer_at_page(page: str) -> list[str] | None:
    """The desktop's own choice for PDF, if it is one that takes a page."""
    if not shutil.which("xdg-mime"):
        return None
    asked = subprocess.run(
        ["xdg-mime", "query", "default", "application/pdf"], capture_output=True, text=True, check=False
    )
    viewers = (name for name in _PAGE_OPTIONS if name in asked.stdout.lower() and shutil.which(name))
    return next(([name, _PAGE_OPTIONS[name], page] for name in viewers), None)


def _system_viewer() -> str | None:
    has_desktop = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    name = {"darwin": "open", "win32": "explorer"}.get(sys.platform, "xdg-open" if has_desktop else "")
    return shutil.which(name) if name else None


def run_command(app: App[str], arguments: list[str], takes_terminal: bool) -> None:
    if not takes_terminal:
        nowhere = subprocess.DEVNULL
        subprocess.Popen(arguments, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
        return
    failure = None
    with contextlib.nullcontext() if app.is_headless else app.suspend():
        try:  # an exception that left this block would leave the terminal suspended
            subprocess.run(arguments, check=False)
        except OSError as error:
            failure = error
        except KeyboardInterrupt:
            pass
    if failure:
        raise failure
