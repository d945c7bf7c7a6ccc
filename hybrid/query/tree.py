"""What a query is made of."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from hybrid.text.analyzer import is_russian

# The key field holds whole names and titles; no query word is looked up there.
FIELD_NAMES = ("body", "title", "heading", "name", "key")
BODY, TITLE, HEADING, NAME, KEY = range(len(FIELD_NAMES))
ANY_FIELD = (1 << KEY) - 1  # sets of fields are bit masks


def field_prefix(fields: int) -> str:
    return "" if fields == ANY_FIELD else f"{FIELD_NAMES[fields.bit_length() - 1]}:"


class Word(NamedTuple):
    label: str
    """A stem; = and a form; a form and * for a prefix; or a form, ~ and the number of edits allowed."""
    form: str
    fields: int = ANY_FIELD
    is_part: bool = False
    """Of a name or number whose whole is a word too. Only the whole can be required."""
    is_stop_word: bool = False

    @property
    def is_plain(self) -> bool:
        return self.label[0] != "=" and self.label[-1] != "*" and "~" not in self.label

    @property
    def written(self) -> str:
        return self.form if self.is_plain else self.label

    @property
    def favours_form(self) -> bool:
        """Russian stems merge different words, such as уголь and угол, so the form that was typed counts for more."""
        return is_russian(self.form) and self.is_plain


class Phrase(NamedTuple):
    labels: tuple[str, ...]
    """Of two or more words: each a stem, or = and a form."""
    form: str
    fields: int = ANY_FIELD
    slack: int | None = None
    """If set, the words may come in any order, with this many others among them."""

    @property
    def label(self) -> str:
        return f'"{self.form}"{"" if self.slack is None else f"~{self.slack}"}'

    @property
    def written(self) -> str:
        return self.label

    @property
    def favours_form(self) -> bool:
        return False


Term = Word | Phrase


class Filter(NamedTuple):
    kind: Literal["path", "ext", "after", "before", "like", "topic"]
    value: str
    """A glob, suffixes or a topic's words with commas between them, an ISO date, or a file as it was typed."""


@dataclass(frozen=True)
class All:
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Either:
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Not:
    part: "Condition"


Condition = Word | Phrase | Filter | All | Either | Not


def alternatives_in(condition: Condition, is_one: bool = False) -> set[Term]:
    """The terms that stand under an OR."""
    if isinstance(condition, All | Either):
        is_one |= isinstance(condition, Either)
        return {term for part in condition.parts for term in alternatives_in(part, is_one)}
    return {condition} if is_one and isinstance(condition, Word | Phrase) else set()


class Constraint(NamedTuple):
    """A part of the query that a document must meet, for either side."""

    condition: Condition
    start: int
    end: int
    loosened: str
    """What may take its place in the query's text, to search without it."""


class Query(NamedTuple):
    terms: list[Term]
    """All that scores, each once."""
    favoured: list[Phrase]
    """Phrases that nothing requires, such as std::vector. Their words are terms."""
    optional: list[Word]
    """The terms that nothing requires."""
    constraints: list[Constraint]
    natural_text: str
    """The query without its operators, for the model."""
    words: list[Word]
    """Outside quotes and not excluded, in order, stop words included."""
    correctable: list[str]
    """The pieces of text that those words come from, unless they are asked for exactly."""
    unfinished: Word | None
    """The word that the text ends in."""
    notes: list[str]
    """Where the text was not read as the syntax that it resembles."""
