"""Errors whose message is one line for the user: the cause, then the way out."""

import errno
from pathlib import Path


class HybridError(Exception):
    """The base of every error that is the user's to fix."""


class ModelUnavailableError(HybridError):
    """The embedding model cannot be fetched or run. Search by words still works."""


class NotIndexedError(HybridError):
    """No index serves the folder."""


class DamagedFileError(HybridError):
    """An index file is missing, cut short or fails its checksum."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"the index file {path} is damaged; run `hybrid index` to rebuild it")
        self.path = path


def describe(error: Exception) -> str:
    """One line for any error."""
    if isinstance(error, HybridError):
        return str(error)
    if isinstance(error, OSError):
        way_out = "free some disk space" if error.errno == errno.ENOSPC else "check the path and its permissions"
        return f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}; {way_out} and run again"
    return f"unexpected {type(error).__name__} ({error}); `hybrid check` looks for damage in the index"
