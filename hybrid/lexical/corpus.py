"""All that kernels know of a snapshot."""

from typing import NamedTuple

from hybrid.compiled.jit import Array, kernel
from hybrid.store.snapshot import Layout

FlatCorpus = tuple[Array, Array, Array, Array, Array]
"""Numba takes a microsecond longer to recognise named tuples, which is much of a short query."""


class Corpus(NamedTuple):
    segments: Array
    """By field and segment."""
    layout: Layout
    lengths: Array
    """By field and passage."""

    def flatten(self) -> FlatCorpus:
        return self.segments, *self.layout, self.lengths


@kernel
def unflatten(flat: FlatCorpus) -> Corpus:
    return Corpus(flat[0], Layout(flat[1], flat[2], flat[3]), flat[4])
