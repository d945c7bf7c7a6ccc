"""Gives passages their vectors, in small commits, holding no lock that others need while the model runs."""

import contextlib
import time
from collections.abc import Sequence

import numpy as np

from hybrid.compiled.jit import Array
from hybrid.dense.encoder import Encoder
from hybrid.dense.index import DenseIndex
from hybrid.dense.scan import NONE
from hybrid.dense.vectors import VectorStore
from hybrid.documents.model import embedded_text
from hybrid.progress import Job
from hybrid.search.reader import Reader
from hybrid.store import disk
from hybrid.store.registry import all_indexes
from hybrid.store.snapshot import Snapshot

_BATCH_SECONDS = 1.0
_FIRST_BATCH, _MAX_BATCH = 8, 4096
_URGENT_BATCH = 2  # through the interactive encoder, where a query waits for the batch before it
_BORROW_BATCH = 1 << 14


def embed_backlog(reader: Reader, job: Job) -> None:
    """Until nothing is missing. If another process is at it, wait, and take over should it stop.

    Raises JobOverError when the job ends while the model is at work.
    """
    reader.model.prepare(job)
    while not job.over and (dense := _incomplete(reader, job)):
        with disk.lock(reader.index.embedder_lock, job, wait=False) as held:
            if held:
                _borrow_vectors(reader, dense, job)
                _work_off(reader, job)
                return
        if job.has_deadline:
            return
        job.cancelled.wait(0.5)


def embed_now(reader: Reader, snapshot: Snapshot, passages: Sequence[int], job: Job) -> None:
    """Ahead of the backlog, and whoever is working that off."""
    encoder = reader.model.interactive_encoder()
    for start in range(0, len(passages), _URGENT_BATCH):
        if not job.over:
            _embed(reader, snapshot, np.array(passages[start : start + _URGENT_BATCH]), encoder, job)


def _incomplete(reader: Reader, job: Job) -> DenseIndex | None:
    dense = reader.dense(reader.view())
    if dense is None or len(dense.embedded_passages) == dense.snapshot.text_passages:
        return None
    job.report("embedding", len(dense.embedded_passages), dense.snapshot.text_passages)
    return dense


def _work_off(reader: Reader, job: Job) -> None:
    with contextlib.ExitStack() as stack:
        encoder, planned_for, plan, size = None, None, np.empty(0, np.int64), _FIRST_BATCH
        while not job.over and (dense := _incomplete(reader, job)):
            if dense.snapshot is not planned_for:
                planned_for, plan = dense.snapshot, _plan(dense)
            plan = plan[dense.join.row_of[plan] == NONE]
            if not len(plan):
                plan = _plan(dense)
            if encoder is None:
                encoder = _encoder_for(reader, len(plan), job, stack)
            started = time.monotonic()
            _embed(reader, dense.snapshot, plan[:size], encoder, job)
            seconds = min(_BATCH_SECONDS, job.seconds_left / 2)
            size = int(np.clip(size * seconds / (time.monotonic() - started), 2, min(4 * size, _MAX_BATCH)))


def _encoder_for(reader: Reader, passages: int, job: Job, stack: contextlib.ExitStack) -> Encoder:
    """A short job is not worth loading the model a second time."""
    if job.has_deadline or passages <= _FIRST_BATCH:
        return reader.model.interactive_encoder()
    return stack.enter_context(contextlib.closing(Encoder(reader.model.spec, reader.model.prepare(job), bulk=True)))


def _plan(dense: DenseIndex) -> Array:
    """One passage of every document before the second of any, so that meaning soon reaches the whole folder."""
    missing, layout = dense.missing_passages(), dense.snapshot.layout
    ordered: Array = missing[np.argsort(missing - layout.first_passage[layout.document_of[missing]], kind="stable")]
    return ordered


def _embed(reader: Reader, snapshot: Snapshot, passages: Array, encoder: Encoder, job: Job) -> None:
    keys, firsts = np.unique(snapshot.embedding_keys[passages], return_index=True)
    stored = [snapshot.passage(passage) for passage in passages[firsts].tolist()]
    vectors = encoder.encode_documents([embedded_text(each.title, each.passage) for each in stored], job)
    _store(reader, VectorStore.for_model(reader.index.path, encoder.manifest), keys, vectors, job)


def _store(reader: Reader, store: VectorStore, keys: Array, vectors: Array, job: Job) -> None:
    with disk.lock(reader.index.vectors_lock, job) as held:
        if held:
            store.append(keys, vectors)


def _borrow_vectors(reader: Reader, dense: DenseIndex, job: Job) -> None:
    """A folder that was moved or copied, or whose subfolder was indexed first, has its vectors in another index."""
    wanted, own = np.unique(dense.snapshot.embedding_keys[dense.missing_passages()]), dense.vectors.store
    for index in all_indexes():
        if index.path == reader.index.path or index.format != reader.index.format or job.over:
            continue
        other = VectorStore(index.path / own.folder.relative_to(reader.index.path)).read()
        rows = np.flatnonzero(np.isin(other.rows["key"], wanted))
        rows = rows[other.is_intact[rows]] if len(rows) else rows
        for start in range(0, len(rows), _BORROW_BATCH):
            batch = rows[start : start + _BORROW_BATCH]
            _store(reader, own, other.rows["key"][batch], other.codes[batch].astype(np.float32), job)
        wanted = np.setdiff1d(wanted, other.rows["key"][rows])
