"""Gives back the space of vectors that no passage uses, and keeps the graph in step."""

from hybrid.dense.graph import find_graph, grow_graph, needs_growing, verify_graph
from hybrid.dense.index import DenseIndex
from hybrid.dense.vectors import VectorStore
from hybrid.errors import DamagedFileError, HybridError
from hybrid.indexing.changes import VECTORS_KEPT, find_changes
from hybrid.progress import Job
from hybrid.search.reader import Reader, is_outdated
from hybrid.store import disk
from hybrid.store.catalog import Catalog, Commit
from hybrid.store.registry import IndexFolder
from hybrid.store.snapshot import Snapshot

MAX_UNUSED_SHARE = 0.2


def compact_vectors(index: IndexFolder, catalog: Catalog, job: Job, purge: bool = False, verify: bool = True) -> None:
    """For every model that the index has been used with. With `purge`, no unused vector is left.

    Without `verify` it reads only the keys, unless there is something to drop.
    """
    stores = VectorStore.all_in(index.path)
    if not stores:
        return
    with disk.lock(index.segments_lock, job, wait=purge) as held:
        if not held or is_outdated(catalog.read()):
            return
        index.require_unchanged()
        snapshot = Snapshot(index.path, catalog.read())
        for store in stores:
            dense = DenseIndex(snapshot, store.read())
            damaged = dense.vectors.damaged if verify else 0
            if damaged:
                job.notice(f"{damaged:,} vectors in {dense.vectors.path('codes')} were damaged, and are embedded again")
            wasteful = dense.unused_count > (0 if purge else MAX_UNUSED_SHARE * len(dense.vectors.rows))
            drop_unused = wasteful and (purge or _mirrors_the_folder(index, snapshot.commit, job))
            with disk.lock(index.vectors_lock, job) as held:
                if held and (drop_unused or damaged):
                    dense = DenseIndex(snapshot, store.read())  # with whatever was appended meanwhile
                    store.rewrite(dense.used_rows() if drop_unused else dense.vectors.is_intact.nonzero()[0])
                elif held:
                    store.remove_leftovers()


def _mirrors_the_folder(index: IndexFolder, commit: Commit, job: Job) -> bool:
    """Vectors cost hours, so they go only when their files are known to be gone: not pending, not out of reach."""
    is_mounted = all(commit.files_under(root) for root in index.roots)  # an idle mount point is an empty folder
    if not is_mounted or any(note.endswith(VECTORS_KEPT) for note in commit.notes):
        return False
    try:
        changes = find_changes(index.unscoped(), commit, job)
    except HybridError:
        return False
    return changes.complete and not changes.count


def update_graph(reader: Reader, job: Job, verify: bool = True) -> None:
    with disk.lock(reader.index.embedder_lock, job, wait=False) as held:
        dense = reader.dense(reader.view())
        if not held or dense is None:
            return
        if (path := find_graph(dense.vectors)) and (verify or needs_growing(dense.vectors)):
            try:
                verify_graph(path)
            except DamagedFileError:
                job.notice(f"{path} was damaged, and is built again")
                disk.remove([path])
        if needs_growing(dense.vectors):
            grow_graph(dense.vectors, job)
