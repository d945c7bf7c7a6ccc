"""The part of a Collection that shows what is in it, and leads from one document to others."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

from hybrid.child import JobOverError
from hybrid.diagnosis.strips import closest_in_meaning
from hybrid.errors import HybridError, ModelUnavailableError
from hybrid.exploring.facets import facets_of, narrowed, overview_of, topic_facets
from hybrid.exploring.reading import Reading, like_filter
from hybrid.exploring.vocabulary import words_starting
from hybrid.query.filters import written_filter
from hybrid.results import Hit, Results
from hybrid.search.likeness import find_example
from hybrid.searcher import Cancelled, Searcher, job_until
from hybrid.settings import DEFAULTS, Mode, Settings
from hybrid.sights import Facet, Facets, Overview, VocabularyWord

Subject = Hit | str | Path


class Explorer(Searcher):
    def similar(
        self,
        subjects: Subject | Iterable[Subject],
        mode: Mode = "hybrid",
        k: int = 10,
        *,
        settings: Settings = DEFAULTS,
        explain: bool = False,
    ) -> Results:
        """Documents like some hits, files or records. `path@3` is a file's third passage."""
        return self.search(self.like(subjects), mode, k, settings=settings, explain=explain)

    def like(self, subjects: Subject | Iterable[Subject]) -> str:
        """The query that `similar` runs, to which words and filters can be added."""
        view, filters = self._view(), []
        for each in [subjects] if isinstance(subjects, Subject) else subjects:
            if not isinstance(each, Hit) and (problem := find_example(view, os.fspath(each)).problem):
                raise HybridError(problem)
            filters.append(like_filter(each) if isinstance(each, Hit) else written_filter("like", os.fspath(each)))
        return " ".join(filters)

    def overview(self) -> Overview:
        return self._healing(lambda: overview_of(self._reader.view()))

    def topics(self) -> list[Facet]:
        """The largest first. Empty until at least eight different documents have vectors."""
        topics = self._healing(lambda: self._reader.topics(self._reader.view()))
        return topic_facets(topics) if topics else []

    def facets(self, results: Results) -> Facets:
        """Of all the documents that match by words, not only of the hits."""
        return facets_of(results.origin.search)

    @staticmethod
    def narrowed(query: str, addition: str) -> str:
        """The query with a facet's filter, or a word. A folder's filter replaces that of a folder above."""
        return narrowed(query, addition)

    def read(self, hit: Hit) -> Reading:
        """The hit's whole document, with the places that match its query."""
        return Reading(hit)

    def vocabulary(self, beginning: str = "", count: int = 100) -> list[VocabularyWord]:
        return self._healing(lambda: words_starting(self._reader.view().lexical, beginning, count))

    def neighbours(self, word: str, cancelled: Cancelled = None) -> list[str]:
        """The collection's words that are closest in meaning, best first. Empty while nothing is embedded."""
        dense = self._reader.dense(self._view())
        with contextlib.suppress(JobOverError, ModelUnavailableError):
            if dense and len(dense.embedded_passages):
                return closest_in_meaning(dense, self._reader.model.interactive_encoder(), word, job_until(cancelled))
        return []
