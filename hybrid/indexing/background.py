"""Keeps an index current for as long as a UI or `index --watch` runs."""

import contextlib
import dataclasses
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from hybrid.child import Child, JobOverError
from hybrid.dense.nonsense import probe_vectors
from hybrid.documents.walk import IGNORE_FILES
from hybrid.errors import HybridError, describe
from hybrid.indexing.embedding import embed_backlog
from hybrid.indexing.merge import merge_segments
from hybrid.indexing.refresh import refresh
from hybrid.indexing.repair import healing
from hybrid.indexing.vector_upkeep import compact_vectors, update_graph
from hybrid.progress import Job
from hybrid.query.spelling import load_dictionaries
from hybrid.search.reader import Reader
from hybrid.state import Activity
from hybrid.store.catalog import CATALOG_NAME

_MAX_SINGLE_PATHS = 200  # beyond this, one walk of everything is cheaper
_RETRY_SECONDS = 5.0
_MODEL_RETRY_SECONDS = 120.0
_STOP_SECONDS = 0.4


class Background:
    """Three threads: one hears of changes, one indexes words, one embeds.

    `on_change` is called from any of them when the activity or the index has changed.
    """

    def __init__(
        self, reader: Reader, embed: bool, on_change: Callable[[Activity], None], on_notice: Callable[[str], None]
    ) -> None:
        self.activity = Activity()
        self._reader, self._index, self._on_change, self._on_notice = reader, reader.index, on_change, on_notice
        self._stopped, self._words_due, self._vectors_due = threading.Event(), threading.Event(), threading.Event()
        self._embedding_cancelled = threading.Event()
        self._state = threading.Lock()
        self._changed: set[Path] | None = None  # None for everything
        self._graph_verified = False
        self._words_due.set()
        self._vectors_due.set()
        loops = [self._watch, self._index_words, *([self._embed] if embed else [])]
        self._threads = [threading.Thread(target=loop, daemon=True) for loop in loops]
        for thread in self._threads:
            thread.start()

    def pause_embedding(self, paused: bool) -> None:
        self._set(paused=paused)
        (self._embedding_cancelled if paused else self._vectors_due).set()

    def stop(self) -> None:
        """Work that does not end in time is abandoned, which leaves the last commit whole."""
        for event in (self._stopped, self._embedding_cancelled, self._words_due, self._vectors_due):
            event.set()
        for thread in self._threads:
            thread.join(_STOP_SECONDS / len(self._threads))

    def _set(self, **fields: Any) -> None:
        with self._state:
            self.activity = dataclasses.replace(self.activity, **fields)
        if not self._stopped.is_set():
            self._on_change(self.activity)

    def _announce_commit(self) -> None:
        self._vectors_due.set()
        self._set(revision=self.activity.revision + 1)

    def _note_changes(self, paths: set[Path] | None) -> None:
        with self._state:
            self._changed = None if paths is None or self._changed is None else self._changed | paths
        self._words_due.set()

    def _watch(self) -> None:
        """Where the system refuses a watch, as past the inotify limit, each failed try becomes a poll."""
        job, delay = Job(cancelled=self._stopped), _RETRY_SECONDS / 5
        while not job.over:
            child = Child(
                "hybrid.indexing.watcher", *map(str, (self._index.path, *self._index.shown_roots)), error=HybridError
            )
            with contextlib.closing(child), contextlib.suppress(JobOverError, HybridError):
                while True:
                    self._sort_changes([Path(path) for path in child.receive(job)["paths"]])
                    delay = _RETRY_SECONDS / 5
            self._note_changes(None)
            self._stopped.wait(delay)
            delay = min(2 * delay, 6 * _RETRY_SECONDS)

    def _sort_changes(self, paths: list[Path]) -> None:
        own = {path for path in paths if path.is_relative_to(self._index.path)}
        if any(path.name == CATALOG_NAME for path in own):  # perhaps another process
            self._announce_commit()
        elif any(path.suffix == ".rows" for path in own):
            self._set()
        changed = {path.parent if path.name in IGNORE_FILES else path for path in paths if path not in own}
        changed = {path for path in changed if not self._is_hidden(path)}
        if not paths or len(changed) > _MAX_SINGLE_PATHS:  # no paths: the watch has begun, and may have missed some
            self._note_changes(None)
        elif changed:
            self._note_changes(changed)

    def _is_hidden(self, path: Path) -> bool:
        """Spares the indexer the churn inside .git. The walk has the last word on everything else."""
        root = self._index.root_of(path)
        return root is None or ".git" in path.relative_to(root).parts

    def _index_words(self) -> None:
        load_dictionaries()
        while self._wait_for(self._words_due, _RETRY_SECONDS if self.activity.words_problem else None):
            with self._state:
                changed, self._changed = None if self.activity.words_problem else self._changed, set()
            job = Job(lambda progress: self._set(words=progress), self._on_notice, cancelled=self._stopped)
            problem = self._attempt(job, partial(self._refresh, job, changed))
            self._set(words=None, words_problem=problem)

    def _refresh(self, job: Job, changed: set[Path] | None) -> None:
        refresh(self._index, self._reader.catalog, job, changed, eager=True)
        self._announce_commit()
        merge_segments(self._index, self._reader.catalog, job)
        if not self._words_due.is_set():
            compact_vectors(self._index, self._reader.catalog, job, verify=changed is None)

    def _embed(self) -> None:
        while self._wait_for(self._vectors_due, None):
            job = Job(lambda progress: self._set(vectors=progress), self._on_notice)
            self._embedding_cancelled = job.cancelled
            if self._stopped.is_set() or self.activity.paused:
                continue
            problem = self._attempt(job, partial(self._fill_vectors, job))
            self._set(vectors=None, vectors_problem=problem)
            if problem and not job.cancelled.wait(_MODEL_RETRY_SECONDS):
                self._vectors_due.set()

    def _fill_vectors(self, job: Job) -> None:
        self._reader.model.prepare(job)
        encoder = self._reader.model.interactive_encoder()
        encoder.wait_until_loaded(job)
        probe_vectors(encoder, self._reader.model.spec.folder)  # or the first weak query would wait for them
        self._set(vectors_problem="")
        embed_backlog(self._reader, job)
        update_graph(self._reader, job, verify=not self._graph_verified)
        self._graph_verified = True

    def _wait_for(self, due: threading.Event, timeout: float | None) -> bool:
        if not self._stopped.is_set():
            due.wait(timeout)
            due.clear()
        return not self._stopped.is_set()

    def _attempt(self, job: Job, work: Callable[[], None]) -> str:
        """What went wrong, if anything. A thread that died would leave the index stale without a word."""
        try:
            self._index.require_unchanged()
            healing(self._reader, job, work, wait=True)
        except JobOverError:
            pass
        except Exception as error:
            return describe(error)
        return ""
