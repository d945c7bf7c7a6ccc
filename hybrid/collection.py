"""The one way in, for programs, the command line and the UI alike."""

import contextlib
import dataclasses
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from types import TracebackType
from typing import Self

from hybrid.child import JobOverError
from hybrid.dense.encoder import Model
from hybrid.dense.models import canonical_name
from hybrid.diagnosis.analysis import analysis_of
from hybrid.documents.walk import require_readable
from hybrid.errors import HybridError, ModelUnavailableError, NotIndexedError
from hybrid.evaluation.dataset import read_dataset
from hybrid.exploring.reading import Reading
from hybrid.findings import Analysis
from hybrid.indexing.background import Background
from hybrid.indexing.embedding import embed_backlog, embed_now
from hybrid.indexing.merge import merge_segments
from hybrid.indexing.refresh import refresh
from hybrid.indexing.repair import check_index, healing, repair
from hybrid.indexing.status import counts_of, listing_of, skipped_in, status_of
from hybrid.indexing.vector_upkeep import compact_vectors, update_graph
from hybrid.indexing.warm_up import compile_kernels
from hybrid.judge import Judge
from hybrid.progress import Job
from hybrid.results import Hit
from hybrid.search.reader import Reader
from hybrid.searcher import Cancelled, OnNotice, OnProgress, job_until
from hybrid.settings import DEFAULTS, Settings
from hybrid.state import Activity, Counts, Listing, Problem, Skipped, Status
from hybrid.store import disk, registry

__all__ = ["Collection", "Reading"]

_CATCH_UP_SECONDS = 2.0
_FIRST_EMBEDDING_SECONDS = 4.0


