"""What the inspector and the evaluation hand back."""

from dataclasses import dataclass, field
from typing import Any, Literal

from hybrid.results import PRIVATE, Cause, Excerpt, TermScore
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
class AnalyzedWord:
    word: str
    start: int
    end: int
    form: str
    stem: str
    language: str
    is_stop_word: bool
    is_extra: bool
    """It takes no position: a part of a camelCase name, the whole of a dotted number, or an emoji."""


@dataclass(frozen=True)
class Analysis:
    words: list[AnalyzedWord]
    terms: list[str]
    """What the text would be searched as."""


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


@dataclass(frozen=True)
class Judgment:
    query: str
    id: str
    """Its path from the root; for a record, then # and the record's id."""
    file: str
    record: str
    grade: int
    should_win: bool
    is_indexed: bool


@dataclass(frozen=True)
class Miss:
    """A relevant document that a side or the fusion does not have among its first k."""

    query: str
    id: str
    grade: int
    found_by: str
    """both, words, meaning or neither."""
    rank: int | None
    causes: dict[str, Cause]
    """For lexical, dense and fused, where they missed it."""


@dataclass(frozen=True)
class Hurt:
    """A query's nDCG."""

    query: str
    lexical: float
    dense: float
    hybrid: float

    @property
    def loss(self) -> float:
        return max(self.lexical, self.dense) - self.hybrid


@dataclass(frozen=True)
class MissReport:
    k: int
    found_by: dict[str, int]
    causes: dict[str, dict[str, int]]
    """By side, the commonest first."""
    misses: list[Miss]
    fusion_hurt: list[Hurt]
    """The queries where the fusion is worse than its better side, the worst first."""


@dataclass(frozen=True)
class Shift:
    query: str
    before: float
    after: float


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """The figures are fused nDCG@10."""

    settings: Settings
    """The best on all the queries."""
    queries: int
    before: float
    after: float
    held_out: float
    """Each fifth of the queries, under the settings that were best on the others."""
    p: float
    holds: bool
    """Whether the held-out gain is positive, with p under 0.1."""
    shifts: list[Shift]
    """From the largest gain to the largest loss."""


@dataclass(frozen=True, kw_only=True)
class LogReport:
    path: str
    queries: int
    latency_ms: dict[str, dict[str, float]]
    empty: list[str]
    """Those with no hits, or only weak ones. The latest first, here and below."""
    reformulated: list[tuple[str, str]]
    opens_by_position: dict[int, int]
    opens_by_side: dict[str, int]
