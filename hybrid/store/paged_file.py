"""An immutable file of named arrays, with a checksum for every page.

    page 0      MAGIC, then JSON {name: [dtype, offset, count]}, padded with spaces
    pages 1..   the arrays, each at a multiple of 8 bytes, then at least 8 zero bytes
    trailer     one int64 checksum a page, seeded with the file's id and the page's number

A page is verified the first time something on it is needed. Opening a file therefore reads almost nothing,
and still no kernel, which checks no bounds, ever sees bytes other than those that were written.
"""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from hybrid.compiled.hashing import hash_bytes
from hybrid.compiled.jit import Array, Record, inlined, kernel, outlined
from hybrid.compiled.memory import load_i64, load_u8, store_u8
from hybrid.documents.stamps import current_stamp
from hybrid.errors import DamagedFileError
from hybrid.store import disk

MAGIC = b"hybrid\0\1"
_PAGE_BITS = 12
PAGE = 1 << _PAGE_BITS

# What a kernel needs to verify a file's pages. `verified` is the address of one flag a page.
PAGES_FIELDS = [("address", "i8"), ("pages", "i8"), ("seed", "i8"), ("verified", "i8")]


class BadPageError(Exception):
    """Raised inside kernels, which cannot name the file. `PagedFile.verify` can."""


def write_paged_file(path: Path, file_id: int, arrays: Mapping[str, Array]) -> None:
    directory, pieces, size = {}, [], PAGE
    for name, array in arrays.items():
        directory[name] = [array.dtype.str, size, array.size]
        pieces += [array.reshape(-1).view(np.uint8), np.zeros(-array.nbytes % 8, np.uint8)]
        size += array.nbytes + len(pieces[-1])
    header = np.frombuffer((MAGIC + json.dumps(directory).encode()).ljust(PAGE), np.uint8)
    disk.write_file(path, _with_checksums([header, *pieces, np.zeros(8 + -(size + 8) % PAGE, np.uint8)], file_id))


def _with_checksums(pieces: list[Array], file_id: int) -> Iterator[memoryview]:
    checksums, rest, seed = [], np.empty(0, np.uint8), file_id
    for piece in pieces:
        for start in range(0, len(piece), 1024 * PAGE):
            chunk = np.concatenate([rest, piece[start : start + 1024 * PAGE]])
            pages = len(chunk) // PAGE
            checksums.append(_checksum_pages(chunk.ctypes.data, pages, seed))
            rest, seed = chunk[pages * PAGE :], seed + pages
            yield chunk[: pages * PAGE].data
    yield np.concatenate(checksums).data


class PagedFile:
    def __init__(self, path: Path, file_id: int) -> None:
        self.path = path
        self._name = os.fspath(path)
        self._stamp = current_stamp(self._name)
        try:
            self._bytes = np.frombuffer(disk.map_file(path), np.uint8)
        except FileNotFoundError:
            raise DamagedFileError(path) from None
        self.size = len(self._bytes)
        pages, spare = divmod(self.size, PAGE + 8)
        if spare or not pages:
            raise DamagedFileError(path)
        self._verified = np.zeros(pages, np.uint8)
        self.pages_fields = (self._bytes.ctypes.data, pages, file_id, self._verified.ctypes.data)
        self._pages = np.array([self.pages_fields], PAGES_FIELDS)
        self.verify(0, PAGE)
        self._directory: dict[str, tuple[str, int, int]] = json.loads(self._bytes[len(MAGIC) : PAGE].tobytes())

    @property
    def is_untouched(self) -> bool:
        """If not, it must be opened anew: its pages may have changed, and reading past a cut kills the process."""
        return current_stamp(self._name) == self._stamp

    @property
    def names(self) -> list[str]:
        return list(self._directory)

    def count(self, name: str) -> int:
        return self._directory[name][2]

    def address(self, name: str) -> int:
        """For kernels, which call `verify_range` before they read."""
        return self._bytes.ctypes.data + self._directory[name][1]

    def read(self, name: str, start: int = 0, stop: int | None = None) -> Array:
        """A verified view of an array, or of a slice of it."""
        dtype, offset, count = self._directory[name]
        width = np.dtype(dtype).itemsize
        begin, end = offset + start * width, offset + (count if stop is None else stop) * width
        self.verify(begin, end)
        return self._bytes[begin:end].view(dtype)

    def verify(self, begin: int = 0, end: int | None = None) -> None:
        end = self.size if end is None else end
        try:
            if 0 in self._verified[begin >> _PAGE_BITS : (end + PAGE - 1) >> _PAGE_BITS].tobytes():
                _verify(self._pages, begin, end)
        except BadPageError:
            raise DamagedFileError(self.path) from None


@inlined
def verify_range(file: Record, start: int, stop: int) -> None:
    """Make sure of the bytes between two addresses. A range may run past the last page."""
    last = min(stop - 1 - file.address >> _PAGE_BITS, file.pages - 1)
    for page in range(start - file.address >> _PAGE_BITS, last + 1):
        if not load_u8(file.verified + page):
            _verify_page(file, page)


@outlined
def _verify_page(file: Record, page: int) -> None:
    if hash_bytes(file.address + page * PAGE, PAGE, file.seed + page) != load_i64(
        file.address + file.pages * PAGE + 8 * page
    ):
        raise BadPageError
    store_u8(file.verified + page, 1)


@kernel
def _verify(files: Array, begin: int, end: int) -> None:
    verify_range(files[0], files[0].address + begin, files[0].address + end)


@kernel
def _checksum_pages(address: int, pages: int, seed: int) -> Array:
    checksums = np.empty(pages, np.int64)
    for page in range(pages):
        checksums[page] = hash_bytes(address + page * PAGE, PAGE, seed + page)
    return checksums
