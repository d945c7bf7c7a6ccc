"""The two ways to run a model: its ONNX export, and sentence-transformers, which defines it."""

import os
from abc import ABC, abstractmethod
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from hybrid.dense.geometry import Vectors, unit_rows

MODEL_NAME, TOKENIZER_NAME = "model.onnx", "tokenizer.json"
CORES: int = psutil.cpu_count(logical=False) or os.cpu_count() or 1
NO_CODE_NO_NETWORK = {"trust_remote_code": False, "local_files_only": True}


class DamagedExportError(Exception):
    """A prepared model's files cannot be read."""


class Runtime(ABC):
    max_tokens: int

    def encode(self, texts: list[str], prompt: str) -> Vectors:
        """Unit vectors. A text over the token limit is embedded in pieces, which are averaged by length."""
        if not texts:
            return np.empty((0, 0), np.float32)
        pieces = [self._split(text, prompt) for text in texts]
        flat = [piece for each in pieces for piece in each]
        weighted = unit_rows(self._embed(flat, prompt)) * np.array([[len(piece) + 1] for piece in flat], np.float32)
        return unit_rows(np.add.reduceat(weighted, np.cumsum([0, *map(len, pieces[:-1])])))

    def _split(self, text: str, prompt: str) -> list[str]:
        # A token takes at least a byte; the margin is for the special tokens.
        surely_fits = len((prompt + text).encode()) + 8 <= self.max_tokens
        if surely_fits or len(text) < 2 or self._count_tokens(prompt + text) <= self.max_tokens:
            return [text]
        space = text.find(" ", len(text) // 2, len(text) * 3 // 4)
        middle = space if space > 0 else len(text) // 2
        return self._split(text[:middle].strip(), prompt) + self._split(text[middle:].strip(), prompt)

    @abstractmethod
    def _count_tokens(self, text: str) -> int: ...

    @abstractmethod
    def _embed(self, texts: list[str], prompt: str) -> Vectors: ...


class OnnxRuntime(Runtime):
    """One text a call and one thread a core: no padding, and no waiting between threads."""

    def __init__(self, folder: Path, max_tokens: int) -> None:
        self.max_tokens = max_tokens
        self._session, self._tokenizer = open_export(folder)
        self._threads = ThreadPoolExecutor(CORES)

    def _count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text))

    def _embed(self, texts: list[str], prompt: str) -> Vectors:
        if len(texts) == 1:
            return self._embed_one(prompt + texts[0])[None]
        longest_first = sorted(set(texts), key=len, reverse=True)  # so that the threads finish together
        results = {text: self._threads.submit(self._embed_one, prompt + text) for text in longest_first}
        return np.stack([results[text].result() for text in texts])

    def _embed_one(self, text: str) -> Vectors:
        tokens = np.array([self._tokenizer.encode(text).ids[: self.max_tokens]], np.int64)
        vector: Vectors = self._session.run(None, {"tokens": tokens})[0][0]
        return vector


class ReferenceRuntime(Runtime):
    def __init__(self, model: Any, max_tokens: int) -> None:
        self.model = model
        self.max_tokens = min(max_tokens, model.max_seq_length or max_tokens)

    @classmethod
    def load(cls, source: str, max_tokens: int, **options: Any) -> "ReferenceRuntime":
        """On CUDA or an Apple GPU if there is one, unless `device` says otherwise."""
        from sentence_transformers import SentenceTransformer

        return cls(SentenceTransformer(source, **NO_CODE_NO_NETWORK, **options), max_tokens)

    def _count_tokens(self, text: str) -> int:
        return len(self.model.tokenizer.encode(text))

    def _embed(self, texts: list[str], prompt: str) -> Vectors:
        return np.asarray(self.model.encode(texts, prompt=prompt, show_progress_bar=False), np.float32)


def open_export(folder: Path) -> tuple[Any, Any]:
    """The session, and a tokenizer that neither pads nor cuts."""
    from tokenizers import Tokenizer

    try:
        session, tokenizer = open_session(str(folder / MODEL_NAME)), Tokenizer.from_file(str(folder / TOKENIZER_NAME))
    except Exception as error:  # the libraries raise plain Exceptions for files that they cannot parse
        raise DamagedExportError from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return session, tokenizer


def open_session(model: str | bytes) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import; without it the library reports usage to its maker
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
