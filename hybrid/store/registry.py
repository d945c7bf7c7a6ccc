"""The indexes in the data folder, and which one serves a path.

Each has a folder with `collection.json`: its format, and what the user chose. All else there can be rebuilt.
"""

import dataclasses
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import xxhash

from hybrid.documents.walk import is_reached
from hybrid.errors import HybridError
from hybrid.locations import data_folder
from hybrid.store import disk

FORMAT = 1

# What the user chose cannot be derived again, so it is stored twice.
_DEFINITION_NAME, _COPY_NAME = "collection.json", "collection.copy.json"


@dataclass(frozen=True)
class IndexFolder:
    path: Path
    roots: tuple[Path, ...]
    name: str = ""
    """Empty unless the user named the collection."""
    model: str = "default"
    format: int = FORMAT
    scope: Path | None = None
    """The one folder, within the roots, that was opened. It is not stored."""

    @property
    def exists(self) -> bool:
        return _read(self.path) is not None

    @property
    def shown_roots(self) -> tuple[Path, ...]:
        return (self.scope,) if self.scope else self.roots

    @property
    def segments_lock(self) -> Path:
        return self.path / "segments.lock"

    @property
    def vectors_lock(self) -> Path:
        return self.path / "vectors.lock"

    @property
    def embedder_lock(self) -> Path:
        """Claims the backlog, so that two processes do not embed the same passages. It blocks no commit."""
        return self.path / "embedder.lock"

    def root_of(self, path: Path) -> Path | None:
        return next((root for root in self.roots if path.is_relative_to(root)), None)

    def unscoped(self) -> "IndexFolder":
        return dataclasses.replace(self, scope=None)

    def size_bytes(self, part: str = ".") -> int:
        size = 0
        for path in (self.path / part).rglob("*"):
            try:
                size += path.stat().st_size if path.is_file() else 0
            except FileNotFoundError:  # a writer has just merged it away
                continue
        return size

    def save(self) -> None:
        for folder in (self.path.parent.parent, self.path.parent, self.path):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        disk.sync_folder(self.path.parent)
        content = {"format": FORMAT, "name": self.name, "roots": list(map(str, self.roots)), "model": self.model}
        for name in (_DEFINITION_NAME, _COPY_NAME):
            disk.replace_file(self.path / name, [json.dumps(content, indent=2).encode()])

    def saved(self) -> "IndexFolder":
        """As it is on the disk, where another process may have changed it. A new one is written first."""
        stored = _read(self.path)
        current = dataclasses.replace(_supported(stored), scope=self.scope) if stored else self
        if stored is None or current.damaged_definitions():
            current.save()
        return current

    def require_unchanged(self) -> None:
        """A writer with an old list of roots would drop the others' files, and one of a removed index revive it."""
        stored = _read(self.path)
        if stored is None or _supported(stored).roots != self.roots:
            raise HybridError(f"another hybrid has {'redefined' if stored else 'removed'} this index; open it again")

    def damaged_definitions(self) -> list[Path]:
        return [path for path in (self.path / _DEFINITION_NAME, self.path / _COPY_NAME) if not _parse(path)]


def all_indexes() -> list[IndexFolder]:
    return [index for folder in sorted(data_folder().glob("indexes/*")) if (index := _read(folder))]


def index_for(target: str | Path) -> IndexFolder:
    """The index of a path, of a folder above it, or of a collection's name; else a new one, not yet saved."""
    path = Path(target).expanduser().resolve()
    named = next((index for index in all_indexes() if index.name and index.name == target), None)
    if named:
        return _supported(named)
    for index, root in _indexes_above(path):
        if path == root or (path.exists() and is_reached(root, path)):
            return dataclasses.replace(_supported(index), scope=None if index.roots == (path,) else path)
    return new_index("indexes", (path,))


def nearest_index(path: Path) -> IndexFolder | None:
    return next((_supported(index) for index, _ in _indexes_above(path.resolve())), None)


def new_index(shelf: str, roots: tuple[Path, ...], name: str = "") -> IndexFolder:
    """The same name, or without one the same root, always gets the same folder, and keeps its model."""
    if any(inner != outer and inner.is_relative_to(outer) for inner in roots for outer in roots):
        raise HybridError("one of the folders lies inside another; give only the outer one")
    slug = re.sub(r"[^\w-]", "", name or roots[0].name, flags=re.ASCII)[:40] or "folder"
    path = data_folder() / shelf / f"{slug}-{xxhash.xxh3_64_hexdigest(os.fsencode(name or roots[0]))}"
    known = _read(path)
    return IndexFolder(path, roots, name, _supported(known).model) if known else IndexFolder(path, roots, name)


def _indexes_above(path: Path) -> Iterator[tuple[IndexFolder, Path]]:
    """Nearest first, and a folder's own index before a collection that includes it."""
    found = [(index, root) for index in all_indexes() if (root := index.root_of(path))]
    yield from sorted(found, key=lambda pair: (-len(pair[1].parts), len(pair[0].roots)))


def _supported(index: IndexFolder) -> IndexFolder:
    if index.format > FORMAT:
        raise HybridError(f"the index {index.path} has format {index.format}, newer than {FORMAT}; upgrade hybrid")
    return index


def _read(folder: Path) -> IndexFolder | None:
    return _parse(folder / _DEFINITION_NAME) or _parse(folder / _COPY_NAME)


def _parse(path: Path) -> IndexFolder | None:
    try:
        content = json.loads(path.read_bytes())
        roots = tuple(map(Path, content.get("roots", ())))
        return IndexFolder(
            path.parent, roots, content.get("name", ""), content.get("model", "default"), int(content["format"])
        )
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return None
