"""The child process behind an Encoder or a Reranker."""

import base64
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from hybrid.child import Message, Reply, lower_priority, run_child
from hybrid.dense.models import Manifest, ModelSpec, RerankerManifest, RerankerSpec
from hybrid.dense.runtimes import DamagedExportError, OnnxRuntime, ReferenceRuntime, Runtime
from hybrid.dense.scorers import OnnxScorer, ReferenceScorer

Answer = Callable[[Message], Message]


def serve(folder: Path, role: str, reply: Reply, next_request: Callable[[], Message]) -> None:
    if role == "bulk":
        lower_priority()
    try:
        answer = _reranker(folder) if role == "reranker" else _encoder(folder, bulk=role == "bulk")
    except DamagedExportError:
        reply({"unloadable": True})
        return
    while request := next_request():
        reply(answer(request))


def _encoder(folder: Path, bulk: bool) -> Answer:
    if (manifest := Manifest.read(folder)) is None:
        raise DamagedExportError
    runtime: Runtime
    if not manifest.precision or (bulk and manifest.device != "cpu"):
        runtime = ReferenceRuntime.load(manifest.source, manifest.max_tokens)
    else:
        runtime = OnnxRuntime(folder, manifest.max_tokens)
    return lambda request: {"vectors": base64.b64encode(runtime.encode(**request).tobytes()).decode()}


def _reranker(folder: Path) -> Answer:
    if (manifest := RerankerManifest.read(folder)) is None:
        raise DamagedExportError
    limit = manifest.max_tokens
    scorer = OnnxScorer(folder, limit) if manifest.precision else ReferenceScorer(manifest.source, limit)
    return lambda request: {"scores": scorer.score(**request)}


if __name__ == "__main__":
    kind = RerankerSpec if sys.argv[2] == "reranker" else ModelSpec
    run_child(partial(serve, Path(sys.argv[1]), sys.argv[2]), f"the {kind.noun} failed ({{}}); {kind.try_another}")
