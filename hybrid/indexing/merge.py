"""Tiered merges. A merge builds a new segment from the stored text of the live documents of old ones."""

from typing import NamedTuple

import numpy as np

from hybrid.indexing.batch import Batch
from hybrid.progress import Job
from hybrid.store import disk
from hybrid.store.catalog import Catalog, Span, pack_spans
from hybrid.store.registry import IndexFolder
from hybrid.store.snapshot import Snapshot

MERGE_WIDTH = 4
MAX_DELETED_SHARE = 0.2

# Loads are shares of a full segment.
_CHEAP_LOAD = 0.05  # rewritten in a moment, so even one deleted file's text goes at once
_TINY_LOAD = 0.002  # all below this form one tier
_LOAD_PER_SECOND = 0.05  # a cautious pace, for merges under a deadline


class SegmentSize(NamedTuple):
    live_load: float
    deleted_share: float
    id: int


def merge_segments(index: IndexFolder, catalog: Catalog, job: Job, purge: bool = False) -> None:
    """Merge until the policy is content. With `purge`, no deleted text is left."""
    while not job.over:
        with disk.lock(index.segments_lock, job, wait=not job.has_deadline) as held:
            if not held:
                return
            snapshot = Snapshot(index.path, catalog.read())
            sizes = _sizes(snapshot)
            chosen = choose_segments(sizes, job.seconds_left * _LOAD_PER_SECOND, purge)
            if not chosen:
                return
            _merge(snapshot, chosen, Batch(catalog, is_large=sum(size.live_load for size in sizes) >= 1), job)


def choose_segments(sizes: list[SegmentSize], max_load: float, purge: bool) -> list[int]:
    """The smallest segments, when enough of them are alike in size; else one that has too much deleted."""
    sizes = sorted(size for size in sizes if size.live_load <= max_load)
    for count in range(len(sizes), MERGE_WIDTH - 1, -1):
        total, largest = sum(size.live_load for size in sizes[:count]), sizes[count - 1].live_load
        # Each merge grows even its largest part by half, so a document is merged a logarithmic number of times.
        if total <= min(max_load, 1) and largest <= max(2 * (total - largest), _TINY_LOAD):
            return [size.id for size in sizes[:count]]
    for size in sizes:
        if size.deleted_share >= MAX_DELETED_SHARE or (size.deleted_share and (purge or size.live_load < _CHEAP_LOAD)):
            return [size.id]
    return []


def _sizes(snapshot: Snapshot) -> list[SegmentSize]:
    sizes = []
    for segment, base in zip(snapshot.segments, snapshot.passage_bases, strict=False):
        lengths = segment.file.read("body.lengths")
        weights = lengths + 1.0 if len(lengths) else np.ones(segment.passages)
        live_share = float(weights[snapshot.is_live[base : base + segment.passages]].sum() / weights.sum())
        sizes.append(SegmentSize(float(segment.file.read("load")[0]) * live_share, 1 - live_share, segment.id))
    return sizes


def _merge(snapshot: Snapshot, chosen: list[int], batch: Batch, job: Job) -> None:
    segments = {segment.id: segment for segment in snapshot.segments if segment.id in chosen}
    rows = [snapshot.commit.row(file) for file in snapshot.commit.files_in(chosen)]
    total = sum(count for row in rows for segment, _, count in row.span_list() if segment in segments)
    for row in rows:
        spans: list[Span] = []
        for segment, first, count in row.span_list():
            if segment not in segments:
                spans.append((segment, first, count))
                continue
            for number in range(first, first + count):
                if job.over:
                    return
                batch.add(segments[segment].document(number), spans)
                job.report("merging", batch.builder.documents, total)
        batch.rows.append(row._replace(spans=pack_spans(spans)))
    batch.commit()
