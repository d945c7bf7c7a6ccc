"""Turns texts into unit vectors, through a child process that holds the model."""

import atexit
import base64
import contextlib
import functools
import threading

import numpy as np

from hybrid.dense.client import Preparation, RunningModel
from hybrid.dense.geometry import Vectors
from hybrid.dense.models import Manifest, ModelSpec, resolve_model
from hybrid.errors import ModelUnavailableError
from hybrid.progress import Job

_interactive: dict[ModelSpec, "Encoder"] = {}
_starting = threading.Lock()


class Model:
    """The model that an index is set to use, whether or not it has been downloaded yet."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._manifest: Manifest | None = None

    @functools.cached_property
    def spec(self) -> ModelSpec:
        return resolve_model(self.name, ModelSpec)

    @property
    def manifest(self) -> Manifest | None:
        """None until the model is prepared, by this process or another."""
        if self._manifest is None:
            with contextlib.suppress(ModelUnavailableError):  # its folder is gone; `prepare` says so
                self._manifest = Manifest.read(self.spec.folder)
        return self._manifest

    def prepare(self, job: Job) -> Manifest:
        """Download, export and check the model, unless that has been done."""
        self._manifest = Manifest.read(self.spec.folder)
        if self._manifest is None:
            with contextlib.closing(Preparation(self.spec)) as preparation:
                self._manifest = Manifest(**preparation.wait(job))
        return self._manifest

    def interactive_encoder(self) -> "Encoder":
        """One for each model in this process. It starts loading now, and lasts until the process ends."""
        if self.manifest is None:
            raise ModelUnavailableError(f"the model {self.spec.name} is not ready; run `hybrid index`")
        with _starting:
            if self.spec not in _interactive or not _interactive[self.spec].alive:
                _interactive[self.spec] = Encoder(self.spec, self.manifest, bulk=False)
                atexit.register(_interactive[self.spec].close)
            return _interactive[self.spec]


class Encoder(RunningModel):
    def __init__(self, spec: ModelSpec, manifest: Manifest, *, bulk: bool) -> None:
        """A `bulk` encoder runs at low priority, and on a GPU where there is one."""
        super().__init__(spec, "bulk" if bulk else "interactive")
        self.manifest = manifest
        self.encode_query = functools.lru_cache(maxsize=256)(self._encode_query)

    def wait_until_loaded(self, job: Job) -> None:
        self.encode([], "", job)

    def encode_documents(self, texts: list[str], job: Job) -> Vectors:
        return self.encode(texts, self.manifest.document_prompt, job)

    def encode(self, texts: list[str], prompt: str, job: Job) -> Vectors:
        """Raises JobOverError if the job ends first."""
        reply = self.ask({"texts": texts, "prompt": prompt}, job)
        return np.frombuffer(base64.b64decode(reply["vectors"]), np.float32).reshape(-1, self.manifest.dimensions)

    def _encode_query(self, text: str) -> Vectors:
        vector: Vectors = self.encode([text], self.manifest.query_prompt, Job())[0]
        return vector
