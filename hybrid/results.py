"""What a search hands back. `to_json` gives the documents that the CLI prints."""

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from hybrid.settings import Mode, Settings

Span = tuple[int, int]
FoundBy = Literal["both", "words", "meaning", "pending"]

PRIVATE = {"private": True}


def to_json(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        fields = (each.name for each in dataclasses.fields(value) if not each.metadata.get("private"))
        return {name: to_json(getattr(value, name)) for name in fields}
    if isinstance(value, list | tuple):
        return [to_json(each) for each in value]
    if isinstance(value, dict):
        return {key: to_json(each) for key, each in value.items()}
    return value


@dataclass(frozen=True)
class TermScore:
    term: str
    matched: str
    """The term's first occurrence, as it is written."""
    tf: int
    """In the passage's text."""
    df: int
    idf: float
    score: float
    form_tf: int | None
    """How many of the occurrences are the form that was typed; None where that makes no difference."""
    fields: dict[str, int]
    """Its occurrences in the title, the headings and the file's name, where it has any."""
    source: str
    """synonym, typo, prefix, fuzzy, form or kin; empty where the term is what was typed."""
    typed: str
    """The word of the query that it stands for."""


@dataclass(frozen=True)
class WordPair:
    term: str
    matched: str
    score: float
    """The cosine between the two words, each embedded alone."""


@dataclass(frozen=True)
class LexicalSide:
    rank: int
    score: float
    rrf: float
    passage: int
    terms: list[TermScore]
    bonuses: dict[str, float] = field(default_factory=dict)
    """proximity and name, where they add anything. With the terms' scores they sum to the score."""
    returned: bool = True
    """False where the rank lies beyond the fusion's depth, and was found only to explain the hit."""


@dataclass(frozen=True)
class DenseSide:
    rank: int
    score: float
    rrf: float
    passage: int
    terms: list[WordPair] = field(default_factory=list)
    returned: bool = True


@dataclass(frozen=True)
class Cause:
    code: str
    """One of those that docs/inspector.md lists."""
    message: str


@dataclass(frozen=True)
class Reranked:
    score: float | None
    """None where the reranker cannot read the passage, which then keeps its place."""
    previous_rank: int


@dataclass(frozen=True)
class Location:
    kind: str
    """line, page, slide, sheet, chapter, message, cell or section."""
    label: str


@dataclass(frozen=True, kw_only=True)
class Excerpt:
    passage: int
    line: int | None
    match_line: int | None
    """The line of the first matched word."""
    location: Location
    headings: str
    text: str
    word_matches: list[Span]
    """Character offsets, in `text`, of the query's terms."""
    meaning_matches: list[Span] = field(default_factory=list)
    """The same for the words of `dense.terms`."""


@dataclass(frozen=True, kw_only=True)
class Hit(Excerpt):
    """A document, shown by the best passage of the side that ranks it higher."""

    rank: int
    id: str
    root: str
    path: str
    title: str
    date: str | None
    """The day that the document gives for itself."""
    skipped: str
    """Why its file, or a part of that, was not read. Only its name finds a file that was skipped whole."""
    score: float
    """The fused score; in a one-sided search, that side's own."""
    lexical: LexicalSide | None
    dense: DenseSide | None
    pending: bool
    """Its passage has no vector yet."""
    pending_rrf: float
    """What the fusion credits it with meanwhile, on top of the sides' `rrf`."""
    name_rrf: float
    """The same, where the query is the document's name or title."""
    reranked: Reranked | None = None
    miss: Cause | None = None
    """Once explained: why one side did not return it."""
    copies: list[str]
    """The full paths of the other files that have the same bytes, where those are listed as one hit."""
    other: Excerpt | None
    """The other side's best passage, where that is a different one."""
    shown_path: str = field(metadata=PRIVATE)
    """Among several roots it starts with its root's name."""
    stands_for_document: bool = field(metadata=PRIVATE)
    """False in a search inside one document, whose hits are its passages."""
    origin: Any = field(repr=False, compare=False, metadata=PRIVATE)
    """The search it came from, which pins the state of the index that its passage ids belong to."""

    @property
    def file(self) -> Path:
        return Path(self.root, self.path)

    @property
    def key(self) -> tuple[str, str, str, int | None]:
        """Names the hit across searches."""
        return self.root, self.path, self.id, None if self.stands_for_document else self.passage

    @property
    def is_record(self) -> bool:
        return self.id != self.path

    @property
    def found_by(self) -> FoundBy:
        if not (self.lexical and self.lexical.returned):
            return "meaning"
        return "pending" if self.pending else "both" if self.dense and self.dense.returned else "words"


@dataclass(frozen=True)
class QueryTerm:
    term: str
    word: str
    df: int
    required: bool
    written: str
    """As a query would write it, with its field, quotes or star."""
    also: list[str]
    """The synonyms and spellings that match as well."""


@dataclass(frozen=True)
class Correction:
    typed: str
    corrected: str
    kind: Literal["spelling", "layout"]


@dataclass(frozen=True)
class DeadEnd:
    """A part of the query that leaves nothing to find."""

    clause: str
    message: str
    query: str
    """The query without it; empty where nothing would be left."""


@dataclass(frozen=True)
class Matches:
    """How many documents match by words."""

    count: int
    exact: bool
    """If not, there are at least that many."""


@dataclass(frozen=True)
class Stats:
    embedded: float
    pending_files: int
    postings_scanned: int
    passages_scored: int
    probes: int
    """Comparisons made by galloping."""
    two_pointer_steps: int
    """The postings that the same lists were moved past, each of which a walk without galloping would visit."""
    latency_ms: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class Results:
    schema: int = 1
    query: str
    mode: Mode
    terms: list[str]
    query_terms: list[QueryTerm]
    restrictions: list[str]
    """The query's filters and exclusions, as typed."""
    corrections: list[Correction]
    completions: list[str]
    """While typing: the index's commonest words that begin with the unfinished one."""
    settled: str
    """The query as it is judged: completed, if it ends in half a word."""
    matches: Matches | None
    """None in a search by meaning alone, or inside a document."""
    weak: bool
    """Neither side found anything good."""
    dead_ends: list[DeadEnd]
    notes: list[str]
    """What the user should know of how the query was read or answered."""
    hits: list[Hit]
    stats: Stats
    settings: Settings
    weights: dict[str, float]
    """The sides' weights in this query's fusion."""
    dense_off: str
    """Why the dense side took no part although it was asked; otherwise empty."""
    lexical_hits: list[Hit] = field(default_factory=list, metadata=PRIVATE)
    """With `compare`: the hits in this side's own order."""
    dense_hits: list[Hit] = field(default_factory=list, metadata=PRIVATE)
    origin: Any = field(repr=False, compare=False, metadata=PRIVATE)
