"""Runs the Collection on other threads, and answers the app with messages. Nothing here blocks its caller."""

import contextlib
import gc
import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

from textual.message import Message

import hybrid
from hybrid.display.words import short_path
from hybrid.errors import describe
from hybrid.results import Hit
from hybrid.state import Activity
from hybrid.tui.latest import LatestOnly
from hybrid.tui.messages import (
    ActivityChanged,
    Answered,
    Explained,
    HitsEmbedded,
    Inspected,
    Noticed,
    Opened,
    OpenFailed,
    Request,
    Reranking,
    SkippedListed,
)

_URGENT_HITS = 20
_REFINE_PAUSE_SECONDS = 0.25  # the next key would make the work useless

Found = TypeVar("Found")
Finder = Callable[["hybrid.Collection", threading.Event], Iterator[Found]]


class Launch(NamedTuple):
    target: str
    model: str | None = None
    embed: bool = True
    pick: bool = False
    """Enter ends the app with the chosen file, and opens nothing."""


class Engine:
    def __init__(self, launch: Launch, post: Callable[[Message], object]) -> None:
        self.launch, self._post = launch, post
        self._collection: hybrid.Collection | None = None
        self._closed = False
        self._threads = [LatestOnly(self._report) for _ in range(7)]
        self._searches, self._explanations, self._embeddings, self._listings = self._threads[:4]
        self._refinements, self._inspections, self._surveys = self._threads[4:]

    def start(self) -> None:
        threading.Thread(target=self._open, daemon=True).start()

    def search(self, request: Request) -> None:
        def work(_: threading.Event) -> None:
            if collection := self._collection:
                query, mode, settings, compare, inside = request[:5]
                results = None
                if query.strip():
                    results = collection.search(
                        query,
                        mode,
                        request.hits,
                        settings=settings,
                        inside=inside,
                        compare=compare,
                        typing=True,
                        wait=False,
                    )
                has_strips = results and request.strip_bins and results.mode != "dense"
                strips = collection.term_strips(results, request.strip_bins) if results and has_strips else []
                self._post(Answered(request, results, collection.counts(), strips))

        self._searches.submit(work)

    def refine(self, answer: Answered, is_update: bool) -> None:
        """Adds what can wait for a pause in typing. An update of the index lets the work in hand finish."""

        def work(superseded: threading.Event) -> None:
            request, results, collection = answer.request, answer.results, self._collection
            if superseded.wait(0 if is_update else _REFINE_PAUSE_SECONDS) or not (collection and results):
                return
            if request.rerank:
                try:
                    results = collection.rerank(results, superseded, lambda each: self._tell(Reranking(each)))
                except Exception:
                    self._tell(Reranking(None))
                    raise
            results = collection.complete(results, superseded, causes=bool(request.only))
            strips = collection.closest_words(results, answer.strips, superseded)
            if not superseded.is_set():
                self._post(Answered(request, results, answer.counts, strips, is_refined=True))

        self._refinements.submit(work, interrupt=not is_update)

    def inspect(
        self,
        find: Finder[Found],
        show: Callable[[Found], object],
        on_failure: Callable[[], object] = lambda: None,
    ) -> None:
        """Runs `find`, and has the app show each thing that it yields, unless something else is inspected by then."""
        self._inspections.submit(partial(self._find_and_show, find, show, on_failure))

    def ask(self, find: Callable[["hybrid.Collection"], Found], show: Callable[[Found], object]) -> None:
        """`inspect`, for one answer."""
        self.inspect(lambda collection, _: iter([find(collection)]), show)

    def survey(self, find: Finder[Found], show: Callable[[Found], object]) -> None:
        """The same for the overview, which gives way to typing and to nothing else."""
        self._surveys.submit(partial(self._find_and_show, find, show, lambda: None))

    def run(self, work: Callable[["hybrid.Collection"], None]) -> None:
        """On the caller's thread, which must not be the app's."""
        try:
            if self._collection:
                work(self._collection)
        except Exception as error:
            self._report(error)

    def hand_over(self, show: Callable[[], object]) -> None:
        """Has the app call something."""
        self._tell(Inspected(show, threading.Event()))

    def stop_inspecting(self) -> None:
        self._inspections.submit(None)

    def explain(self, hit: Hit, shade: bool) -> None:
        def work(superseded: threading.Event) -> None:
            if self._collection:
                explained = self._collection.explain(hit, superseded)
                self._post(Explained(hit, explained))
                if shade and (shading := self._collection.shade(explained, superseded)):
                    self._post(Explained(hit, explained, shading))

        self._explanations.submit(work)

    def embed_first(self, hits: list[Hit]) -> None:
        pending = [hit for hit in hits[:_URGENT_HITS] if hit.pending]

        def work(superseded: threading.Event) -> None:
            if self._collection and self._collection.embed_hits(pending, superseded):
                self._post(HitsEmbedded())

        if pending and self.launch.embed:
            self._embeddings.submit(work)

    def list_skipped(self) -> None:
        def work(_: threading.Event) -> None:
            if self._collection:
                self._post(SkippedListed(self._collection.skipped()))

        self._listings.submit(work)

    def yield_to_typing(self) -> None:
        self._explanations.submit(None)
        self._embeddings.submit(None)
        self._refinements.submit(None)
        self._surveys.submit(None)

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
                self.launch.target,
                on_progress=lambda progress: self._tell(ActivityChanged(Activity(words=progress))),
                on_notice=lambda text: self._tell(Noticed(text)),
            )
            if self.launch.model:
                collection.use_model(self.launch.model)
            if collection.is_indexed:  # loads the kernels, which the first keys would wait for
                with contextlib.suppress(hybrid.HybridError):
                    collection.term_strips(collection.search("warming up", "lexical", typing=True))
            gc.freeze()  # Numba's objects last for good, and walking them would stall a keystroke
            if not self._closed:
                self._collection = collection
                collection.follow(lambda activity: self._tell(ActivityChanged(activity)), embed=self.launch.embed)
                self._post(Opened(collection.name or short_path(collection.roots[0])))
        except Exception as error:
            self._post(OpenFailed(describe(error)))

    def _find_and_show(
        self,
        find: Finder[Found],
        show: Callable[[Found], object],
        on_failure: Callable[[], object],
        superseded: threading.Event,
    ) -> None:
        try:
            for found in find(self._collection, superseded) if self._collection else ():
                self._tell(Inspected(partial(show, found), superseded))
        except Exception:
            self._tell(Inspected(on_failure, superseded))
            raise

    def _tell(self, message: Message) -> None:
        if not self._closed:
            self._post(message)

    def _report(self, error: Exception) -> None:
        self._tell(Noticed(describe(error)))
