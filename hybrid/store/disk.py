"""Every write to an index, apart from SQLite's own, goes through here, and is on the disk when it returns."""

import contextlib
import mmap
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import filelock

from hybrid.progress import Job

Bytes = bytes | bytearray | memoryview

_LOCK_POLL_SECONDS = 0.05


def write_file(path: Path, pieces: Iterable[Bytes], *, at: int = 0) -> None:
    """Write from an offset on, creating the file for its owner alone."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600)
    try:
        os.lseek(descriptor, at, os.SEEK_SET)
        for piece in pieces:
            rest = memoryview(piece).cast("B") if len(piece) else memoryview(b"")
            while rest:
                rest = rest[os.write(descriptor, rest) :]
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
    if at == 0:
        sync_folder(path.parent)


def replace_file(path: Path, pieces: Iterable[Bytes]) -> None:
    """Readers see the old content or the new, never a part."""
    draft = path.with_name(f"{path.name}.{os.urandom(4).hex()}.draft")
    try:
        write_file(draft, pieces)
        publish(draft, path)
    finally:
        remove([draft])


def publish(draft: Path, path: Path) -> None:
    os.replace(draft, path)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def remove(paths: Iterable[Path]) -> None:
    """Windows keeps a file that a reader has mapped; the next clean-up takes it."""
    for path in paths:
        with contextlib.suppress(FileNotFoundError, PermissionError):
            path.unlink()


def map_file(path: Path) -> mmap.mmap | bytes:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if os.fstat(file.fileno()).st_size else b""


@contextlib.contextmanager
def lock(path: Path, job: Job, *, wait: bool = True) -> Iterator[bool]:
    """Yields whether the lock is held. The system releases it when its process dies."""
    file_lock = filelock.FileLock(path, blocking=False)
    while True:
        with contextlib.suppress(filelock.Timeout):
            file_lock.acquire()
        if file_lock.is_locked or not wait or job.over:
            break
        job.cancelled.wait(_LOCK_POLL_SECONDS)
    try:
        yield file_lock.is_locked
    finally:
        file_lock.release()
