"""What a Collection tells of its index, and of the work on it."""

from dataclasses import dataclass

from hybrid.progress import Progress


@dataclass(frozen=True)
class Skipped:
    path: str
    reason: str


@dataclass(frozen=True)
class Counts:
    files: int
    passages: int
    embedded: float
    skipped: int


@dataclass(frozen=True)
class Listing:
    name: str
    roots: list[str]
    model: str
    size_bytes: int


@dataclass(frozen=True, kw_only=True)
class Status(Listing):
    index: str
    files: int
    documents: int
    passages: int
    embedded: float
    precision: str
    vector_bytes: int
    segments: int
    deleted_share: float
    dictionary_terms: int
    bytes_per_posting: float
    pending_files: int
    refresh_lag_seconds: float
    """How long ago the index was last known to be current; 0 if it is now."""
    skipped: list[Skipped]


@dataclass(frozen=True)
class Problem:
    path: str
    problem: str


@dataclass(frozen=True)
class Activity:
    """What the background work is doing."""

    words: Progress | None = None
    vectors: Progress | None = None
    paused: bool = False
    revision: int = 0
    """Rises when files have been added, changed or removed."""
    words_problem: str = ""
    vectors_problem: str = ""
