"""Compiles every kernel on the first run, by using each once, so that no later keystroke waits for the compiler."""

import contextlib
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from hybrid.child import Child, Reply, run_child
from hybrid.compiled.jit import kernel_cache
from hybrid.dense.index import DenseIndex
from hybrid.dense.scan import passages_of_rows
from hybrid.dense.vectors import VectorStore
from hybrid.documents.cuts import MAX_LENGTH
from hybrid.documents.cutter import cut_document
from hybrid.documents.extract import Extract
from hybrid.errors import HybridError
from hybrid.indexing.batch import Batch
from hybrid.lexical.index import LexicalIndex
from hybrid.progress import Job
from hybrid.search.copies import Copies
from hybrid.search.filtering import Filters
from hybrid.search.plan import Plan
from hybrid.search.reader import View
from hybrid.settings import DEFAULTS, Settings
from hybrid.store import disk
from hybrid.store.catalog import Catalog, Commit, FileRow, Span, pack_spans
from hybrid.store.snapshot import Snapshot

_STEPS = 9
_KEPT_SECONDS = 30 * 86_400


def compile_kernels(job: Job) -> None:
    done = kernel_cache() / "compiled"
    if done.exists():
        return
    job.report("compiling", 0, _STEPS)
    done.parent.mkdir(parents=True, exist_ok=True)
    with disk.lock(done.with_suffix(".lock"), job), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # The scorer takes as long as all the rest, so another process compiles it meanwhile, into the same cache.
        with contextlib.closing(Child("hybrid.indexing.warm_up", folder, error=HybridError)) as helper:
            for step, _ in enumerate(_use_kernels(Path(folder), lambda: helper.receive(Job())), 1):
                job.report("compiling", step, _STEPS)
        done.touch()
    for other in kernel_cache().parent.iterdir():  # those of other versions, which would otherwise pile up
        with contextlib.suppress(OSError):
            if time.time() - other.stat().st_mtime > _KEPT_SECONDS and other != kernel_cache():
                shutil.rmtree(other)


def _compile_scorer(reply: Reply, _: object) -> None:
    LexicalIndex(Snapshot(Path(sys.argv[1]), Commit({}))).top_of_words([b"word"], (), DEFAULTS, 1)
    reply({})


def _use_kernels(folder: Path, wait_for_scorer: Callable[[], object]) -> Iterator[None]:
    cut_document(Extract("ёж " * MAX_LENGTH))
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
    plan = Plan(
        'wor* word~ "word word"',
        View(snapshot, lexical, Filters(snapshot, ()), Copies(snapshot)),
        Settings(synonyms=""),
    )
    yield
    lexical.explain(plan.clauses, DEFAULTS, [0])
    yield
    lexical.matching(plan.clauses)
    lexical.document_frequencies([])
    lexical.spread(plan.clauses, DEFAULTS, 1)
    yield
    store, vector = VectorStore(folder / "vectors" / "none-2"), np.ones(2, np.float32)
    store.append(snapshot.embedding_keys[:1], vector[None])
    dense = DenseIndex(snapshot, store.read())
    passages_of_rows(dense.join, dense.used_rows())
    yield
    dense.top(vector, 1, by_document=True)
    yield
    wait_for_scorer()
    lexical.top(plan.clauses, DEFAULTS, 1, by_document=True)
    yield


if __name__ == "__main__":
    run_child(_compile_scorer, "compiling the engine failed ({}); run again")
