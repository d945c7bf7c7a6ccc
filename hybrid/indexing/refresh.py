"""Brings the lexical side up to date with the folder."""

import dataclasses
import math
import os
import time
from collections.abc import Iterable
from pathlib import Path

from hybrid.documents.model import UNREADABLE, UnreadableFileError
from hybrid.documents.reader import SourceFile
from hybrid.documents.walk import Entry, require_readable
from hybrid.indexing.batch import Batch, remove_unclaimed_segments
from hybrid.indexing.changes import VECTORS_KEPT, Changes, find_changes
from hybrid.progress import Job
from hybrid.search.reader import VERSIONS, is_outdated
from hybrid.store import disk
from hybrid.store.catalog import Catalog, Commit, FileRow, Span, pack_spans
from hybrid.store.registry import IndexFolder

# Under a deadline: the part of the time that may go to the walk, the part of the rest that may go to reading
# (writing the segment takes the remainder), and a cautious pace at which files are read.
_WALK_SHARE, _READ_SHARE, _BYTES_PER_SECOND = 0.65, 0.5, 5_000_000


class _CutShortError(Exception):
    pass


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
            if is_outdated(commit) or not commit.meta:
                batch.removed, only = list(commit.paths), None
                batch.commit(VERSIONS)
                commit = catalog.read()
        changes = find_changes(index, commit, _part_of(job, _WALK_SHARE), only)
        if not changes.complete and not job.cancelled.is_set():
            job.notice("there was no time to check every file for changes; `hybrid index` does")
        if not held:
            return changes.count
        try:
            pending = _apply(changes, commit, batch, _part_of(job, _READ_SHARE), 0.5 if eager else math.inf)
        except BaseException:
            remove_unclaimed_segments(index.path, catalog.read())  # gives a full disk its space back
            raise
        if changes.complete and not pending:
            catalog.mark_current()
        return pending


def _part_of(job: Job, share: float) -> Job:
    return dataclasses.replace(job, deadline=time.monotonic() + share * job.seconds_left)


def _apply(changes: Changes, commit: Commit, batch: Batch, job: Job, commit_interval: float) -> int:
    batch.removed += changes.gone
    # Under a deadline small files go first, so that one huge file cannot hold back a fresh note.
    entries = sorted(changes.changed, key=lambda entry: (entry.size if job.has_deadline else 0, entry.path))
    pending, done, total = len(entries), 0, sum(entry.size for entry in entries)
    next_commit = time.monotonic() + commit_interval
    for place, entry in enumerate([*entries, *changes.unsettled]):
        if job.over or entry.size > job.seconds_left * _BYTES_PER_SECOND:
            continue
        old = commit.find(entry.path)
        try:
            row = _read_file(entry, old, batch, job, done, total)
        except _CutShortError:
            break
        if row is None:
            batch.removed.append(entry.path)
        elif (row := _noting_lost_text(row, old, commit)) != old:
            batch.rows.append(row)
        if place < len(entries):
            pending, done = pending - 1, done + entry.size
            job.report("indexing", done, total)
        if batch.builder.load >= 1 or time.monotonic() >= next_commit:
            batch.commit()
            commit_interval *= 3
            next_commit = time.monotonic() + commit_interval
    if not job.cancelled.is_set():
        batch.commit()
    return pending


def _noting_lost_text(row: FileRow, old: FileRow | None, commit: Commit) -> FileRow:
    """Marks a file or folder that was indexed and has gone out of reach, which holds compaction back."""
    if not row.note.startswith(UNREADABLE):
        return row
    had_text = bool(old.spans or old.note.endswith(VECTORS_KEPT)) if old else False
    had_text = had_text or (old is None and bool(commit.files_under(Path(os.fsdecode(row.path)))))
    return row._replace(note=row.note + VECTORS_KEPT) if had_text else row


def _read_file(entry: Entry, old: FileRow | None, batch: Batch, job: Job, done: int, total: int) -> FileRow | None:
    """None if the file has vanished. Its stamp was taken before this read, so an edit meanwhile shows next time."""
    row = FileRow(entry.path, entry.stamp, entry.settled, 0, entry.problem, b"")
    if entry.problem:
        return row
    spans: list[Span] = []
    try:
        with SourceFile(entry.path) as source:
            digest = source.load()
            if old and old.digest == digest:
                return old._replace(stamp=entry.stamp, settled=entry.settled)
            for number, document in enumerate(source.documents()):
                if number % 256 == 255:
                    job.report("indexing", min(done + source.bytes_read, total), total)
                    if job.over:
                        raise _CutShortError
                    if batch.builder.load >= 1:
                        batch.flush()
                batch.add(document, spans)
            return row._replace(digest=digest, note=source.note, spans=pack_spans(spans))
    except UnreadableFileError as error:
        return None if error.vanished else row._replace(note=str(error), settled=entry.settled and not error.passing)
