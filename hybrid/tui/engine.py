"""Runs the Collection on other threads, and answers the app with messages. Nothing here blocks its caller."""

import gc
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from textual.message import Message

import hybrid
from hybrid.display.words import short_path
from hybrid.errors import describe
from hybrid.progress import Progress
from hybrid.results import Activity, Counts, Hit, Results, Skipped
from hybrid.settings import Mode, Settings
from hybrid.tui.latest import LatestOnly

HITS = 50
_URGENT_HITS = 20
_RERANK_PAUSE_SECONDS = 0.15  # the next key would make the work useless


class Launch(NamedTuple):
    target: str
    model: str | None = None
    embed: bool = True


class Request(NamedTuple):
    query: str
    mode: Mode
    settings: Settings
    compare: bool = False
    inside: Hit | None = None
    rerank: bool = False


@dataclass
class Opened(Message):
    title: str


@dataclass
class OpenFailed(Message):
    reason: str


@dataclass
class ActivityChanged(Message):
    activity: Activity


@dataclass
class Answered(Message):
    request: Request
    results: Results | None
    """None for an empty query."""
    counts: Counts
    is_reranked: bool = False


@dataclass
class Reranking(Message):
    progress: Progress | None
    """None once it has failed."""


@dataclass
class Explained(Message):
    original: Hit
    hit: Hit


@dataclass
class SkippedListed(Message):
    skipped: list[Skipped]


class HitsEmbedded(Message):
    pass


@dataclass
class Noticed(Message):
    text: str


class Engine:
    def __init__(self, launch: Launch, post: Callable[[Message], object]) -> None:
        self._launch, self._post = launch, post
        self._collection: hybrid.Collection | None = None
        self._closed = False
        self._threads = [LatestOnly(self._report) for _ in range(5)]
        self._searches, self._explanations, self._embeddings, self._listings, self._rerankings = self._threads

    def start(self) -> None:
        threading.Thread(target=self._open, daemon=True).start()

    def search(self, request: Request) -> None:
        def work(_: threading.Event) -> None:
            if collection := self._collection:
                query, mode, settings, compare, inside = request[:5]
                results = None
                if query.strip():
                    results = collection.search(
                        query, mode, HITS, settings=settings, inside=inside, compare=compare, typing=True, wait=False
                    )
                self._post(Answered(request, results, collection.counts()))

        self._searches.submit(work)

    def rerank(self, answer: Answered, interrupt: bool) -> None:
        def work(superseded: threading.Event) -> None:
            if superseded.wait(_RERANK_PAUSE_SECONDS) or not (self._collection and answer.results):
                return
            try:
                results = self._collection.rerank(answer.results, superseded, lambda each: self._tell(Reranking(each)))
            except Exception:
                self._tell(Reranking(None))
                raise
            if not superseded.is_set():
                self._post(Answered(answer.request, results, answer.counts, is_reranked=True))

        self._rerankings.submit(work, interrupt=interrupt)

    def explain(self, hit: Hit) -> None:
        def work(superseded: threading.Event) -> None:
            if self._collection:
                self._post(Explained(hit, self._collection.explain(hit, superseded)))

        self._explanations.submit(work)

    def embed_first(self, hits: list[Hit]) -> None:
        pending = [hit for hit in hits[:_URGENT_HITS] if hit.pending]

        def work(superseded: threading.Event) -> None:
            if self._collection and self._collection.embed_hits(pending, superseded):
                self._post(HitsEmbedded())

        if pending and self._launch.embed:
            self._embeddings.submit(work)

    def list_skipped(self) -> None:
        def work(_: threading.Event) -> None:
            if self._collection:
                self._post(SkippedListed(self._collection.skipped()))

        self._listings.submit(work)

    def yield_to_typing(self) -> None:
        self._explanations.submit(None)
        self._embeddings.submit(None)
        self._rerankings.submit(None)

    def is_unchanged(self, hit: Hit) -> bool:
        return self._collection is not None and self._collection.is_unchanged(hit)

    def pause_embedding(self, paused: bool) -> None:
        if self._collection:
            self._collection.pause_embedding(paused)

    def close(self) -> None:
        self._closed = True
        for thread in self._threads:
            thread.close()
        if self._collection:
            self._collection.close()

    def _open(self) -> None:
        try:
            collection = hybrid.Collection.open(
                self._launch.target,
                on_progress=lambda progress: self._tell(ActivityChanged(Activity(words=progress))),
                on_notice=lambda text: self._tell(Noticed(text)),
            )
            if self._launch.model:
                collection.use_model(self._launch.model)
            gc.freeze()  # Numba's objects last for good, and walking them would stall a keystroke
            if not self._closed:
                self._collection = collection
                collection.follow(lambda activity: self._tell(ActivityChanged(activity)), embed=self._launch.embed)
                self._post(Opened(collection.name or short_path(collection.roots[0])))
        except Exception as error:
            self._post(OpenFailed(describe(error)))

    def _tell(self, message: Message) -> None:
        if not self._closed:
            self._post(message)

    def _report(self, error: Exception) -> None:
        self._tell(Noticed(describe(error)))
