"""What exploring a collection hands back."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Facet:
    label: str
    documents: int
    filter: str
    """What narrows a query to it."""


@dataclass(frozen=True)
class Facets:
    documents: int
    folders: list[Facet]
    types: list[Facet]
    dates: list[Facet]


@dataclass(frozen=True)
class Overview(Facets):
    recent: list[Facet]


@dataclass(frozen=True)
class VocabularyWord:
    stem: str
    df: int
    forms: dict[str, int]
    """How it is written, the commonest first, and in how many passages."""
