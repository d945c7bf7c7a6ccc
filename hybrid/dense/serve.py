"""The child process behind an Encoder."""

import base64
import sys
from collections.abc import Callable
from pathlib import Path

import psutil

from hybrid.child import Message, Reply, run_child
from hybrid.dense.models import read_manifest
from hybrid.dense.runtimes import OnnxRuntime, ReferenceRuntime, Runtime


def serve(reply: Reply, next_request: Callable[[], Message]) -> None:
    folder, bulk = Path(sys.argv[1]), sys.argv[2] == "bulk"
    if bulk:  # before any worker thread starts: on Linux threads keep the priority they were born with
        psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    manifest = read_manifest(folder)
    runtime: Runtime
    if manifest and (not manifest.precision or (bulk and manifest.device != "cpu")):
        runtime = ReferenceRuntime.load(manifest.source, manifest.max_tokens)
    else:
        try:
            assert manifest
            runtime = OnnxRuntime(folder, manifest.max_tokens)
        except Exception:  # the libraries raise plain Exceptions for files that they cannot parse
            reply({"unloadable": True})
            return
    while request := next_request():
        vectors = runtime.encode(request["texts"], request["prompt"])
        reply({"number": request["number"], "vectors": base64.b64encode(vectors.tobytes()).decode()})


if __name__ == "__main__":
    run_child(serve, "the model failed ({}); try another with --model")
