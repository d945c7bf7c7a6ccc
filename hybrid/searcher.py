"""The part of a Collection that answers queries, and explains the answers."""

import contextlib
import dataclasses
import os
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from hybrid.child import JobOverError
from hybrid.diagnosis.explain import complete, explain_hit, with_both_sides
from hybrid.diagnosis.fixes import with_fixes
from hybrid.diagnosis.shading import shade
from hybrid.diagnosis.strips import term_strips, with_closest_words
from hybrid.diagnosis.synonym_effects import changed_queries
from hybrid.diagnosis.trace import trace_of
from hybrid.diagnosis.why import Case, diagnose
from hybrid.errors import HybridError, ModelUnavailableError
from hybrid.findings import QueryChange, Shading, TermStrip, Trace, Why
from hybrid.indexing.repair import CURABLE, healing
from hybrid.locations import settings_file, synonyms_file
from hybrid.progress import Job, Progress
from hybrid.query.synonyms import parse_synonyms
from hybrid.results import Hit, Results
from hybrid.saved_settings import KNOBS, with_values
from hybrid.search.hits import HitBuilder, locate
from hybrid.search.pipeline import Search
from hybrid.search.reader import Reader, View
from hybrid.search.rerank import RERANKED_HITS
from hybrid.search.rerank import rerank as rerank_hits
from hybrid.search.shortcut import rank_plain_words
from hybrid.search.target import find_target
from hybrid.settings import DEFAULTS, Mode, Settings
from hybrid.store.top_k import Ranking
from hybrid.store.user_files import add_line, remove_line, write_user_file

OnProgress = Callable[[Progress], None] | None
OnNotice = Callable[[str], None] | None
Cancelled = threading.Event | None
Result = TypeVar("Result")


