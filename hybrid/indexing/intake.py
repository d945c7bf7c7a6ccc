"""Takes files into a batch: their documents, and their rows for the catalog."""

import os
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

from hybrid.child import JobOverError
from hybrid.documents import limits
from hybrid.documents.kinds import is_supported, kind_of, looks_parsed
from hybrid.documents.model import UNREADABLE, UnreadableFileError
from hybrid.documents.parsers import Parsers
from hybrid.documents.reader import PRIVATE_KEY, SourceFile, name_only
from hybrid.documents.walk import Entry
from hybrid.indexing.batch import Batch
from hybrid.indexing.changes import VECTORS_KEPT
from hybrid.progress import Job
from hybrid.store.catalog import Commit, FileRow, Span, pack_spans

_FILES_AHEAD_PER_WORKER = 4
_TELL_SECONDS = 0.1


def bytes_to_read(entry: Entry) -> int:
    """A file that is refused for its name or its size costs nothing, however large."""
    name = os.fsdecode(os.path.basename(entry.path))
    is_too_large = entry.size > limits.MAX_DOCUMENT_BYTES and kind_of(name, b"") != "records"
    return entry.size if is_supported(name) and not is_too_large else 0


class Intake:
    def __init__(
        self, commit: Commit, batch: Batch, parsers: Parsers, job: Job, on_read: Callable[[int], None]
    ) -> None:
        """`on_read` hears now and then how many more bytes have been taken."""
        self._commit, self._batch, self._parsers, self._job, self._on_read = commit, batch, parsers, job, on_read
        self._to_parse, self._ahead = deque[bytes](), set[bytes]()
        self._read_bytes = self._told_bytes = 0
        self._told_at = 0.0

    def expect(self, upcoming: list[Entry]) -> None:
        """A file that is known may only have been touched, which its digest will tell, so only new ones go ahead."""
        new = (entry for entry in upcoming if entry.size and not self._commit.find(entry.path))
        self._to_parse += (entry.path for entry in new if looks_parsed(os.fsdecode(entry.path)))

    def take(self, entry: Entry) -> None:
        """Raises JobOverError if the job ends partway, which leaves the file pending."""
        while self._to_parse and len(self._ahead) < _FILES_AHEAD_PER_WORKER * self._parsers.workers:
            self._ahead.add(path := self._to_parse.popleft())
            self._parsers.start(path)
        self._ahead.discard(entry.path)
        old = self._commit.find(entry.path)
        row = self._read(entry, old)
        if row is None:
            self._batch.removed.append(entry.path)
        elif (row := self._noting_lost_text(row, old)) != old:
            self._batch.rows.append(row)
        self._read_bytes += entry.size
        self._tell(self._read_bytes)

    def _tell(self, read_bytes: int) -> None:
        if (now := time.monotonic()) - self._told_at >= _TELL_SECONDS:
            self._on_read(read_bytes - self._told_bytes)
            self._told_bytes, self._told_at = read_bytes, now

    def _read(self, entry: Entry, old: FileRow | None) -> FileRow | None:
        """None if the file has vanished. Its stamp was taken before this read, so an edit meanwhile shows next time."""
        row = FileRow(entry.path, entry.stamp, entry.settled, 0, entry.problem, b"", False, entry.modified)
        if entry.problem:
            return row
        source = None
        try:
            with SourceFile(entry.path) as source:
                source.load()
                if old and old.digest == source.digest:
                    return old._replace(stamp=entry.stamp, settled=entry.settled, modified=entry.modified)
                spans = self._add_documents(source)
                row = row._replace(digest=source.digest, note=source.note, spans=spans, was_read=True)
        except UnreadableFileError as error:
            if error.vanished:
                return None
            digest = source.digest if source and not error.passing else 0
            row = row._replace(digest=digest, note=str(error), settled=entry.settled and not error.passing)
        if row.spans or row.note == PRIVATE_KEY:
            return row
        return row._replace(spans=old.spans if old and old.spans and not old.was_read else self._add_name(entry.path))

    def _add_documents(self, source: SourceFile) -> bytes:
        spans: list[Span] = []
        for number, document in enumerate(source.documents(self._parsers)):
            if number % 256 == 255:
                self._tell(self._read_bytes + source.bytes_read)
                if self._job.over:
                    raise JobOverError
                if self._batch.builder.load >= 1:
                    self._batch.flush()
            self._batch.add(document, spans)
        return pack_spans(spans)

    def _add_name(self, path: bytes) -> bytes:
        spans: list[Span] = []
        self._batch.add(name_only(path), spans)
        return pack_spans(spans)

    def _noting_lost_text(self, row: FileRow, old: FileRow | None) -> FileRow:
        """Marks a file or folder that was indexed and has gone out of reach, which holds compaction back."""
        if not row.note.startswith(UNREADABLE):
            return row
        if old:
            had_text = old.was_read or old.note.endswith(VECTORS_KEPT)
        else:
            had_text = bool(self._commit.files_under(Path(os.fsdecode(row.path))))
        return row._replace(note=row.note + VECTORS_KEPT) if had_text else row
