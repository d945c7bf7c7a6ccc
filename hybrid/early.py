"""Starts loading a collection's model before the engine is imported, so that the two waits overlap."""

import contextlib
from pathlib import Path

from hybrid.dense.encoder import Model
from hybrid.errors import HybridError
from hybrid.store import registry


def start_model(path: str | None) -> None:
    """For the index that `Collection.open`, or with None `Collection.nearest`, will find. They report what is wrong."""
    with contextlib.suppress(HybridError, OSError):
        index = registry.nearest_index(Path.cwd()) if path is None else registry.index_for(path)
        if index and index.exists:
            Model(index.model).interactive_encoder()
