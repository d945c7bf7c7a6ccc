"""Brings the lexical side up to date with the folder."""

import contextlib
import dataclasses
import math
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from hybrid.child import JobOverError
from hybrid.documents.parsers import Parsers, library_versions
from hybrid.documents.walk import Entry, require_readable
from hybrid.indexing.batch import Batch, remove_unclaimed_segments
from hybrid.indexing.changes import VECTORS_KEPT, Changes, find_changes
from hybrid.indexing.crew import Crew, crew_size
from hybrid.indexing.intake import Intake, bytes_to_read
from hybrid.progress import Job
from hybrid.search.reader import VERSIONS, is_outdated
from hybrid.store import disk
from hybrid.store.catalog import Catalog, Commit
from hybrid.store.registry import IndexFolder

# Under a deadline: the part of the time that may go to the walk, the part of the rest that may go to reading
# (writing the segment takes the remainder), and a cautious pace at which files are read.
_WALK_SHARE, _READ_SHARE, _BYTES_PER_SECOND = 0.65, 0.5, 5_000_000


def refresh(
    index: IndexFolder, catalog: Catalog, job: Job, only: Iterable[Path] | None = None, eager: bool = False
) -> int:
    """Returns how many files are still pending. Under a deadline it does not wait for another writer.

    An `eager` refresh commits within its first second, and then ever less often, so that search can start.
    """
    for root in index.roots if index.scope is None else filter(None, [index.root_of(index.scope)]):
        require_readable(root)
    with disk.lock(index.segments_lock, job, wait=not job.has_deadline) as held:
        index.require_unchanged()
        commit, batch = catalog.read(), Batch(catalog)
        if held:
            remove_unclaimed_segments(index.path, commit)
            versions = VERSIONS | {"libraries": library_versions()}
            if not commit.meta.items() >= versions.items():
                batch.removed, only = _read_by_other_versions(commit), None
                batch.commit(versions)
                commit = catalog.read()
        changes = find_changes(index, commit, _part_of(job, _WALK_SHARE), only)
        if not changes.complete and not job.cancelled.is_set():
            job.notice("there was no time to check every file for changes; `hybrid index` does")
        if not held:
            return changes.count
        try:
            pending = _apply(changes, commit, batch, _part_of(job, _READ_SHARE), 0.5 if eager else math.inf)
        finally:
            remove_unclaimed_segments(index.path, catalog.read())  # also gives a full disk its space back
        if changes.complete and not pending:
            catalog.mark_current()
        return pending


def _read_by_other_versions(commit: Commit) -> list[bytes]:
    """Every file after a change of analyzer; after a change of libraries, only those that they may now manage."""
    if is_outdated(commit):
        return list(commit.paths)
    return [
        path for path, note in zip(commit.paths, commit.notes, strict=True) if note and not note.endswith(VECTORS_KEPT)
    ]


def _part_of(job: Job, share: float) -> Job:
    return dataclasses.replace(job, deadline=time.monotonic() + share * job.seconds_left)


def _schedule(interval: float) -> Callable[[], bool]:
    """Says yes after an interval, and then after ever longer ones."""
    due = time.monotonic() + interval

    def is_due() -> bool:
        nonlocal interval, due
        if time.monotonic() < due:
            return False
        interval *= 3
        due = time.monotonic() + interval
        return True

    return is_due


def _apply(changes: Changes, commit: Commit, batch: Batch, job: Job, commit_interval: float) -> int:
    # Under a deadline small files go first, so that one huge file cannot hold back a fresh note.
    entries = sorted(changes.changed, key=lambda entry: (bytes_to_read(entry) if job.has_deadline else 0, entry.path))
    if job.has_deadline or (workers := crew_size(entries)) < 2:
        batch.removed += changes.gone
        return _take_here(entries, changes.unsettled, commit, batch, job, _schedule(commit_interval))
    try:
        Crew([*entries, *changes.unsettled], batch, job, is_patient=commit_interval == math.inf).run(
            workers, lambda: _schedule(commit_interval)
        )
    except JobOverError:
        return len(entries)
    batch.removed += changes.gone  # only now, since each worker reads the catalog to see what has been lost
    batch.commit()
    return 0


def _take_here(
    entries: list[Entry], unsettled: list[Entry], commit: Commit, batch: Batch, job: Job, is_due: Callable[[], bool]
) -> int:
    pending, done, total = len(entries), 0, sum(entry.size for entry in entries)

    def report(size: int) -> None:
        nonlocal done
        if done < total:
            done += size
            job.report("indexing", min(done, total), total)

    with contextlib.closing(Parsers(job)) as parsers:
        intake = Intake(commit, batch, parsers, job, report)
        intake.expect(entries)
        for place, entry in enumerate([*entries, *unsettled]):
            if job.over or (job.has_deadline and bytes_to_read(entry) > job.seconds_left * _BYTES_PER_SECOND):
                continue
            try:
                intake.take(entry)
            except JobOverError:
                break
            pending -= place < len(entries)
            if batch.builder.load >= 1 or is_due():
                batch.commit()
    if not job.cancelled.is_set():
        batch.commit()
    return pending
