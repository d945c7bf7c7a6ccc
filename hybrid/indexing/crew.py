"""Shares a large refresh among worker processes. Each builds segments of its own; only the parent commits."""

import contextlib
import itertools
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import psutil

from hybrid.child import Child, JobOverError, Message
from hybrid.documents.kinds import looks_parsed
from hybrid.documents.walk import Entry
from hybrid.errors import HybridError
from hybrid.indexing.batch import Batch
from hybrid.indexing.intake import bytes_to_read
from hybrid.progress import Job
from hybrid.store.catalog import FileRow

MAX_WORKERS = 4
_COMMIT_SECONDS = 10.0
MEMORY_PER_WORKER = 1 << 30  # of what is free; a worker needs under half of it

# A worker's share is at least a third of a full segment. Smaller ones would be merged, which is all the work again.
LEAST_BYTES_PER_WORKER = 40 << 20
_PARCEL_BYTES, _PARCEL_FILES = 4 << 20, 1000


def crew_size(entries: list[Entry]) -> int:
    """Other formats than text are left out of the count: their parsers run side by side anyway."""
    if sum(entry.size for entry in entries) < 2 * LEAST_BYTES_PER_WORKER:
        return 1
    plain = (entry for entry in entries if not looks_parsed(os.fsdecode(entry.path)))
    sizes = (min(bytes_to_read(entry), LEAST_BYTES_PER_WORKER) for entry in plain)
    most = min(MAX_WORKERS, os.cpu_count() or 1, psutil.virtual_memory().available // MEMORY_PER_WORKER)
    total = 0
    for total in itertools.accumulate(sizes):
        if total >= most * LEAST_BYTES_PER_WORKER:
            break
    return max(total // LEAST_BYTES_PER_WORKER, 1)


class Crew:
    """The caller holds the segments lock, and commits what is left in the batch."""

    def __init__(self, entries: list[Entry], batch: Batch, job: Job, is_patient: bool) -> None:
        """If it `is_patient`, nobody is waiting to search, and segments are committed several at a time."""
        self._is_patient, self._committed_at = is_patient, time.monotonic()
        self._batch, self._job, self._working = batch, job, Job()
        self._parcels, self._turn = _parcels(entries), threading.Lock()
        self._done, self._total = 0, sum(entry.size for entry in entries)

    def run(self, workers: int, new_schedule: Callable[[], Callable[[], bool]]) -> None:
        """Each worker gets a schedule, which tells when to commit a segment that is not full.

        Raises JobOverError if the job ends first.
        """
        with ThreadPoolExecutor(workers) as threads:
            try:
                for each in [threads.submit(self._lead, workers, new_schedule()) for _ in range(workers)]:
                    each.result()
            finally:
                self._working.cancelled.set()
        if self._job.over:
            raise JobOverError

    def _lead(self, workers: int, is_commit_due: Callable[[], bool]) -> None:
        folder = os.fspath(self._batch.folder)
        child = Child("hybrid.indexing.crew_worker", folder, str(workers), error=HybridError)
        try:
            while True:
                with self._turn:
                    parcel = next(self._parcels, [])
                entries = [(os.fsdecode(entry.path), *entry[1:]) for entry in parcel]
                child.send({"entries": entries, "flush": not parcel or is_commit_due()})
                while True:
                    reply = child.receive(self._working, self._pass_on_cancelling)
                    self._take(reply)
                    if reply.get("is_last"):
                        break
                if not parcel:
                    return
        except JobOverError:
            return
        except BaseException:
            self._working.cancelled.set()
            raise
        finally:
            with contextlib.suppress(psutil.Error):  # a parser that hangs would not notice that its parent is gone
                for parser in psutil.Process(child.pid).children():
                    parser.kill()
            child.close()

    def _pass_on_cancelling(self) -> None:
        if self._job.over:
            self._working.cancelled.set()

    def _take(self, reply: Message) -> None:
        with self._turn:
            self._pass_on_cancelling()
            if self._working.over:
                raise JobOverError
            self._done += reply.get("bytes", 0)
            self._job.report("indexing", min(self._done, self._total), self._total)
            if "rows" in reply:
                self._batch.rows += map(_row_from, reply["rows"])
                self._batch.removed += map(os.fsencode, reply["removed"])
                if not self._is_patient or time.monotonic() - self._committed_at >= _COMMIT_SECONDS:
                    self._batch.commit(sweep=False)
                    self._committed_at = time.monotonic()


def row_for_sending(row: FileRow) -> Message:
    return row._asdict() | {"path": os.fsdecode(row.path), "spans": row.spans.hex()}


def _row_from(sent: Message) -> FileRow:
    return FileRow(**sent)._replace(path=os.fsencode(sent["path"]), spans=bytes.fromhex(sent["spans"]))


def _parcels(entries: list[Entry]) -> Iterator[list[Entry]]:
    parcel, size = [], 0
    for entry in entries:
        parcel.append(entry)
        size += entry.size
        if size >= _PARCEL_BYTES or len(parcel) == _PARCEL_FILES:
            yield parcel
            parcel, size = [], 0
    if parcel:
        yield parcel
