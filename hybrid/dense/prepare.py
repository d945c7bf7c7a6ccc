"""The child process that downloads a model, exports it and checks the export, once."""

import dataclasses
import io
import json
import os
import shutil
import sys
from functools import partial
from pathlib import Path
from typing import Any

import filelock

from hybrid.child import Reply, first_line, run_child
from hybrid.dense.models import MANIFEST_NAME, Manifest, ModelSpec, Prepared, RerankerManifest, RerankerSpec, presets
from hybrid.errors import ModelUnavailableError

_OTHER_FRAMEWORKS = ["onnx/*", "openvino/*", "coreml/*", "*.onnx", "*.h5", "*.ot", "*.msgpack", "*.gguf", "*.py"]


def prepare(spec: ModelSpec, reply: Reply, _: object) -> None:
    spec.folder.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(f"{spec.folder}.lock"):
        found = (RerankerManifest if isinstance(spec, RerankerSpec) else Manifest).read(spec.folder)
        manifest = found or _prepare(spec, reply)
    reply(dataclasses.asdict(manifest))


def _prepare(spec: ModelSpec, reply: Reply) -> Prepared:
    source = Path(spec.name) if spec.is_local else _download(spec, reply)
    reply({"stage": "exporting"})
    import torch

    exact = {"device": "cpu", "model_kwargs": {"dtype": torch.float32, "attn_implementation": "eager"}}
    shutil.rmtree(spec.folder, ignore_errors=True)
    spec.folder.mkdir()
    manifest = (_export_reranker if isinstance(spec, RerankerSpec) else _export_encoder)(spec, source, exact)
    # The manifest comes last and vouches for the rest, so the rest must be on the disk first.
    for path in spec.folder.iterdir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())
    (spec.folder / MANIFEST_NAME).write_text(json.dumps(dataclasses.asdict(manifest), indent=2))
    return manifest


def _export_encoder(spec: ModelSpec, source: Path, options: dict[str, Any]) -> Manifest:
    from sentence_transformers.util import get_device_name

    from hybrid.dense.export import export_checked
    from hybrid.dense.runtimes import ReferenceRuntime

    reference = ReferenceRuntime.load(str(source), spec.max_tokens, **options)
    declared = reference.model.prompts
    default = declared.get(reference.model.default_prompt_name, "")
    query_prompt = declared.get("query") or default
    document_prompt = declared.get("document") or declared.get("passage") or declared.get("corpus") or default
    prompts = (
        query_prompt if spec.query_prompt is None else spec.query_prompt,
        document_prompt if spec.document_prompt is None else spec.document_prompt,
    )
    return Manifest(
        str(source),
        reference.max_tokens,
        *export_checked(reference, prompts, spec.folder),
        (spec if spec.is_local else dataclasses.replace(spec, revision=source.name)).fingerprint,
        reference.encode(["a"], "").shape[1],
        *prompts,
        get_device_name(),
    )


def _export_reranker(spec: ModelSpec, source: Path, options: dict[str, Any]) -> RerankerManifest:
    from hybrid.dense.export import export_reranker
    from hybrid.dense.scorers import ReferenceScorer

    reference = ReferenceScorer(str(source), spec.max_tokens, **options)
    if not reference.is_reranker:
        raise ModelUnavailableError(f"{spec.name} is not a cross-encoder that gives one score; {spec.try_another}")
    return RerankerManifest(
        str(source), reference.max_tokens, *export_reranker(reference, spec.folder), reference.reads_russian
    )


def _download(spec: ModelSpec, reply: Reply) -> Path:
    from huggingface_hub import errors, snapshot_download
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})

        def display(self, *_: Any, **__: Any) -> None:
            # The bar of bytes written to disk, from when it knows of the weights. It is drawn once more when collected.
            if self.unit == "B" and "bytes" not in self.desc and self.n < (self.total or 0) > 1 << 20:
                reply({"stage": "downloading", "done": int(self.n), "total": int(self.total)})

    def fetch(ignored: list[str]) -> Path:
        return Path(
            snapshot_download(spec.name, revision=spec.revision or None, ignore_patterns=ignored, tqdm_class=Bar)
        )

    reply({"stage": "downloading"})
    is_preset = any(preset["name"] == spec.name for preset in presets(type(spec)).values())
    check_name = f"check the name (the presets are {', '.join(presets(type(spec)))})"
    try:
        source = fetch([*_OTHER_FRAMEWORKS, "pytorch_model*"])  # most models hold their weights twice
        return source if any(source.glob("*.safetensors")) else fetch(_OTHER_FRAMEWORKS)
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError) as error:
        raise ModelUnavailableError(f"the hub has no public model {spec.name}; {check_name}") from error
    except errors.LocalEntryNotFoundError as error:
        way_out = f"connect to the network and {spec.try_again}" + ("" if is_preset else f", or {check_name}")
        raise ModelUnavailableError(f"the {spec.noun} {spec.name} could not be downloaded; {way_out}") from error
    except Exception as error:
        raise ModelUnavailableError(f"downloading {spec.name} failed ({first_line(error)}); try again") from error


if __name__ == "__main__":
    kind = RerankerSpec if sys.argv[1] == RerankerSpec.noun else ModelSpec
    failure = f"the {kind.noun} cannot be loaded ({{}}); {kind.try_another}"
    run_child(partial(prepare, kind(**json.loads(sys.argv[2]))), failure)