class Collection(Judge):
    """An index of one folder, or of several under a name. Threads may share it.

    Whatever the user can put right is raised as a HybridError. `on_progress` and `on_notice`, given when it is
    opened, hear of long work and of things worth telling, such as a damaged file that was rebuilt.
    """

    def __init__(self, index: registry.IndexFolder, on_progress: OnProgress = None, on_notice: OnNotice = None) -> None:
        super().__init__(Reader(index), on_progress, on_notice)
        self._background: Background | None = None
        compile_kernels(self._job())

    @classmethod
    def open(cls, path: str | Path = ".", *, on_progress: OnProgress = None, on_notice: OnNotice = None) -> Self:
        """A folder, a file or a collection's name. A subfolder of an indexed folder uses that index."""
        index = registry.index_for(path)
        if not index.exists:
            require_readable(index.roots[0])
        if on_notice and index.name and index.name == path and Path(path).exists():
            on_notice(f"{path} is taken as the collection of that name; for the folder write ./{path}")
        return cls(index, on_progress, on_notice)

    @classmethod
    def nearest(cls, *, on_progress: OnProgress = None, on_notice: OnNotice = None) -> Self:
        """The nearest indexed folder at or above the working directory."""
        if (index := registry.nearest_index(Path.cwd())) is None:
            raise NotIndexedError("no indexed folder here or above; run `hybrid index`, or name one with --in")
        return cls(index, on_progress, on_notice)

    @classmethod
    def define(
        cls, name: str, folders: Iterable[str | Path], *, on_progress: OnProgress = None, on_notice: OnNotice = None
    ) -> Self:
        """Add folders to a named collection, which is made if it is new. `forget` takes one out again."""
        roots = tuple(sorted({Path(folder).expanduser().resolve() for folder in folders}))
        if not roots or not name.replace("-", "").replace("_", "").isalnum():
            raise HybridError("a collection needs a folder, and a name of letters, digits, - and _")
        for root in roots:
            require_readable(root)
        known = [root for index in registry.all_indexes() if index.name == name for root in index.roots]
        index = registry.new_index("indexes", tuple(sorted({*known, *roots})), name)
        index.save()
        return cls(index, on_progress, on_notice)

    @staticmethod
    def analyze(text: str) -> Analysis:
        """The words that a text is split into, their forms and stems, and the terms that it gives as a query."""
        return analysis_of(text)

    @staticmethod
    def list_all() -> list[Listing]:
        return [listing_of(index) for index in registry.all_indexes()]

    @classmethod
    def of_dataset(
        cls, dataset: str | Path, *, model: str = "default", on_progress: OnProgress = None, on_notice: OnNotice = None
    ) -> Self:
        """A folder in BEIR's layout, indexed and embedded. `measure`, `miss_report` and `tune` use its judgments."""
        judged = read_dataset(Path(dataset).expanduser().resolve())
        corpus = cls(registry.new_index("evaluations", (judged.corpus.resolve(),)), on_progress, on_notice)
        corpus._dataset = judged
        corpus.update(model=model)
        for skipped in corpus.skipped():
            raise HybridError(f"{judged.corpus}: {skipped.reason}; mend the file")
        return corpus

    @property
    def name(self) -> str:
        """Empty unless the collection was given one."""
        return self._reader.index.name

    @property
    def roots(self) -> tuple[Path, ...]:
        return self._reader.index.shown_roots

    @property
    def is_part(self) -> bool:
        """Whether it is one folder within a larger index."""
        return self._reader.index.scope is not None

    @property
    def is_indexed(self) -> bool:
        return self._reader.index.exists

    def use_model(self, model: str) -> None:
        """Switch to a preset, a sentence-transformers name or a folder. The former model's vectors are kept."""
        name = canonical_name(model)
        index = dataclasses.replace(self._for_writing().index, model=name)
        if index != self._reader.index:
            Model(index.model).prepare(self._job())  # a mistyped name must not replace a model that works
            index.save()
            self._reader = Reader(index)

    def update(self, embed: bool = True, *, model: str | None = None, compact: bool = False) -> None:
        """Returns when the index matches the folder. With `compact`, nothing of deleted files is left in it.

        Raises ModelUnavailableError only after the words are indexed, unless it concerns a new `model`.
        """
        if model is not None:
            self.use_model(model)
        reader, job = self._for_writing(), self._job()

        def work() -> None:
            self._pending_files = refresh(reader.index, reader.catalog, job)
            merge_segments(reader.index, reader.catalog, job, purge=compact)
            compact_vectors(reader.index, reader.catalog, job, purge=compact)
            if embed:
                embed_backlog(reader, job)
                update_graph(reader, job)

        healing(reader, job, work, wait=True)
        with contextlib.suppress(HybridError, OSError):  # whoever uses the judgments hears what is wrong with them
            self.judgments()  # follows moved files now, before an edit leaves nothing to know them by

    def catch_up(self, query: str = "", *, embed: bool = True, settings: Settings = DEFAULTS) -> None:
        """Update for about two seconds, embedding the query's hits first, and never wait for another writer.

        A folder that has no index gets all its words indexed, however long that takes.
        """
        is_new = not self.is_indexed
        reader = self._for_writing()
        if embed and reader.model.manifest:
            reader.model.interactive_encoder()  # loads meanwhile
        job = self._job(None if is_new else _CATCH_UP_SECONDS)
        self._pending_files = healing(reader, job, lambda: refresh(reader.index, reader.catalog, job))
        healing(reader, job, lambda: merge_segments(reader.index, reader.catalog, job))
        healing(reader, job, lambda: compact_vectors(reader.index, reader.catalog, job, verify=False))
        if not embed or self.counts().embedded == 1:
            return
        if reader.model.manifest is None or is_new:
            reader.model.prepare(self._job())
            job = self._job(_FIRST_EMBEDDING_SECONDS)
        with contextlib.suppress(JobOverError):
            self._embed_hits(self.search(query, "lexical", settings=settings).hits, job)
            healing(reader, job, lambda: embed_backlog(reader, job))

    def follow(self, on_change: Callable[[Activity], None], *, embed: bool = True) -> None:
        """Keep the index current in the background until `close`. `on_change` is called from other threads."""
        self._background = self._background or Background(self._for_writing(), embed, on_change, self._job().notice)

    def pause_embedding(self, paused: bool = True) -> None:
        if self._background:
            self._background.pause_embedding(paused)

    def embed_hits(self, hits: list[Hit], cancelled: Cancelled = None) -> int:
        """Embed the pending hits of one search now, ahead of everything else. Returns how many there were."""
        with contextlib.suppress(JobOverError, ModelUnavailableError):
            return self._embed_hits(hits, job_until(cancelled))
        return 0

    def counts(self) -> Counts:
        """The part of `status` that is quick to tell."""
        return self._healing(lambda: counts_of(self._reader, self._reader.view()))

    def skipped(self) -> list[Skipped]:
        """The files that were left out, in whole or in part, and why."""
        return self._healing(lambda: skipped_in(self._reader, self._reader.view()))

    def status(self) -> Status:
        return healing(self._reader, self._job(), lambda: status_of(self._reader, self._job(_CATCH_UP_SECONDS)))

    def check(self, *, mend: bool = False) -> list[Problem]:
        """Verify every checksum, and derive again all that the index claims. `mend` rebuilds what is damaged."""
        problems = check_index(self._reader.index, self._job()) if self.is_indexed else []
        if problems and mend:
            repair(self._reader, self._job(), derive=True)
            self.update(embed=False)
            update_graph(self._reader, self._job())
        return problems

    def forget(self) -> None:
        """Remove the index, or one folder from a named collection. The folder's own files are never touched."""
        index = self._reader.index
        if index.scope in index.roots:
            rest = dataclasses.replace(index, roots=tuple(sorted(set(index.roots) - {index.scope})), scope=None)
            rest.save()
            Collection(rest, self._on_progress, self._on_notice).update(embed=False, compact=True)
            return
        if index.scope:
            owner = index.name or index.roots[0]
            raise HybridError(f"{index.scope} is part of the index of {owner}; forget that, or add it to .hybridignore")
        self.close()
        with contextlib.ExitStack() as locks:
            for path in (index.segments_lock, index.embedder_lock):
                if not locks.enter_context(disk.lock(path, self._job(), wait=False)):
                    raise HybridError("another hybrid is writing this index; close it and try again")
        shutil.rmtree(index.path)
        self.clear_log()

    def close(self) -> None:
        if self._background:
            self._background.stop()
            self._background = None
        self._reader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.close()

    def _for_writing(self) -> Reader:
        """Creates the index if it is new, and takes over what another process has changed in its definition."""
        if not self.is_indexed:
            for root in self._reader.index.roots:
                require_readable(root)
        if (index := self._reader.index.saved()) != self._reader.index:
            self._reader = Reader(index)
        return self._reader

    def _embed_hits(self, hits: list[Hit], job: Job) -> int:
        if not hits or (dense := self._reader.dense(hits[0].origin.search.view)) is None:
            return 0
        passages = [
            hit.lexical.passage
            for hit in hits
            if hit.lexical and hit.text and not dense.is_embedded(hit.lexical.passage)
        ]
        embed_now(self._reader, dense.snapshot, passages, job)
        return len(passages)
