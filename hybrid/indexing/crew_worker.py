"""The child process behind a Crew: takes parcels of files into segments, and sends their rows back."""

import gc
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from hybrid.child import Message, Reply, lower_priority, run_child
from hybrid.documents.parsers import Parsers
from hybrid.documents.walk import Entry
from hybrid.errors import HybridError, describe
from hybrid.indexing.batch import Batch
from hybrid.indexing.crew import row_for_sending
from hybrid.indexing.intake import Intake
from hybrid.progress import Job
from hybrid.store.catalog import Catalog


def work(folder: Path, crew_size: int, reply: Reply, next_request: Callable[[], Message]) -> None:
    lower_priority(to_idle=False)  # its parsers have a limit of time
    catalog, job = Catalog(folder), Job()
    batch, parsers = Batch(catalog, is_large=True), Parsers(job, sharers=crew_size)
    intake = Intake(catalog.read(), batch, parsers, job, lambda size: reply({"bytes": size}))
    gc.freeze()
    gc.set_threshold(20_000)  # passages make many tuples, and no cycles

    def hand_in() -> None:
        parsers.rest()  # writing a segment is when memory peaks
        batch.flush()
        reply({"rows": list(map(row_for_sending, batch.rows)), "removed": list(map(os.fsdecode, batch.removed))})
        batch.rows, batch.removed = [], []

    try:
        while request := next_request():
            entries = [Entry(os.fsencode(path), *rest) for path, *rest in request["entries"]]
            intake.expect(entries)
            for entry in entries:
                intake.take(entry)
                if batch.builder.load >= 1:
                    hand_in()
            if request["flush"]:
                hand_in()
            reply({"is_last": True})
    except OSError as error:
        raise HybridError(describe(error)) from error


if __name__ == "__main__":
    run_child(partial(work, Path(sys.argv[1]), int(sys.argv[2])), "indexing failed ({}); run `hybrid index` again")
