"""Runs the format libraries in worker processes, so that one that crashes, hangs or eats memory costs one file."""

import contextlib
import functools
import importlib.metadata
import os
import queue
import time
from concurrent.futures import Future, ThreadPoolExecutor

import psutil

from hybrid.child import Child
from hybrid.documents.extract import Extract, Heading, Place
from hybrid.documents.model import UnreadableFileError
from hybrid.errors import HybridError
from hybrid.progress import Job

MAX_SECONDS = 120.0
MAX_MEMORY_BYTES = 2048 << 20

_LIBRARIES = (
    "chardet",
    "djvu-rs",
    "firecrawl-anydoc",
    "lxml",
    "pypdfium2",
    "python-calamine",
    "python-pptx",
    "selectolax",
)

Parsed = tuple[int, list[Extract]]
"""The digest of the file's bytes, and its documents."""


class _WorkerDiedError(HybridError):
    pass


@functools.cache
def library_versions() -> str:
    """Skipped files are tried again when this changes."""
    return " ".join(map(importlib.metadata.version, _LIBRARIES))


class Parsers:
    """One worker a core, each started when it is first needed."""

    def __init__(self, job: Job, sharers: int = 1) -> None:
        """`sharers` processes divide the cores between them."""
        self.workers = max((os.cpu_count() or 1) // sharers, 1)
        self._job, self._closing = job, Job()
        self._idle: queue.SimpleQueue[Child] = queue.SimpleQueue()
        self._threads = ThreadPoolExecutor(self.workers)
        self._started: dict[bytes, Future[Parsed]] = {}

    def start(self, path: bytes) -> None:
        """Parse a file ahead of its turn."""
        if path not in self._started:
            self._started[path] = self._threads.submit(self._parse, path)

    def parse(self, path: bytes) -> Parsed:
        """Raises UnreadableFileError, or JobOverError if the job ends first."""
        self.start(path)
        return self._started.pop(path).result()

    def close(self) -> None:
        self._closing.cancelled.set()
        self._threads.shutdown(cancel_futures=True)
        self.rest()

    def rest(self) -> None:
        """End the workers that have nothing to do, which gives their memory back."""
        with contextlib.suppress(queue.Empty):
            while True:
                self._idle.get_nowait().close()

    def _parse(self, path: bytes) -> Parsed:
        try:
            worker = self._idle.get_nowait()
        except queue.Empty:
            worker = Child("hybrid.documents.parser_worker", error=_WorkerDiedError)
        try:
            worker.send({"path": os.fsdecode(path)})
            reply = worker.receive(self._closing, functools.partial(self._watch, worker, time.monotonic()))
        except BaseException as error:
            worker.close()
            if isinstance(error, _WorkerDiedError):
                raise UnreadableFileError("damaged: its parser crashed") from None
            raise
        self._idle.put(worker)
        if "skipped" in reply:
            raise UnreadableFileError(reply["skipped"])
        extracts = [Extract(**fields) for fields in reply["extracts"]]
        for extract in extracts:
            extract.headings = list(map(Heading._make, extract.headings))
            extract.places = list(map(Place._make, extract.places))
        return reply["digest"], extracts

    def _watch(self, worker: Child, started: float) -> None:
        if self._job.over:
            self._closing.cancelled.set()
        if time.monotonic() - started > MAX_SECONDS:
            raise UnreadableFileError(f"parsing took more than {MAX_SECONDS:g} s")
        with contextlib.suppress(psutil.Error):
            if psutil.Process(worker.pid).memory_info().rss > MAX_MEMORY_BYTES:
                raise UnreadableFileError(f"parsing took more than {MAX_MEMORY_BYTES >> 20:,} MiB of memory")
