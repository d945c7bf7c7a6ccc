"""What the app asks of the engine, and what the engine posts back."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from textual.message import Message

from hybrid.findings import Shading, TermStrip
from hybrid.progress import Progress
from hybrid.results import FoundBy, Hit, Results
from hybrid.settings import Mode, Settings
from hybrid.state import Activity, Counts, Skipped

FIRST_HITS = 20  # more are asked for as the selection nears the last


class Request(NamedTuple):
    query: str
    mode: Mode
    settings: Settings
    compare: bool = False
    inside: Hit | None = None
    rerank: bool = False
    only: FoundBy | None = None
    """With `compare`: list just the hits that this side found alone."""
    strip_bins: int = 0
    hits: int = FIRST_HITS


@dataclass
class Opened(Message):
    title: str


@dataclass
class OpenFailed(Message):
    reason: str


@dataclass
class ActivityChanged(Message):
    activity: Activity


@dataclass
class Answered(Message):
    request: Request
    results: Results | None
    """None for an empty query."""
    counts: Counts
    strips: list[TermStrip]
    is_refined: bool = False


@dataclass
class Inspected(Message):
    show: Callable[[], object]
    superseded: threading.Event


@dataclass
class Reranking(Message):
    progress: Progress | None
    """None once it has failed."""


@dataclass
class Explained(Message):
    original: Hit
    hit: Hit
    shading: Shading | None = None


@dataclass
class SkippedListed(Message):
    skipped: list[Skipped]


class HitsEmbedded(Message):
    pass


@dataclass
class Noticed(Message):
    text: str
