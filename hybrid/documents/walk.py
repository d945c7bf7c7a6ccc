"""Lists the files of a folder, leaving out what is hidden, ignored or a dependency."""

import contextlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import rignore

from hybrid.documents.stamps import NO_STAMP, is_settled, stamp_of
from hybrid.errors import HybridError
from hybrid.locations import cache_folder, data_folder

IGNORE_FILES = (".gitignore", ".ignore", ".hybridignore")

_DEPENDENCY_FOLDERS = ("node_modules", "bower_components", "__pycache__", "site-packages", "venv", "*.egg-info")


class Entry(NamedTuple):
    path: bytes
    stamp: int = NO_STAMP
    size: int = 0
    settled: bool = True
    problem: str = ""
    """Why it cannot be read, where the walk can already tell."""


def require_readable(root: Path) -> None:
    """A missing root is an error and not an empty folder: its drive may only be unplugged."""
    try:
        if not root.is_file():
            os.scandir(root).close()
    except OSError as error:
        raise HybridError(f"cannot read {root} ({error.strerror}); check the path, or plug its drive in") from error


def walk(root: Path, start: Path) -> Iterator[Entry]:
    """The entries at or below `start` that a walk of the whole root would give."""
    if not is_reached(root, start):
        return
    if start != root and (start.is_symlink() or not start.is_dir()):
        yield from _entry(start)
        return
    own_folders = tuple(
        f"{folder}{os.sep}" for folder in (data_folder(), cache_folder()) if folder.is_relative_to(root)
    )
    paths, last = _walker(root, start), start
    misnamed = set[bytes]()
    while True:
        try:
            last = next(paths) or last
        except StopIteration:
            break
        except OSError:  # it follows the folder that could not be listed
            yield Entry(os.fsencode(last), problem="the folder cannot be read")
        except ValueError:  # the walker refuses the name without telling it; it lies beside or above the last path
            misnamed.update(_names_not_utf8([last, *last.parents][: len(last.parts) - len(start.parts) + 1]))
        else:
            if not str(last).startswith(own_folders):
                yield from _entry(last)
    yield from (Entry(path, problem="the name is not UTF-8; rename it") for path in misnamed)


def is_reached(root: Path, path: Path) -> bool:
    """Whether a walk of the root comes to this path: no step on the way is hidden, ignored or a link."""
    while path != root:
        siblings = _walker(root, path.parent, max_depth=1)
        found = None
        while found != path:
            try:
                found = next(siblings)
            except StopIteration:
                return False
            except (OSError, ValueError):
                continue
        path = path.parent
        if path.is_symlink():
            return False
    return True


def _walker(root: Path, start: Path, max_depth: int | None = None) -> rignore.Walker:
    return rignore.walk(
        start,
        max_depth=max_depth,
        additional_ignore_paths=[".hybridignore"],
        overrides=[f"!{name}/" for name in _DEPENDENCY_FOLDERS],
        require_git=_ignores_everything(root),
    )


def _ignores_everything(root: Path) -> bool:
    """A .gitignore counts outside a repository too, unless it is a catch-all, as source tarballs ship."""
    for folder in (root, *root.parents):
        with contextlib.suppress(OSError):
            rules = folder / ".gitignore"
            if rules.is_file() and {b"*", b"/*"} & set(rules.read_bytes().splitlines()):
                return True
    return False


def _entry(path: Path) -> Iterator[Entry]:
    name = os.fsencode(path)
    try:
        status = os.stat(name)
    except OSError as error:
        if os.path.islink(name):
            yield Entry(name, problem="the link leads nowhere")
        elif not isinstance(error, FileNotFoundError):
            yield Entry(name, problem=f"cannot be read: {error.strerror}")
        return
    if stat.S_ISREG(status.st_mode):
        yield Entry(name, stamp_of(status), status.st_size, is_settled(status))
    elif not stat.S_ISDIR(status.st_mode):
        yield Entry(name, problem="not a regular file")
    elif os.path.islink(name):
        yield Entry(name, problem="links to folders are not followed")


def _names_not_utf8(folders: list[Path]) -> Iterator[bytes]:
    for folder in map(os.fsencode, folders):
        with contextlib.suppress(OSError):
            yield from (os.path.join(folder, n) for n in os.listdir(folder) if n.decode(errors="ignore").encode() != n)
