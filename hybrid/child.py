"""Both ends of a child process that speaks JSON lines.

Models, parsers and the folder watcher live in children. They hold the GIL for seconds at a time, which would
freeze typing. A child can also run at low priority, be stopped at once, and give all its memory back.
"""

import contextlib
import json
import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

from hybrid.errors import HybridError
from hybrid.progress import Job

Message = dict[str, Any]
Reply = Callable[[Message], None]

# ONNX Runtime and the hub client both report usage unless told not to.
_PRIVATE = {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "TOKENIZERS_PARALLELISM": "false"}
_OFFLINE = {"HF_HUB_OFFLINE": "1"}
_POLL_SECONDS = 0.05


class JobOverError(Exception):
    """The job ended while a child was still at work."""


class Child:
    def __init__(self, module: str, *arguments: str, error: type[HybridError], online: bool = False) -> None:
        """`error` is raised for whatever goes wrong in the child."""
        self._error = error
        # -P keeps the working directory, which may be the user's folder, off the import path.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **_PRIVATE, **({} if online else _OFFLINE)},
        )
        self._replies: queue.SimpleQueue[Message] = queue.SimpleQueue()
        threading.Thread(target=self._read_replies, daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def pid(self) -> int:
        return self._process.pid

    def send(self, message: Message) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError, ValueError):  # `receive` tells why the child is gone
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def receive(self, job: Job, while_waiting: Callable[[], None] = lambda: None) -> Message:
        while True:
            try:
                reply = self._replies.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                while_waiting()
                if job.over:
                    raise JobOverError from None
                continue
            if "error" in reply:
                self._replies.put(reply)  # for whoever asks next
                raise self._error(reply["error"])
            return reply

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()

    def _read_replies(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                if line.endswith(b"\n"):
                    self._replies.put(json.loads(line))
        self._replies.put({"error": "a helper process stopped; check free memory and try again"})


def run_child(work: Callable[[Reply, Callable[[], Message]], None], failure: str) -> None:
    """Run `work(reply, next_request)` until it returns or the parent goes away. `failure` has {} for a cause."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # libraries print
    requests: queue.SimpleQueue[Message] = queue.SimpleQueue()
    replying = threading.Lock()

    def read_requests() -> None:
        try:
            for line in os.fdopen(os.dup(0)):
                requests.put(json.loads(line))
        finally:
            os._exit(0)

    def reply(message: Message) -> None:
        with replying:
            print(json.dumps(message), file=replies, flush=True)

    threading.Thread(target=read_requests, daemon=True).start()
    try:
        work(reply, requests.get)
    except HybridError as error:
        reply({"error": str(error)})
    except Exception as error:
        reply({"error": failure.format(first_line(error))})
    os._exit(0)


def lower_priority(to_idle: bool = True) -> None:
    """Before any thread starts that will do the work: on Linux threads keep the priority they were born with."""
    import psutil

    name, niceness = ("IDLE_PRIORITY_CLASS", 19) if to_idle else ("BELOW_NORMAL_PRIORITY_CLASS", 6)
    with contextlib.suppress(psutil.AccessDenied):  # it is lower already
        psutil.Process().nice(getattr(psutil, name, niceness))


def first_line(error: BaseException) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:200]
