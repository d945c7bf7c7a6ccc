"""Scores passages against a query with a cross-encoder, through a child process that holds the model."""

import atexit
import re
import threading
from collections import OrderedDict

from hybrid.child import JobOverError
from hybrid.dense.client import Preparation, RunningModel, holding
from hybrid.dense.models import DEFAULT_MODEL, RerankerManifest, RerankerSpec, canonical_name, resolve_model
from hybrid.dense.runtimes import CORES
from hybrid.errors import ModelUnavailableError
from hybrid.progress import Job

_CACHED_SCORES = 4096
_CYRILLIC = re.compile("[\u0400-\u04ff]")

_rerankers: dict[RerankerSpec, "Reranker"] = {}
_creating = threading.Lock()


def reranker_for(name: str = DEFAULT_MODEL) -> "Reranker":
    """One for each model in this process. `name` is a preset, a hub name or a folder. Nothing is loaded yet."""
    spec = resolve_model(canonical_name(name, RerankerSpec), RerankerSpec)
    with _creating:
        if spec not in _rerankers:
            _rerankers[spec] = Reranker(spec)
            atexit.register(_rerankers[spec].close)
        return _rerankers[spec]


class Reranker:
    """Threads may share it."""

    def __init__(self, spec: RerankerSpec) -> None:
        self.spec = spec
        self._preparation: Preparation | None = None
        self._running: tuple[RunningModel, RerankerManifest] | None = None
        self._scores: OrderedDict[tuple[str, str], float] = OrderedDict()
        self._loading, self._caching = threading.Lock(), threading.Lock()

    @property
    def is_loaded(self) -> bool:
        running = self._running
        return running is not None and running[0].is_loaded and running[0].alive

    def load(self, job: Job) -> None:
        """Download and prepare the model, unless that has been done, and start it.

        Raises JobOverError if the job ends first. The work goes on, and the next call takes it up.
        """
        self._load(job)

    def score(self, query: str, texts: list[str], job: Job) -> list[float | None]:
        """The model's logits: higher is better. None for a pair in Russian, where the model does not know Russian."""
        model, manifest = self._load(job)
        readable = [
            text
            for text in dict.fromkeys(texts)
            if manifest.reads_russian or not (_is_mainly_cyrillic(query) or _is_mainly_cyrillic(text))
        ]
        scores = self._recall(query, readable)
        # A text a core at a time, so a job that ends leaves little behind; like lengths finish together.
        missing = sorted((text for text in readable if text not in scores), key=len, reverse=True)
        for start in range(0, len(missing), CORES):
            if job.over:
                raise JobOverError
            batch = missing[start : start + CORES]
            reply = model.ask({"query": _encodable(query), "texts": list(map(_encodable, batch))}, job)
            found = dict(zip(batch, reply["scores"], strict=True))
            self._remember(query, found)
            scores |= found
        return [scores.get(text) for text in texts]

    def close(self) -> None:
        """Give the model's memory back. A later call loads it again."""
        self._stop_preparing()
        if running := self._running:
            running[0].close()

    def _load(self, job: Job) -> tuple[RunningModel, RerankerManifest]:
        with holding(self._loading, job):
            if self._running is None or not self._running[0].alive:
                manifest = self._prepare(job)
                self._running = RunningModel(self.spec, "reranker"), manifest
            model, manifest = self._running
        if not model.is_loaded:
            model.ask({"query": "", "texts": []}, job)
        return model, manifest

    def _prepare(self, job: Job) -> RerankerManifest:
        manifest = RerankerManifest.read(self.spec.folder)
        if manifest is None:
            self._preparation = preparation = self._preparation or Preparation(self.spec)
            try:
                manifest = RerankerManifest(**preparation.wait(job))
            except ModelUnavailableError:
                self._stop_preparing()  # so that the next call tries anew
                raise
        self._stop_preparing()
        return manifest

    def _stop_preparing(self) -> None:
        preparation, self._preparation = self._preparation, None
        if preparation:
            preparation.close()

    def _recall(self, query: str, texts: list[str]) -> dict[str, float]:
        scores = {}
        with self._caching:
            for text in texts:
                if (key := (query, text)) in self._scores:
                    self._scores.move_to_end(key)
                    scores[text] = self._scores[key]
        return scores

    def _remember(self, query: str, scores: dict[str, float]) -> None:
        with self._caching:
            self._scores.update(((query, text), score) for text, score in scores.items())
            while len(self._scores) > _CACHED_SCORES:
                self._scores.popitem(last=False)


def _encodable(text: str) -> str:
    """Tokenizers refuse the lone surrogates that stand for undecodable bytes."""
    return text.encode(errors="replace").decode()


def _is_mainly_cyrillic(text: str) -> bool:
    return 2 * len(_CYRILLIC.findall(text)) > sum(map(str.isalpha, text))
