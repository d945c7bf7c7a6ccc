"""A collection's topics: clusters of its documents' vectors, each named by the words that set it apart."""

import math
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hybrid.compiled.jit import Array
from hybrid.dense.geometry import unit_rows
from hybrid.dense.index import DenseIndex
from hybrid.text.analyzer import telling_words

NO_TOPIC = -1
MAX_TOPICS, FEWEST_DOCUMENTS = 12, 8

_OPENING_PASSAGES = 3  # stand for a document
_CLUSTERED, _READ_PER_TOPIC, _CHUNK = 4000, 60, 1 << 14
_NAME_WORDS = 3


class _Clusters(NamedTuple):
    shared: Array
    """What all vectors have in common, which would otherwise drown their differences."""
    centres: Array
    names: list[str]
    embedded: int


class Topics:
    def __init__(self, dense: DenseIndex, previous: "Topics | None") -> None:
        """The previous clusters stay until the vectors have changed by half, so that a query can go on naming one."""
        self.dense, layout = dense, dense.snapshot.layout
        documents, embedded = np.unique(layout.document_of[dense.embedded_passages]), len(dense.embedded_passages)
        known = previous._clusters if previous else None
        is_kept = known is not None and 2 / 3 < embedded / known.embedded < 3 / 2
        self._clusters: _Clusters | None = known if is_kept else _cluster(dense, documents)
        self.names = self._clusters.names if self._clusters else []
        self.of_document = np.full(len(layout.order), NO_TOPIC)
        for start in range(0, len(documents), _CHUNK):
            if clusters := self._clusters:
                chunk = documents[start : start + _CHUNK]
                self.of_document[chunk] = ((_vectors(dense, chunk) - clusters.shared) @ clusters.centres.T).argmax(1)

    def passing(self, words: str) -> Array:
        """A flag for every document: whether it is in the topic whose name has most of these words."""
        shared = [len(set(words.split(",")) & set(name.split(","))) for name in self.names]
        flags: Array = self.of_document == (shared.index(max(shared)) if any(shared) else MAX_TOPICS)
        return flags


def _vectors(dense: DenseIndex, documents: Array) -> Array:
    first, stop = (dense.snapshot.layout.first_passage[documents + each] for each in (0, 1))
    openings = (dense.directions(np.minimum(first + step, stop - 1)) for step in range(_OPENING_PASSAGES))
    return unit_rows(np.sum(list(openings), axis=0))


def _cluster(dense: DenseIndex, documents: Array) -> _Clusters | None:
    """Documents are chosen and ordered by their text, so that the same folder always gets the same topics."""
    from scipy.cluster.vq import kmeans2  # a fifth of a second, which a search does without

    snapshot = dense.snapshot
    _, distinct = np.unique(snapshot.embedding_keys[snapshot.layout.first_passage[documents]], return_index=True)
    documents = documents[distinct[:_CLUSTERED]]
    if len(documents) < FEWEST_DOCUMENTS:
        return None
    vectors = _vectors(dense, documents)
    shared = vectors.mean(axis=0)
    vectors, count = unit_rows(vectors - shared), min(round(math.sqrt(len(documents))), MAX_TOPICS)
    with warnings.catch_warnings(action="ignore"):  # of an empty cluster, which is dropped
        centres, _ = kmeans2(vectors, count, iter=15, minit="++", seed=0)
    centres = unit_rows(centres)
    labels = (vectors @ centres.T).argmax(1)
    used = np.unique(labels)
    names = _names([documents[labels == label][:_READ_PER_TOPIC] for label in used], dense)
    return _Clusters(shared, centres[used], names, len(dense.embedded_passages))


def _names(clusters: list[Array], dense: DenseIndex) -> list[str]:
    """A word counts by the share of a topic's documents that have it, and by how much rarer it is in the others."""
    snapshot, holders, forms = dense.snapshot, [Counter[str]() for _ in clusters], Counter[tuple[str, str]]()
    for documents, own in zip(clusters, holders, strict=True):
        for document in documents:
            opening = snapshot.passages_of(document[None])[:_OPENING_PASSAGES].tolist()
            words = {word for at in opening for word in _words_of(snapshot.passage(at).passage.text)}
            own.update({stem for stem, _ in words})
            forms.update(sorted(words))
    form_of = dict(pair for pair, _ in reversed(forms.most_common()))
    everywhere, total, names = sum(holders, Counter[str]()), sum(map(len, clusters)), []
    for documents, own in zip(clusters, holders, strict=True):
        weights = {
            stem: count
            * math.log(count / len(documents) * (total - len(documents) + 1) / (everywhere[stem] - count + 1))
            for stem, count in sorted(own.items())
        }
        names.append(
            ",".join(form_of[stem] for stem in sorted(weights, key=weights.__getitem__, reverse=True)[:_NAME_WORDS])
        )
    return names


def _words_of(text: str) -> Iterator[tuple[str, str]]:
    """Stems and forms. The parts of a name would repeat it, and a word before :: is markup or a namespace."""
    return (
        (each.stem, each.form) for each in telling_words(text) if not (each.is_extra or text.startswith("::", each.end))
    )
