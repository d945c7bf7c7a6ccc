"""Exports a sentence-transformers model to ONNX, at the fastest precision that still agrees with it."""

import contextlib
import io
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import torch

from hybrid.dense.check_texts import CALIBRATION_TEXTS, CHECK_DOCUMENTS, CHECK_QUERIES
from hybrid.dense.geometry import Vectors
from hybrid.dense.quantize import quantize
from hybrid.dense.runtimes import MODEL_NAME, TOKENIZER_NAME, OnnxRuntime, ReferenceRuntime, Runtime

MIN_COSINE = 0.995

_WEIGHTS_NAME = "model.weights"


class _OneText(torch.nn.Module):  # type: ignore[misc]
    """The whole model, pooling included, for one text without padding."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.model({"input_ids": tokens, "attention_mask": torch.ones_like(tokens)})["sentence_embedding"]


def export_checked(reference: ReferenceRuntime, prompts: tuple[str, str], folder: Path) -> tuple[str, float]:
    """The precision left in the folder and its lowest cosine to the reference; ("", 1.0) if none passes.

    The check runs on the user's own processor, since int8 arithmetic differs between instruction sets.
    """

    def encode_checks(runtime: Runtime) -> Vectors:
        return np.vstack([runtime.encode(CHECK_QUERIES, prompts[0]), runtime.encode(CHECK_DOCUMENTS, prompts[1])])

    expected = encode_checks(reference)
    # Any architecture may come here, and tracing or running one fails in ways of its own.
    with contextlib.suppress(Exception):
        tokenizer = reference.model.tokenizer
        samples = [np.array([tokenizer.encode(text)[: reference.max_tokens]], np.int64) for text in CALIBRATION_TEXTS]
        exported = _trace(reference.model, max(samples, key=np.size))
        tokenizer.backend_tokenizer.save(str(folder / TOKENIZER_NAME), pretty=False)
        precisions: dict[str, Callable[[onnx.ModelProto], onnx.ModelProto]] = {
            "int8": partial(quantize, samples=samples, bits=8),
            "int7": partial(quantize, samples=samples, bits=7),  # x86 without VNNI overflows on full 8-bit weights
            "float32": lambda model: model,
        }
        for precision, convert in precisions.items():
            with contextlib.suppress(Exception):
                (folder / _WEIGHTS_NAME).unlink(missing_ok=True)  # saving appends to it
                # External weights are memory-mapped, so only the rows of tokens in use are ever read.
                model = convert(onnx.load_from_string(exported))
                onnx.save(model, folder / MODEL_NAME, save_as_external_data=True, location=_WEIGHTS_NAME)
                cosine = float((encode_checks(OnnxRuntime(folder, reference.max_tokens)) * expected).sum(axis=1).min())
                if cosine >= MIN_COSINE:
                    return precision, cosine
    for path in folder.iterdir():
        path.unlink()
    return "", 1.0


def _trace(model: torch.nn.Module, tokens: np.ndarray) -> bytes:
    exported = io.BytesIO()
    torch.onnx.export(
        _OneText(model).eval(),
        (torch.from_numpy(tokens),),
        exported,
        input_names=["tokens"],
        output_names=["vector"],
        dynamic_axes={"tokens": {1: "length"}},
        opset_version=17,
        dynamo=False,
    )
    return exported.getvalue()
