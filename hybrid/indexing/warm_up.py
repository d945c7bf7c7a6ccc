"""Compiles every kernel on the first run, by using each once, so that no later keystroke waits for the compiler."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from hybrid.compiled.jit import kernel_cache
from hybrid.dense.index import DenseIndex
from hybrid.dense.scan import passages_of_rows
from hybrid.dense.vectors import VectorStore
from hybrid.documents.cuts import MAX_LENGTH
from hybrid.documents.cutter import cut_document
from hybrid.documents.extract import Extract
from hybrid.indexing.batch import Batch
from hybrid.lexical.index import LexicalIndex
from hybrid.progress import Job
from hybrid.search.filtering import Filters
from hybrid.search.plan import Plan
from hybrid.search.reader import View
from hybrid.settings import DEFAULTS, Settings
from hybrid.store import disk
from hybrid.store.catalog import Catalog, FileRow, Span, pack_spans
from hybrid.store.snapshot import Snapshot

_STEPS = 9


def compile_kernels(job: Job) -> None:
    done = kernel_cache() / "compiled"
    if done.exists():
        return
    job.report("compiling", 0, _STEPS)
    done.parent.mkdir(parents=True, exist_ok=True)
    with disk.lock(done.with_suffix(".lock"), job), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for step, _ in enumerate(_use_kernels(Path(folder)), 1):
            job.report("compiling", step, _STEPS)
        done.touch()


def _use_kernels(folder: Path) -> Iterator[None]:
    document = cut_document(Extract("word " * MAX_LENGTH))
    yield
    catalog, spans = Catalog(folder), list[Span]()
    batch = Batch(catalog)
    batch.add(document, spans)
    batch.rows.append(FileRow(b"/", 1, True, 0, "", pack_spans(spans)))
    batch.commit()
    yield
    snapshot = Snapshot(folder, catalog.read())
    lexical = LexicalIndex(snapshot)
    yield
    plan = Plan('wor* word~ "word word"', View(snapshot, lexical, Filters(snapshot, [])), Settings(synonyms=""))
    yield
    lexical.explain(plan.clauses, DEFAULTS, [0])
    yield
    lexical.matching(plan.clauses)
    lexical.spread(plan.clauses, DEFAULTS, 1)
    yield
    lexical.top(plan.clauses, DEFAULTS, 1, by_document=True)
    yield
    store, vector = VectorStore(folder / "vectors" / "none-2"), np.ones(2, np.float32)
    store.append(snapshot.embedding_keys[:1], vector[None])
    dense = DenseIndex(snapshot, store.read())
    passages_of_rows(dense.join, dense.used_rows())
    yield
    dense.top(vector, 1, by_document=True)
    yield
