"""The knobs of a search. Each applies per query, without reindexing."""

from dataclasses import dataclass
from numbers import Integral
from typing import Literal

from hybrid.errors import HybridError

Mode = Literal["hybrid", "lexical", "dense"]
MODES: tuple[Mode, ...] = ("hybrid", "lexical", "dense")
Scorer = Literal["bm25f", "bm25", "tfidf"]
SCORERS: tuple[Scorer, ...] = ("bm25f", "bm25", "tfidf")
Fusion = Literal["rrf", "sum"]
FUSIONS: tuple[Fusion, ...] = ("rrf", "sum")

_RANGES = {
    "k1": (0, 1000),
    "b": (0, 1),
    "form_share": (0, 0.9),
    "title_weight": (0, 100),
    "heading_weight": (0, 100),
    "name_weight": (0, 100),
    "proximity": (0, 10),
    "kin_weight": (0, 1),
    "rrf_constant": (0, 1_000_000),
    "lexical_weight": (0, 1000),
    "dense_weight": (0, 1000),
    "depth": (1, 1_000_000),
}


@dataclass(frozen=True)
class Settings:
    scorer: Scorer = "bm25f"
    """bm25 and tfidf score a passage's text alone: no other field, no `form_share` and no bonus."""
    k1: float = 1.2
    """How slowly BM25 stops rewarding repeats of a word."""
    b: float = 0.75
    """How much BM25 holds a passage's length against it."""
    form_share: float = 0.25
    """The part of a Russian word's score that only its typed form earns."""
    title_weight: float = 2
    heading_weight: float = 1
    name_weight: float = 2
    """How many words of the text a word of the title, of a heading or of the file's name is worth."""
    proximity: float = 0.3
    """The most that the query's words standing together add, as a share of their scores."""
    kin_weight: float = 0.7
    """What a derivative of a Russian word is worth. 0 also turns off its spellings in Latin letters."""
    typos: bool = True
    """Correct words that the index lacks."""
    synonyms: str | None = None
    """A file of rules in Solr's format. None is the user's own synonyms.txt, and "" no file."""
    extra_synonyms: tuple[str, ...] = ()
    """Rules on top of the file's, as its lines would have them."""
    all_words: bool = False
    """Match by words only the documents that hold every word of the query."""
    collapse: bool = True
    """List files with the same bytes as one hit, which names the others."""
    fusion: Fusion = "rrf"
    """Reciprocal ranks, or a sum of normalised scores."""
    adaptive: bool = True
    """With rrf: shift the weights towards the side whose first hit stands out more."""
    rrf_constant: float = 5
    lexical_weight: float = 1
    dense_weight: float = 1
    depth: int = 100
    """How many documents each side hands to the fusion. Those below follow the fused ones."""
    reranker: str = "default"
    """The cross-encoder of the second stage, when that is asked for."""
    log: bool = True
    """Let the UI and the command line write settled queries to the local log."""

    @property
    def is_full(self) -> bool:
        return self.scorer == "bm25f"

    @property
    def field_weights(self) -> tuple[float, ...]:
        """Of the text, the title, the headings and the name."""
        return (1, self.title_weight, self.heading_weight, self.name_weight) if self.is_full else (1, 0, 0, 0)

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise HybridError(f"{name} is {getattr(self, name)}; give a value from {low} to {high:,}")
        if self.scorer not in SCORERS:
            raise HybridError(f"there is no scorer {self.scorer!r}; use one of {', '.join(SCORERS)}")
        if self.fusion not in FUSIONS:
            raise HybridError(f"there is no fusion {self.fusion!r}; use one of {', '.join(FUSIONS)}")
        if not (self.lexical_weight or self.dense_weight):
            raise HybridError("lexical_weight and dense_weight are both 0; raise one")
        if not isinstance(self.depth, Integral):
            raise HybridError(f"depth is {self.depth}; give a whole number")


DEFAULTS = Settings()


def option_for(name: str, value: object) -> list[str]:
    """The command line's way to give a setting, or one of `extra_synonyms`."""
    flag = "synonym" if name == "extra_synonyms" else name.replace("_", "-")
    return [f"--{'' if value else 'no-'}{flag}"] if isinstance(value, bool) else [f"--{flag}", str(value)]
