"""Divides documents by folder, type, date and topic. Each part comes with the filter that selects it."""

import os
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, timedelta

import numpy as np

from hybrid.compiled.jit import Array
from hybrid.query.filters import written_filter
from hybrid.query.parser import parse
from hybrid.query.tree import Constraint, Filter
from hybrid.search.dead_ends import without
from hybrid.search.pipeline import Search
from hybrid.search.reader import View
from hybrid.search.topics import NO_TOPIC, Topics
from hybrid.sights import Facet, Facets, Overview

_MOST_ROWS, _RECENT_FILES = 40, 8
_LONGEST_SUFFIX = 8
_NEARLY_ALL = 0.95


def overview_of(view: View) -> Overview:
    filters, commit, start = view.filters, view.snapshot.commit, view.snapshot.files.start
    read = [file for file in np.unique(filters.files).tolist() if commit.were_read[start + file]]
    recent = []
    for file in sorted(read, key=lambda file: -commit.modified[start + file])[:_RECENT_FILES]:
        path, count = filters.paths[file], int(np.count_nonzero(filters.files == file))
        recent.append(Facet(path, count, written_filter("path", f"./{path}")))
    return Overview(**vars(_facets(view, filters.live_documents)), recent=recent)


def facets_of(search: Search) -> Facets:
    """Of the documents that match by words. Where none does, of those that were found by meaning."""
    documents = search.matching_documents(search.dense_within)
    if not len(documents):
        documents = np.unique(search.view.snapshot.layout.document_of[search.dense_ranking.passages])
    return _facets(search.view, documents)


def topic_facets(topics: Topics) -> list[Facet]:
    counts = np.bincount(topics.of_document[topics.of_document != NO_TOPIC], minlength=len(topics.names)).tolist()
    named = (
        Facet(name.replace(",", ", "), count, f"topic:{name}") for name, count in zip(topics.names, counts, strict=True)
    )
    return sorted((each for each in named if each.documents and each.label), key=lambda each: -each.documents)


def narrowed(query: str, addition: str) -> str:
    """A folder's filter takes the place of those of the folders above, which then add nothing."""
    added = [folder for folder, _ in _folder_filters(addition)]
    above = [constraint for folder, constraint in _folder_filters(query) if added and added[0].startswith(folder)]
    return f"{without(query, above) if above else query.strip()} {addition}".strip()


def _folder_filters(query: str) -> Iterator[tuple[str, Constraint]]:
    for constraint in parse(query).constraints:
        match constraint.condition:
            case Filter("path", folder) if folder.endswith("/"):
                yield folder, constraint


def _facets(view: View, documents: Array) -> Facets:
    places = view.filters.live_documents.searchsorted(documents)
    files, counts = np.unique(view.filters.files[places], return_counts=True)
    paths = dict(zip((view.filters.paths[file] for file in files.tolist()), counts.tolist(), strict=True))
    return Facets(len(documents), _folders(paths), _types(paths), _dates(view, documents))


def _folders(paths: dict[str, int]) -> list[Facet]:
    """One level below the folder that holds all of them, or nearly all, so that each choice leads on to the next."""
    above, counts = len(os.path.commonprefix(list(paths)).rpartition("/")[0]), Counter[str]()
    for path, count in paths.items():
        if (end := path.find("/", above + 1)) > 0:
            counts[path[: end + 1]] += count
    facets = [Facet(name, count, written_filter("path", f"./{name}")) for name, count in counts.most_common(_MOST_ROWS)]
    if facets and facets[0].documents >= _NEARLY_ALL * sum(paths.values()):
        within = _folders({path: count for path, count in paths.items() if path.startswith(facets[0].label)})
        return sorted([*(within or facets[:1]), *facets[1:]], key=lambda each: -each.documents)[:_MOST_ROWS]
    return facets


def _types(paths: dict[str, int]) -> list[Facet]:
    counts = Counter[str]()
    for path, count in paths.items():
        _, dot, suffix = path.rpartition(".")
        if dot and suffix.isalnum() and len(suffix) <= _LONGEST_SUFFIX:
            counts[suffix.casefold()] += count
    return [Facet(f".{name}", count, f"ext:{name}") for name, count in counts.most_common(_MOST_ROWS)]


def _dates(view: View, documents: Array) -> list[Facet]:
    """Counted by the filters themselves."""

    def since(day: date) -> int:
        return int(np.count_nonzero(view.filters.is_after(day)[places]))

    places, today = view.filters.live_documents.searchsorted(documents), date.today()
    facets = [Facet(f"last {days} days", since(today - timedelta(days)), f"after:{days}d") for days in (7, 30)]
    own, modified = (each[places] for each in view.filters.dates)
    # A day either way covers every time zone.
    days = np.unique(modified[own == 0].clip(0, datetime(2999, 1, 1).timestamp()) // 86_400)
    years = {(date(1970, 1, 2) + timedelta(int(day) + step)).year for day in days for step in (-2, 0)}
    for year in sorted(years | set((own[(own > 10**7) & (own < 9999 * 10**4)] // 10_000).tolist()), reverse=True)[
        :_MOST_ROWS
    ]:
        count = since(date(year, 1, 1)) - since(date(year + 1, 1, 1))
        facets.append(Facet(str(year), count, f"after:{year} before:{year + 1}"))
    return [each for each in facets if each.documents]
