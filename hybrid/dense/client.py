"""The parent's end of the children that prepare a model and run it."""

import contextlib
import dataclasses
import json
import shutil
import threading
from collections.abc import Iterator

from hybrid.child import Child, JobOverError, Message
from hybrid.dense.models import ModelSpec
from hybrid.errors import ModelUnavailableError
from hybrid.progress import Job

_POLL_SECONDS = 0.05


class Preparation:
    """Downloads, exports and checks a model. It starts now, and goes on whether or not anyone waits."""

    def __init__(self, spec: ModelSpec) -> None:
        fields = json.dumps(dataclasses.asdict(spec))
        self._child = Child(
            "hybrid.dense.prepare", spec.noun, fields, error=ModelUnavailableError, online=not spec.is_local
        )
        self._progress: Message = {}

    def wait(self, job: Job) -> Message:
        """The fields of the manifest."""
        if self._progress:  # an earlier job heard it, and the export is long and silent
            job.report(**self._progress)
        while "stage" in (reply := self._child.receive(job)):
            self._progress = reply
            job.report(**reply)
        return reply

    def close(self) -> None:
        self._child.close()


class RunningModel:
    """A prepared model in a child process. Threads may share it."""

    def __init__(self, spec: ModelSpec, role: str) -> None:
        self._spec, self._folder = spec, spec.folder
        self._child = Child("hybrid.dense.serve", str(spec.folder), role, error=ModelUnavailableError)
        self._asking = threading.Lock()
        self._owes_reply = False
        self.is_loaded = False

    @property
    def alive(self) -> bool:
        return self._child.alive

    def ask(self, request: Message, job: Job) -> Message:
        """Raises JobOverError if the job ends first."""
        with holding(self._asking, job):
            if self._owes_reply:  # to a request that was given up; waiting here keeps those from piling up
                self._receive(job)
            self._owes_reply = True
            self._child.send(request)
            return self._receive(job)

    def close(self) -> None:
        self._child.close()

    def _receive(self, job: Job) -> Message:
        try:
            reply = self._child.receive(job)
            if "unloadable" in reply:
                shutil.rmtree(self._folder, ignore_errors=True)
                raise ModelUnavailableError(
                    f"the {self._spec.noun}'s files were damaged; run again to prepare them anew"
                )
        except ModelUnavailableError:
            self.close()  # it is on its way out, and must not pass for alive meanwhile
            raise
        self._owes_reply, self.is_loaded = False, True
        return reply


@contextlib.contextmanager
def holding(lock: threading.Lock, job: Job) -> Iterator[None]:
    """Like `with lock`, but raises JobOverError if the job ends while another thread has it."""
    while not lock.acquire(timeout=_POLL_SECONDS):
        if job.over:
            raise JobOverError
    try:
        yield
    finally:
        lock.release()
