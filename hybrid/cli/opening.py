"""Opens the collection that a command is about."""

from argparse import Namespace

import hybrid
from hybrid.cli.messages import Messages
from hybrid.errors import NotIndexedError


def open_any(target: str | None, messages: Messages, with_model: bool = False) -> "hybrid.Collection":
    if with_model:
        from hybrid.early import start_model

        start_model(target)
    if target is None:
        return hybrid.Collection.nearest(on_progress=messages.progress, on_notice=messages.notice)
    return hybrid.Collection.open(target, on_progress=messages.progress, on_notice=messages.notice)


def open_indexed(target: str | None, messages: Messages) -> "hybrid.Collection":
    collection = open_any(target, messages)
    if not collection.is_indexed:
        raise NotIndexedError(f"{collection.roots[0]} has no index; `hybrid index` builds one")
    return collection


def place_of(arguments: Namespace, collection: "hybrid.Collection") -> str:
    """The name or the folder whose settings apply: the one that the user gave, as in the UI."""
    return str(arguments.target or collection.name or collection.roots[0])