class Searcher:
    """A method that takes `cancelled` gives up when that is set, and hands back what it was given, or None."""

    def __init__(self, reader: Reader, on_progress: OnProgress, on_notice: OnNotice) -> None:
        self._reader = reader
        self._on_progress, self._on_notice = on_progress, on_notice
        self._pending_files = 0
        self._quick_job = self._job()

    def search(
        self,
        query: str,
        mode: Mode = "hybrid",
        k: int = 10,
        *,
        settings: Settings = DEFAULTS,
        explain: bool = False,
        rerank: bool = False,
        typing: bool = False,
        inside: Hit | None = None,
        compare: bool = False,
        wait: bool = True,
    ) -> Results:
        """The best k documents. Files that changed since they were indexed are left out, and counted as pending.

        `explain` applies `Collection.explain` to every hit. `compare` fills in each side's own list.
        `rerank` applies `Collection.rerank`. While `typing`, a last word with no space after it is also a prefix.
        `inside` ranks the passages of that hit's document instead of documents.
        With `wait` off, the dense side sits out while its model is loading.
        """
        require_positive(k)

        def work() -> Results:
            started = time.perf_counter()
            document = inside.origin.document_of(inside) if inside else None
            search = Search(self._reader, query, mode, settings, wait=wait, inside=document, typing=typing)
            wanted = max(k, RERANKED_HITS) if rerank else k
            results = HitBuilder(search).results(wanted, compare, self._pending_files, started)
            results = rerank_hits(results, self._job()) if rerank else results
            hits = results.hits[:k]
            hits = [explain_hit(hit, self._quick_job) for hit in with_both_sides(hits)] if explain else hits
            return dataclasses.replace(results, hits=hits)

        return self._healing(work)

    def rank(self, query: str, mode: Mode = "hybrid", k: int = 100, *, settings: Settings = DEFAULTS) -> Ranking:
        """Search's first stage: the ids and scores of the best k passages, without reading any text or file."""
        require_positive(k)
        reader = self._reader
        try:
            if mode == "lexical" and (ranking := rank_plain_words(reader.view(), query, settings, int(k))):
                return ranking
        except CURABLE:
            pass  # met again, and mended, below
        return healing(reader, self._quick_job, lambda: Search(reader, query, mode, settings).rank_passages(k))

    def document_ids(self, passages: Iterable[int]) -> list[str]:
        """For passage ids that `rank` gave since the index last changed: their documents' ids, as hits have them."""
        snapshot, roots = self._view().snapshot, self._reader.index.shown_roots
        return [snapshot.passage(each).document_id or locate(snapshot, each, roots)[1] for each in map(int, passages)]

    def explain(self, hit: Hit, cancelled: Cancelled = None) -> Hit:
        """The hit with its word pairs; and on a side that did not return it, its true rank and the cause."""
        with contextlib.suppress(JobOverError, ModelUnavailableError):
            return explain_hit(hit, job_until(cancelled))
        return hit

    def rerank(self, results: Results, cancelled: Cancelled = None, on_progress: OnProgress = None) -> Results:
        """The results with their first twenty hits reordered by `settings.reranker`."""
        with contextlib.suppress(JobOverError):
            return rerank_hits(results, job_until(cancelled, on_progress or self._on_progress))
        return results

    def is_unchanged(self, hit: Hit) -> bool:
        """Whether the hit's file is still as the hit shows it."""
        builder: HitBuilder = hit.origin
        return builder.is_unchanged(hit)

    def complete(self, results: Results, cancelled: Cancelled = None, *, causes: bool = False) -> Results:
        """The results with every hit's true rank on a side that did not return it and, if asked, its `miss`."""
        with contextlib.suppress(JobOverError):
            return complete(results, causes, job_until(cancelled))
        return results

    def why(
        self,
        query: str,
        file: str | Path,
        k: int = 10,
        *,
        settings: Settings = DEFAULTS,
        typing: bool = False,
        fixes: bool = True,
    ) -> Why:
        """Where each side and the fusion put a file or a record, and why that is not among the first k."""
        require_positive(k)

        def work() -> Why:
            search = Search(self._reader, query, "hybrid", settings, typing=typing)
            found = diagnose(search, find_target(search.view, self._reader.index.shown_roots, os.fspath(file)), k)
            return self.try_fixes(found) if fixes else found

        return self._healing(work)

    def try_fixes(self, why: Why, cancelled: Cancelled = None) -> Why:
        """The second half of `why`: runs the changes that may lift the document, and lists those that do."""
        with contextlib.suppress(JobOverError):
            return with_fixes(why, job_until(cancelled))
        return why

    def shade(self, subject: Hit | Why, cancelled: Cancelled = None) -> Shading | None:
        """How far the cosine of its best passage by meaning falls without each sentence and word. Takes a second."""
        builder = subject.origin.builder if isinstance(subject.origin, Case) else subject.origin
        side = subject.dense if isinstance(subject, Hit) else subject.dense.passage
        with contextlib.suppress(JobOverError, ModelUnavailableError):
            return shade(builder.search, side.passage, job_until(cancelled)) if side else None
        return None

    def term_strips(self, results: Results, bins: int = 60) -> list[TermStrip]:
        """Where in the collection each of the first twelve terms occurs."""
        return term_strips(results.origin.search, results, bins)

    def closest_words(self, results: Results, strips: list[TermStrip], cancelled: Cancelled = None) -> list[TermStrip]:
        """The strips, with the collection's closest words for the terms that match nothing."""
        with contextlib.suppress(JobOverError):
            return [with_closest_words(results.origin.search, strip, job_until(cancelled)) for strip in strips]
        return strips

    def trace(self, results: Results) -> Trace:
        return trace_of(results.origin.search, results)

    def average_length(self) -> float:
        """Of a passage, in words."""
        return self._view().lexical.average_length

    def paths(self) -> list[str]:
        """Of all files that the index knows, skipped ones included."""
        snapshot = self._view().snapshot
        return [os.fsdecode(snapshot.commit.paths[file]) for file in snapshot.files]

    def try_synonym(self, rule: str, queries: Iterable[str], *, settings: Settings = DEFAULTS) -> list[QueryChange]:
        """Those of the queries whose first ten hits the rule would change."""
        return changed_queries(lambda query, each: self.search(query, settings=each), rule, queries, settings)

    @staticmethod
    def save_synonym(rule: str, *, settings: Settings = DEFAULTS) -> None:
        """Add a line to the synonyms file that these settings read."""
        if parse_synonyms([rule], "the rule").problems or "\n" in rule:
            raise HybridError(f"{rule!r} is not a synonym rule; write one line such as `car, automobile`")
        add_line(_synonyms_path(settings), rule)

    @staticmethod
    def remove_synonym(rule: str, *, settings: Settings = DEFAULTS) -> None:
        """Undo `save_synonym`."""
        remove_line(_synonyms_path(settings), rule)

    @staticmethod
    def save_knobs(settings: Settings, collection: str | Path | None = None, since: Settings | None = None) -> None:
        """Make their k1, b, scorer, any or all words, and fusion the defaults of the command line and the UI.

        They go to the table of `collection`, a name or a folder, if settings.toml has one for it. Given the settings
        that were read from the file earlier, only what has changed `since` is written, so that later edits of it stay.
        """
        values = {name: value for name in KNOBS if (value := getattr(settings, name)) != getattr(since, name, None)}
        write_user_file(settings_file(), with_values(values, collection))

    def _healing(self, action: Callable[[], Result]) -> Result:
        return healing(self._reader, self._quick_job, action)

    def _view(self) -> View:
        return self._healing(self._reader.view)

    def _job(self, seconds: float | None = None) -> Job:
        job = Job(self._on_progress, self._on_notice)
        return job if seconds is None else dataclasses.replace(job, deadline=time.monotonic() + seconds)


def job_until(cancelled: Cancelled, on_progress: OnProgress = None, on_notice: OnNotice = None) -> Job:
    return Job(on_progress, on_notice, cancelled=cancelled or threading.Event())


def _synonyms_path(settings: Settings) -> Path:
    if settings.synonyms == "":
        raise HybridError("synonyms are turned off; name a file with --synonyms")
    return Path(settings.synonyms).expanduser() if settings.synonyms else synonyms_file()


def require_positive(k: int) -> None:
    if not hasattr(k, "__index__") or k < 1:
        raise HybridError(f"k is {k!r}; ask for a whole number of at least 1")
