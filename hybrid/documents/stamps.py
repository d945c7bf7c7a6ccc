"""Tells from a file's metadata whether it may have changed."""

import os
import time

# No file has this stamp, so one recorded with it is always looked at again.
NO_STAMP = 0

_COARSEST_CLOCK_NS = 2_000_000_000  # FAT


def stamp_of(status: os.stat_result) -> int:
    """The change time and inode catch an edit that keeps the size and puts the modification time back."""
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)) | 1


def current_stamp(path: bytes | str) -> int:
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return NO_STAMP


def is_settled(status: os.stat_result) -> bool:
    """A second edit within one tick of the file system's clock keeps the stamp, so a young stamp proves nothing."""
    return abs(time.time_ns() - status.st_ctime_ns) > _COARSEST_CLOCK_NS
