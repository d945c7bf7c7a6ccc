"""Describes an index."""

import os

from hybrid.errors import HybridError
from hybrid.indexing.changes import find_changes
from hybrid.progress import Job
from hybrid.results import Counts, Listing, Skipped, Status
from hybrid.search.hits import split_path
from hybrid.search.reader import Reader, View
from hybrid.store.registry import IndexFolder


def listing_of(index: IndexFolder) -> Listing:
    return Listing(index.name, list(map(str, index.shown_roots)), index.model, index.size_bytes())


def counts_of(reader: Reader, view: View) -> Counts:
    commit, files = view.snapshot.commit, view.snapshot.files
    notes = commit.notes[files.start : files.stop]
    skipped = len(notes) - notes.count("")
    unread = sum(1 for file in files if commit.notes[file] and not commit.packed_spans[file]) if skipped else 0
    return Counts(len(files) - unread, view.snapshot.live_passages, reader.embedded_share(view), skipped)


def status_of(reader: Reader, job: Job) -> Status:
    index, view = reader.index, reader.view()
    snapshot, commit = view.snapshot, view.snapshot.commit
    counts, size, manifest = counts_of(reader, view), view.lexical.size(), reader.model.manifest
    try:
        changes = find_changes(index, commit, job)
        pending, is_current = changes.count, changes.complete and not changes.count
    except HybridError as error:
        job.notice(str(error))
        pending, is_current = 0, False
    stored_documents = sum(segment.documents for segment in snapshot.segments)
    claimed_documents = sum(
        int(commit.spans["count"][commit.spans["segment"] == each.id].sum()) for each in snapshot.segments
    )
    return Status(
        **vars(listing_of(index)),
        index=str(index.path),
        files=counts.files,
        documents=snapshot.live_documents,
        passages=counts.passages,
        embedded=counts.embedded,
        precision=(manifest.precision or "sentence-transformers") if manifest else "",
        vector_bytes=index.size_bytes("vectors"),
        segments=len(snapshot.segments),
        deleted_share=1 - claimed_documents / stored_documents if stored_documents else 0.0,
        dictionary_terms=size.terms,
        bytes_per_posting=size.postings_bytes / size.postings if size.postings else 0.0,
        pending_files=pending,
        refresh_lag_seconds=0.0 if is_current else reader.catalog.seconds_since_current(),
        skipped=[
            Skipped(split_path(os.fsdecode(commit.paths[file]), index.shown_roots)[1], commit.notes[file])
            for file in snapshot.files
            if commit.notes[file]
        ],
    )
