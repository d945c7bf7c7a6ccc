"""Describes an index."""

import os

from hybrid.errors import HybridError
from hybrid.indexing.changes import find_changes
from hybrid.progress import Job
from hybrid.search.filtering import split_path
from hybrid.search.reader import Reader, View
from hybrid.state import Counts, Listing, Skipped, Status
from hybrid.store.registry import IndexFolder


def listing_of(index: IndexFolder) -> Listing:
    return Listing(index.name, list(map(str, index.shown_roots)), index.model, index.size_bytes())


def counts_of(reader: Reader, view: View) -> Counts:
    commit, files = view.snapshot.commit, view.snapshot.files
    notes = commit.notes[files.start : files.stop]
    skipped = len(notes) - notes.count("")
    read = sum(commit.were_read[files.start : files.stop])
    return Counts(read, view.snapshot.text_passages, reader.embedded_share(view), skipped)


def skipped_in(reader: Reader, view: View) -> list[Skipped]:
    commit, roots = view.snapshot.commit, reader.index.shown_roots
    noted = (file for file in view.snapshot.files if commit.notes[file])
    return [Skipped(split_path(os.fsdecode(commit.paths[file]), roots)[1], commit.notes[file]) for file in noted]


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
        documents=snapshot.live_documents - (snapshot.live_passages - snapshot.text_passages),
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
        skipped=skipped_in(reader, view),
    )
