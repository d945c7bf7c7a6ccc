"""JSON Lines: one document a line, with `_id` or `id`, `title` and `text`."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from hybrid.documents.cutter import cut_document, place_on_line
from hybrid.documents.model import Document


def read_records(lines: Iterable[str], on_bad_line: Callable[[int], None]) -> Iterator[Document]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            on_bad_line(number)
            continue
        if not isinstance(record, dict):
            record = {"text": record}
        title = _as_text(record.get("title"))
        # A record of another shape is searched by all its values.
        text = _as_text(record["text"] if "text" in record else [v for k, v in record.items() if k != "title"])
        if not text.startswith(title):
            text = f"{title}\n\n{text}"
        document = place_on_line(cut_document(text, title=title), number)
        yield document._replace(id=_as_text(record.get("_id", record.get("id"))) or f"#{number}")


def _as_text(value: Any) -> str:
    parts, stack = [], [value]
    while stack:
        value = stack.pop()
        if isinstance(value, dict | list):
            stack.extend(reversed(value.values() if isinstance(value, dict) else value))
        elif value is not None:
            parts.append(str(value))
    # JSON can spell what text cannot hold: NUL and lone surrogates.
    return "\n".join(parts).replace("\0", " ").encode(errors="replace").decode()
