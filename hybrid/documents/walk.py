"""Lists the files of a folder, leaving out what is hidden, ignored or a dependency."""

import contextlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import rignore

from hybrid.documents.model import UNREADABLE
from hybrid.documents.stamps import NO_STAMP, is_settled, stamp_of
from hybrid.errors import HybridError
from hybrid.locations import cache_folder, data_folder

IGNORE_FILES = (".gitignore", ".ignore", ".hybridignore")

_DEPENDENCY_FOLDERS = ("node_modules", "bower_components", "__pycache__", "site-packages", "venv", "*.egg-info")


Rules = dict[str, bool]
"""Options for the walker."""


class Entry(NamedTuple):
    path: bytes
    stamp: int = NO_STAMP
    size: int = 0
    settled: bool = True
    problem: str = ""
    """Why it cannot be read, where the walk can already tell."""
    modified: int = 0
    """In seconds since 1970."""


def require_readable(root: Path) -> None:
    """A missing root is an error and not an empty folder: its drive may only be unplugged."""
    if not _is_utf8(os.fsencode(root)):
        raise HybridError(f"the name of {root} is not UTF-8; rename it")
    try:
        if not root.is_file():
            os.scandir(root).close()
    except OSError as error:
        raise HybridError(f"cannot read {root} ({error.strerror}); check the path, or plug its drive in") from error


def walk(root: Path, start: Path) -> Iterator[Entry]:
    """The entries at or below `start` that a walk of the whole root would give."""
    rules = _rules_for(root)
    if start != root and not rules.get("read_parents_ignores", True):  # the root's own rules would be lost
        yield from (entry for entry in walk(root, root) if Path(os.fsdecode(entry.path)).is_relative_to(start))
    elif _is_reached(root, start, rules):
        own = [f"{folder}{os.sep}" for folder in (data_folder(), cache_folder()) if folder.is_relative_to(root)]
        yield from _walk(start, rules, tuple(own))


def is_reached(root: Path, path: Path) -> bool:
    """Whether a walk of the root comes to this path: no step on the way is hidden, ignored or a link."""
    return _is_reached(root, path, _rules_for(root))


def _walk(start: Path, rules: Rules, closed_folders: tuple[str, ...]) -> Iterator[Entry]:
    paths, last = _walker(start, rules) if start.is_dir() and not start.is_symlink() else iter([start]), start
    misnamed = set[bytes]()
    while True:
        try:
            last = next(paths) or last
        except StopIteration:
            break
        except OSError:  # it follows the folder that could not be listed
            yield Entry(os.fsencode(last), problem=f"{UNREADABLE}: the folder cannot be listed")
        except ValueError:  # the walker refuses the name without telling it; it lies beside or above the last path
            misnamed.update(_names_not_utf8([last, *last.parents][: len(last.parts) - len(start.parts) + 1]))
        else:
            if not (name := str(last)).startswith(closed_folders) and (entry := _entry(name)):
                if entry.problem:
                    closed_folders += (f"{last}{os.sep}",)
                yield entry
    yield from (Entry(path, problem="the name is not UTF-8; rename it") for path in misnamed)


def _is_reached(root: Path, path: Path, rules: Rules) -> bool:
    while path != root:
        if path not in _listing(path.parent, rules) or path.parent.is_symlink() or _unreadable_rules(path.parent):
            return False
        path = path.parent
    return True


def _walker(start: Path, rules: Rules, max_depth: int | None = None) -> Iterator[Path | None]:
    # Overrides outrank ignore files, where a rule such as !*/ would otherwise bring .git and .ssh back.
    overrides = ["!.*", *(f"!{name}/" for name in _DEPENDENCY_FOLDERS)]
    options: dict[str, Any] = {"require_git": False, "max_depth": max_depth, **rules}
    return rignore.walk(start, additional_ignore_paths=[".hybridignore"], overrides=overrides, **options)


def _listing(folder: Path, rules: Rules) -> Iterator[Path]:
    paths = _walker(folder, rules, max_depth=1)
    while True:
        try:
            if (path := next(paths)) and path != folder:
                yield path
        except StopIteration:
            return
        except (OSError, ValueError):
            continue


def _rules_for(root: Path) -> Rules:
    """Ignore files count everywhere, unless a catch-all leaves nothing of a folder that the user asked for.

    Source tarballs ship such a .gitignore, and so do home folders whose dotfiles are under git.
    """
    if root.is_file() or any(_listing(root, {})):
        return {}
    if _has_catch_all(root):
        return {"require_git": True}
    return {"read_parents_ignores": False} if any(map(_has_catch_all, root.parents)) else {}


def _has_catch_all(folder: Path) -> bool:
    return bool({b"*", b"/*"} & set(_read_rules(folder, ".gitignore").splitlines()))


def _unreadable_rules(folder: Path | str) -> str:
    """The walker silently drops every rule after a line that is not UTF-8, which would let private files in."""
    names = (name for name in IGNORE_FILES if not _is_utf8(_read_rules(folder, name)))
    return next((f"{UNREADABLE}: its {name} is not UTF-8; save that as UTF-8" for name in names), "")


def _read_rules(folder: Path | str, name: str) -> bytes:
    path = os.path.join(folder, name)
    with contextlib.suppress(OSError):
        if os.access(path, os.F_OK) and os.path.isfile(path):
            return Path(path).read_bytes()
    return b""


def _entry(path: str) -> Entry | None:
    name = os.fsencode(path)
    try:
        status = os.lstat(name)
    except FileNotFoundError:
        return None
    except OSError as error:
        return Entry(name, problem=f"{UNREADABLE}: {error.strerror}")
    if stat.S_ISREG(status.st_mode):
        return Entry._make((name, stamp_of(status), status.st_size, is_settled(status), "", int(status.st_mtime)))
    if stat.S_ISDIR(status.st_mode):
        return Entry(name, problem=problem) if (problem := _unreadable_rules(path)) else None
    # A link may lead to a hidden or ignored file, and the watcher would not hear of changes behind it.
    return Entry(name, problem="links are not followed" if stat.S_ISLNK(status.st_mode) else "not a regular file")


def _names_not_utf8(folders: list[Path]) -> Iterator[bytes]:
    for folder in map(os.fsencode, folders):
        with contextlib.suppress(OSError):
            yield from (os.path.join(folder, name) for name in os.listdir(folder) if not _is_utf8(name))


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data
