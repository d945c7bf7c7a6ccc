"""Exports a sentence-transformers model to ONNX, at the fastest precision that still agrees with it."""

import contextlib
import io
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

from hybrid.dense.check_texts import CALIBRATION_TEXTS, CHECK_DOCUMENTS, CHECK_QUERIES, CHECK_QUESTIONS
from hybrid.dense.geometry import Vectors
from hybrid.dense.quantize import Inputs, quantize
from hybrid.dense.runtimes import MODEL_NAME, TOKENIZER_NAME, OnnxRuntime, ReferenceRuntime, Runtime
from hybrid.dense.scorers import OnnxScorer, ReferenceScorer

MIN_COSINE = 0.995

_WEIGHTS_NAME = "model.weights"


class _OneText(torch.nn.Module):  # type: ignore[misc]
    """The whole model, pooling or scoring included, for one text or pair without padding."""

    def __init__(self, model: torch.nn.Module, output: str) -> None:
        super().__init__()
        self.model, self.output = model, output

    def forward(self, tokens: torch.Tensor, segments: torch.Tensor | None = None) -> torch.Tensor:
        features = {"input_ids": tokens, "attention_mask": torch.ones_like(tokens)}
        return self.model(features if segments is None else features | {"token_type_ids": segments})[self.output]


def export_checked(reference: ReferenceRuntime, prompts: tuple[str, str], folder: Path) -> tuple[str, float]:
    """The precision left in the folder and its lowest cosine to the reference; ("", 1.0) if none passes."""

    def encode_checks(runtime: Runtime) -> Vectors:
        return np.vstack([runtime.encode(CHECK_QUERIES, prompts[0]), runtime.encode(CHECK_DOCUMENTS, prompts[1])])

    def inputs(text: str) -> Inputs:
        return {"tokens": np.array([reference.model.tokenizer.encode(text)[: reference.max_tokens]], np.int64)}

    def agreement() -> float:
        return float((encode_checks(OnnxRuntime(folder, reference.max_tokens)) * expected).sum(axis=1).min())

    expected = encode_checks(reference)
    return _export(reference.model, "sentence_embedding", inputs, agreement, folder)


def export_reranker(reference: ReferenceScorer, folder: Path) -> tuple[str, float]:
    """The same for a reranker. The cosine is between centred scores, since only their order counts."""

    def score_checks(scorer: OnnxScorer | ReferenceScorer) -> list[float]:
        return [score for question in CHECK_QUESTIONS for score in scorer.score(question, CHECK_DOCUMENTS)]

    def inputs(text: str) -> Inputs:
        pair = reference.model.tokenizer(text[:30], text, truncation=True, max_length=reference.max_tokens)
        names = {"input_ids": "tokens", "token_type_ids": "segments"}
        return {name: np.array([pair[key]], np.int64) for key, name in names.items() if key in pair}

    def agreement() -> float:
        return float(np.corrcoef(score_checks(OnnxScorer(folder, reference.max_tokens)), expected)[0, 1])

    expected = score_checks(reference)
    return _export(reference.model, "scores", inputs, agreement, folder)


def _export(
    reference: Any, output: str, inputs: Callable[[str], Inputs], agreement: Callable[[], float], folder: Path
) -> tuple[str, float]:
    # Any architecture may come here, and tracing or running one fails in ways of its own.
    with contextlib.suppress(Exception):
        samples = [inputs(text) for text in CALIBRATION_TEXTS]
        exported = _trace(_OneText(reference, output), max(samples, key=lambda sample: sample["tokens"].size))
        reference.tokenizer.backend_tokenizer.save(str(folder / TOKENIZER_NAME), pretty=False)
        precisions: dict[str, Callable[[onnx.ModelProto], onnx.ModelProto]] = {
            "int8": partial(quantize, samples=samples),
            "float32": lambda model: model,
        }
        for precision, convert in precisions.items():
            with contextlib.suppress(Exception):
                (folder / _WEIGHTS_NAME).unlink(missing_ok=True)  # saving appends to it
                # External weights are memory-mapped, so only the rows of tokens in use are ever read.
                model = convert(onnx.load_from_string(exported))
                onnx.save(model, folder / MODEL_NAME, save_as_external_data=True, location=_WEIGHTS_NAME)
                if (cosine := agreement()) >= MIN_COSINE:
                    return precision, cosine
    for path in folder.iterdir():
        path.unlink()
    return "", 1.0


def _trace(model: _OneText, sample: Inputs) -> bytes:
    exported = io.BytesIO()
    torch.onnx.export(
        model.eval(),
        tuple(map(torch.from_numpy, sample.values())),
        exported,
        input_names=list(sample),
        output_names=[model.output],
        dynamic_axes={name: {1: "length"} for name in sample},
        opset_version=17,
        dynamo=False,
    )
    return exported.getvalue()
