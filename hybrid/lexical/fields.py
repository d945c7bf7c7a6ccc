"""Each field is an inverted index of its own over the same passages. This says what goes into each.

A document's title and file name count for every passage of it, and a heading for every passage below it.
"""

import re
from itertools import groupby
from operator import attrgetter

from xxhash import xxh3_64_intdigest

from hybrid.compiled.jit import Array
from hybrid.documents.kinds import without_suffix
from hybrid.documents.model import HEADING_SEPARATOR, Document, Passage
from hybrid.lexical.writer import LexicalWriter
from hybrid.query.tree import FIELD_NAMES
from hybrid.text.analyzer import forms_of

_MAX_HEADINGS_LENGTH = 8000  # a text's words are counted in 16 bits
_HEADINGS = attrgetter("headings", "minor_headings")


def name_keys(text: str) -> tuple[str, str]:
    """The terms of the key field for a text as a whole file name, and as a title or a name without its suffix.

    Only the words count, so that `tax return` names TaxReturn.pdf and tax_return.md alike.
    """
    words = forms_of(text)
    return keys_of_forms(words) if words else ("", "")


def keys_of_forms(forms: list[str]) -> tuple[str, str]:
    return str(xxh3_64_intdigest(" ".join(forms).encode(), 1)), str(xxh3_64_intdigest("".join(forms).encode(), 2))


def headings_text(passage: Passage) -> str:
    return HEADING_SEPARATOR.join(filter(None, (passage.headings, passage.minor_headings)))[:_MAX_HEADINGS_LENGTH]


class FieldsWriter:
    def __init__(self) -> None:
        self._writers = [LexicalWriter() for _ in FIELD_NAMES]
        self._copied_words = 0

    @property
    def words(self) -> int:
        return self._writers[0].words + self._copied_words

    @property
    def distinct_words(self) -> int:
        return self._writers[0].distinct_words

    def add(self, document: Document) -> None:
        body, title, heading, name, key = self._writers
        passages, bare_name = document.passages, document.name and without_suffix(document.name)
        for passage in passages:
            body.add(passage.text, passage.breaks)
        for _, under in groupby(passages, _HEADINGS):
            first, *others = under
            text, count = headings_text(first), 1 + len(others)
            heading.add(text, [each.start() for each in re.finditer(HEADING_SEPARATOR, text)] if text else (), count)
            self._copied_words += count * len(text) // 6
        title.add(document.title, passages=len(passages))
        name.add(bare_name, passages=len(passages))
        self._copied_words += len(passages) * (len(document.title) + len(bare_name)) // 6
        keys = [
            name_keys(text)[kind] for text, kind in ((document.name, 0), (bare_name, 1), (document.title, 1)) if text
        ]
        key.add(" ".join(keys))
        if len(passages) > 1:
            key.add("", passages=len(passages) - 1)

    def finish(self) -> dict[str, Array]:
        fields = zip(FIELD_NAMES, self._writers, strict=True)
        arrays = {f"{field}.{name}": array for field, writer in fields for name, array in writer.finish().items()}
        del arrays["key.lengths"]  # a key scores the same at any length
        return arrays
