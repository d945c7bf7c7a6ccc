"""Opens the collection that a command is about."""

from pathlib import Path

import hybrid
from hybrid.cli.messages import Messages
from hybrid.errors import NotIndexedError


def open_any(target: str | Path | None, messages: Messages) -> "hybrid.Collection":
    if target is None:
        return hybrid.Collection.nearest(on_progress=messages.progress, on_notice=messages.notice)
    return hybrid.Collection.open(target, on_progress=messages.progress, on_notice=messages.notice)


def open_indexed(target: str | None, messages: Messages) -> "hybrid.Collection":
    collection = open_any(target, messages)
    if not collection.is_indexed:
        raise NotIndexedError(f"{collection.roots[0]} has no index; `hybrid index` builds one")
    return collection
