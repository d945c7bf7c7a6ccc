"""JSON Lines: one document a line, with `_id` or `id`, `title` and `text`."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from hybrid.documents.extract import Extract, Heading, iso_date


def read_records(lines: Iterable[str]) -> Iterator[Extract]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            yield Extract(id=f"#{number}", line=number, note="not valid JSON")
            continue
        if not isinstance(record, dict):
            record = {"text": record}
        title = _as_text(record.get("title"))
        # A record of another shape is searched by all its values.
        text = _as_text(record["text"] if "text" in record else [v for k, v in record.items() if k != "title"])
        own_id = _as_text(record.get("_id", record.get("id")))
        date = iso_date(_as_text(record["date"])) if "date" in record else ""
        headings = [] if text.startswith(title) else [Heading(0, len(title), 0, title)]
        yield Extract(f"{title}\n\n{text}" if headings else text, headings, title, date, own_id or f"#{number}", number)


def _as_text(value: Any) -> str:
    parts, stack = [], [value]
    while stack:
        value = stack.pop()
        if isinstance(value, dict | list):
            stack.extend(reversed(value.values() if isinstance(value, dict) else value))
        elif value is not None:
            parts.append(str(value))
    return "\n".join(parts)
