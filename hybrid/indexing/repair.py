"""Finds damage, and rebuilds what it touched from the user's files. The vectors are kept."""

import dataclasses
import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from hybrid.dense.graph import verify_graph
from hybrid.dense.vectors import VectorStore
from hybrid.errors import DamagedFileError, HybridError
from hybrid.indexing.batch import Batch, SegmentBuilder
from hybrid.indexing.refresh import refresh
from hybrid.progress import Job
from hybrid.search.reader import OutdatedIndexError, Reader, is_outdated
from hybrid.state import Problem
from hybrid.store import disk
from hybrid.store.catalog import Catalog, Commit
from hybrid.store.paged_file import BadPageError
from hybrid.store.registry import IndexFolder
from hybrid.store.segment import BLOCK_ARRAYS, Segment, segment_path

Result = TypeVar("Result")

CURABLE = (DamagedFileError, BadPageError, OutdatedIndexError)


def healing(reader: Reader, job: Job, action: Callable[[], Result], wait: bool = False) -> Result:
    """Run the action; if it meets a damaged or outdated index, rebuild that and run it again."""
    try:
        return action()
    except CURABLE as error:
        if isinstance(error, OutdatedIndexError):
            job.notice("the analyzer has changed, so the words are indexed again")
        repair(reader, dataclasses.replace(job, deadline=math.inf), wait=wait)
    return action()


def repair(reader: Reader, job: Job, derive: bool = False, wait: bool = True) -> None:
    index = reader.index
    reader.close()
    with disk.lock(index.segments_lock, job, wait=wait) as held:
        if not held:
            raise HybridError("the index needs rebuilding, and another hybrid is writing it; try again shortly")
        catalog = Catalog(index.path)
        try:
            commit = catalog.read()
        except DamagedFileError:
            job.notice(f"{catalog.path} was damaged, and is rebuilt")
            catalog.discard()
            commit = catalog.read()
        damaged = [segment for segment in commit.segment_ids if _segment_problem(index, commit, segment, derive)]
        for segment in damaged:
            job.notice(f"{segment_path(index.path, segment)} was damaged, and is rebuilt")
        batch = Batch(catalog)
        batch.removed = [commit.paths[file] for file in commit.files_in(damaged)]
        batch.commit()
    refresh(index, reader.catalog, job)


def check_index(index: IndexFolder, job: Job) -> list[Problem]:
    """Read every byte, and derive each segment again from its stored text. Changes nothing."""
    problems = [Problem(str(path), "is missing or cannot be parsed") for path in index.damaged_definitions()]
    with disk.lock(index.segments_lock, job):
        catalog = Catalog(index.path)
        try:
            commit = catalog.read()
        except DamagedFileError:
            commit = Commit({})
            problems.append(Problem(str(catalog.path), "fails its checksum"))
        for done, segment in enumerate(commit.segment_ids):
            job.report("checking", done, len(commit.segment_ids))
            if problem := _segment_problem(index, commit, segment, derive=True):
                problems.append(Problem(str(segment_path(index.path, segment)), problem))
    for store in VectorStore.all_in(index.path):
        vectors = store.read()
        if vectors.damaged:
            problems.append(Problem(str(vectors.path("codes")), f"{vectors.damaged:,} vectors are missing or damaged"))
        for path in store.folder.glob("*.graph"):
            try:
                verify_graph(path)
            except DamagedFileError:
                problems.append(Problem(str(path), "fails its checksum"))
    return problems


def _segment_problem(index: IndexFolder, commit: Commit, segment_id: int, derive: bool) -> str:
    try:
        segment = Segment(index.path, segment_id)
        segment.file.verify()
    except DamagedFileError:
        return "is missing, cut short or fails its checksums"
    if not derive or is_outdated(commit):
        return ""
    spans = np.sort(commit.spans[commit.spans["segment"] == segment_id], order="first")
    if np.any(spans["first"] + spans["count"] > np.append(spans["first"][1:], segment.documents)):
        return "lacks documents that the catalog claims"
    builder = SegmentBuilder()
    for number in range(segment.documents):
        builder.add(segment.document(number))
    # The blocks depend on the compressor's version and the collection's size, and are the source of all the rest.
    # The load only guides merges, and another version may measure it otherwise.
    derived = {name: array for name, array in builder.finish().items() if name not in (*BLOCK_ARRAYS, "load")}
    wrong = [name for name, array in derived.items() if not np.array_equal(array.ravel(), segment.file.read(name))]
    return f"its {', '.join(wrong)} do not follow from its text" if wrong else ""
