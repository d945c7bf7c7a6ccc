"""What the inspector hands back."""

from dataclasses import dataclass, field
from typing import Any, Literal

from hybrid.results import PRIVATE, Analysis, Cause, Excerpt, TermScore
from hybrid.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """Where one side, or the fusion, puts a document, and why."""

    rank: int | None = None
    """None where no search of any depth would list it."""
    score: float | None = None
    gap: float | None = None
    """How far its score is below that of the last hit shown; negative if above."""
    cause: str
    message: str
    passage: Excerpt | None = None
    terms: list[TermScore] = field(default_factory=list)

    @classmethod
    def of(cls, cause: Cause) -> "Verdict":
        return cls(cause=cause.code, message=cause.message)


@dataclass(frozen=True, kw_only=True)
class Fix:
    """A change that was tried, and the ranks that it gave."""

    kind: Literal["word", "spelling", "clause", "synonym", "setting"]
    description: str
    query: str
    options: list[str]
    """What to add to `hybrid search`."""
    rank: int
    lexical_rank: int | None
    synonym: str = ""
    """The rule, as a line of the synonyms file."""
    settings: Settings = field(metadata=PRIVATE)


@dataclass(frozen=True, kw_only=True)
class Why:
    schema: int = 1
    query: str
    id: str
    path: str
    k: int
    lexical: Verdict
    dense: Verdict
    fused: Verdict
    fixes: list[Fix] = field(default_factory=list)
    """Other queries, best first."""
    adjustments: list[Fix] = field(default_factory=list)
    """Synonym rules and settings for the same query, best first."""
    origin: Any = field(default=None, repr=False, compare=False, metadata=PRIVATE)


@dataclass(frozen=True)
class Shade:
    start: int
    end: int
    drop: float
    """How far the cosine falls without it."""


@dataclass(frozen=True)
class Shading:
    """Offsets are into the passage's text. A word is taken out in all its places at once."""

    passage: int
    cosine: float
    sentences: list[Shade]
    words: list[Shade]


@dataclass(frozen=True)
class TermStrip:
    term: str
    df: int
    idf: float
    counts: list[int]
    """The passages that hold it, in equal stretches of the collection in the order of paths."""
    by_spelling: list[str] = field(default_factory=list)
    by_meaning: list[str] = field(default_factory=list)
    """For a word that matches nothing: the collection's closest."""


@dataclass(frozen=True)
class TermTrace:
    """Summed over the term's lists: every field, synonym and segment."""

    term: str
    postings: int
    ceiling: float
    blocks: int
    blocks_skipped: int
    windows: int
    essential_windows: int
    """In these MaxScore took its candidates from the term. In the others it only looked candidates up."""


@dataclass(frozen=True)
class Trace:
    analysis: Analysis
    latency_ms: dict[str, float]
    terms: list[TermTrace]
    passages_matching: int
    passages_scored: int
    probes: int
    two_pointer_steps: int


@dataclass(frozen=True)
class QueryChange:
    """What a synonym rule does to a query's first ten hits."""

    query: str
    gained: list[str]
    lost: list[str]
    """Both are empty where only the order changes."""
