"""The child process that downloads a model, exports it and checks the export, once."""

import dataclasses
import io
import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import filelock

from hybrid.child import Reply, first_line, run_child
from hybrid.dense.models import MANIFEST_NAME, Manifest, ModelSpec, presets, read_manifest
from hybrid.errors import ModelUnavailableError

_OTHER_FRAMEWORKS = ["onnx/*", "openvino/*", "coreml/*", "*.onnx", "*.h5", "*.ot", "*.msgpack", "*.gguf", "*.py"]


def prepare(reply: Reply, _: object) -> None:
    spec = ModelSpec(**json.loads(sys.argv[1]))
    spec.folder.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(f"{spec.folder}.lock"):
        manifest = read_manifest(spec.folder) or _prepare(spec, reply)
    reply(dataclasses.asdict(manifest))


def _prepare(spec: ModelSpec, reply: Reply) -> Manifest:
    source = Path(spec.name) if spec.is_local else _download(spec, reply)
    reply({"stage": "exporting"})
    import torch
    from sentence_transformers.util import get_device_name

    from hybrid.dense.export import export_checked
    from hybrid.dense.runtimes import ReferenceRuntime

    exact = {"dtype": torch.float32, "attn_implementation": "eager"}
    reference = ReferenceRuntime.load(str(source), spec.max_tokens, device="cpu", model_kwargs=exact)
    declared = reference.model.prompts
    default = declared.get(reference.model.default_prompt_name, "")
    query_prompt = declared.get("query") or default
    document_prompt = declared.get("document") or declared.get("passage") or declared.get("corpus") or default
    prompts = (
        query_prompt if spec.query_prompt is None else spec.query_prompt,
        document_prompt if spec.document_prompt is None else spec.document_prompt,
    )

    shutil.rmtree(spec.folder, ignore_errors=True)
    spec.folder.mkdir()
    precision, cosine = export_checked(reference, prompts, spec.folder)
    manifest = Manifest(
        (spec if spec.is_local else dataclasses.replace(spec, revision=source.name)).fingerprint,
        str(source),
        reference.encode(["a"], "").shape[1],
        reference.max_tokens,
        *prompts,
        get_device_name(),
        precision,
        cosine,
    )
    # The manifest comes last and vouches for the rest, so the rest must be on the disk first.
    for path in spec.folder.iterdir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())
    (spec.folder / MANIFEST_NAME).write_text(json.dumps(dataclasses.asdict(manifest), indent=2))
    return manifest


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
    is_preset = any(preset["name"] == spec.name for preset in presets().values())
    check_name = f"check the name (the presets are {', '.join(presets())})"
    try:
        source = fetch([*_OTHER_FRAMEWORKS, "pytorch_model*"])  # most models hold their weights twice
        return source if any(source.glob("*.safetensors")) else fetch(_OTHER_FRAMEWORKS)
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError) as error:
        raise ModelUnavailableError(f"the hub has no public model {spec.name}; {check_name}") from error
    except errors.LocalEntryNotFoundError as error:
        way_out = "connect to the network and run `hybrid index`" + ("" if is_preset else f", or {check_name}")
        raise ModelUnavailableError(f"the model {spec.name} could not be downloaded; {way_out}") from error
    except Exception as error:
        raise ModelUnavailableError(f"downloading {spec.name} failed ({first_line(error)}); try again") from error


if __name__ == "__main__":
    run_child(prepare, "the model cannot be loaded ({}); try another with --model")
