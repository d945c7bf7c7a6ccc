"""Tells from a file's metadata whether it may have changed."""

import os
import time

# No file has this stamp, so one recorded with it is always looked at again.
NO_STAMP = 0

_COARSEST_CLOCK_NS = 2_000_000_000  # FAT
_FINE_CLOCK_NS = 50_000_000


def stamp_of(status: os.stat_result) -> int:
    """The change time and inode catch an edit that keeps the size and puts the modification time back."""
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)) | 1


def current_stamp(path: bytes | str) -> int:
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return NO_STAMP


def is_settled(status: os.stat_result, is_local: bool = False) -> bool:
    """A second edit within one tick of the file system's clock keeps the stamp, so a young stamp proves nothing.

    Where this machine's clock set the time, its fraction of a second shows that the ticks are short.
    """
    has_short_ticks = is_local and status.st_mtime_ns % 1_000_000_000
    age = abs(time.time_ns() - max(status.st_ctime_ns, status.st_mtime_ns if is_local else 0))
    return age > (_FINE_CLOCK_NS if has_short_ticks else _COARSEST_CLOCK_NS)
