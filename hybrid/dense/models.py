"""Names a model, and finds the copy of it that is ready to run."""

import dataclasses
import json
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self, TypeVar

import xxhash

from hybrid.errors import ModelUnavailableError
from hybrid.locations import bundled, cache_folder

DEFAULT_MODEL = "default"
MANIFEST_NAME = "manifest.json"

_EXPORT_VERSION = 2


@dataclass(frozen=True)
class ModelSpec:
    name: str
    """A name on the Hugging Face hub, or an absolute folder."""
    revision: str = ""
    max_tokens: int = 512
    query_prompt: str | None = None
    """None takes the prompt that the model itself declares."""
    document_prompt: str | None = None

    home: ClassVar[str] = "models"
    """The folder of this kind's presets in the package, and of its exports in the cache."""
    publisher: ClassVar[str] = "sentence-transformers"
    """Of a hub name that gives none."""
    noun: ClassVar[str] = "model"
    try_again: ClassVar[str] = "run `hybrid index`"
    try_another: ClassVar[str] = "try another with --model"

    @property
    def is_local(self) -> bool:
        return Path(self.name).is_absolute()

    @property
    def fingerprint(self) -> str:
        """Covers all that decides a vector, so two models' vectors never mix."""
        return xxhash.xxh3_64_hexdigest(json.dumps(dataclasses.astuple(self)).encode())

    @property
    def folder(self) -> Path:
        slug = re.sub(r"[^\w.-]", "-", Path(self.name).name, flags=re.ASCII)
        return cache_folder() / self.home / f"{slug}-{self.fingerprint}-{_EXPORT_VERSION}"


class RerankerSpec(ModelSpec):
    home = "models/rerankers"
    publisher = "cross-encoder"
    noun = "reranker"
    try_again = "try again"
    try_another = "try another reranker"


Spec = TypeVar("Spec", bound=ModelSpec)


@dataclass(frozen=True)
class Prepared:
    """What preparing a model found out."""

    source: str
    """The folder that sentence-transformers loads."""
    max_tokens: int
    precision: str
    """Of the ONNX export; empty where none matched the reference, which then runs instead."""
    cosine: float
    """How well the export agrees with the reference on the check texts."""

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        try:
            return cls(**json.loads((folder / MANIFEST_NAME).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None


@dataclass(frozen=True)
class Manifest(Prepared):
    fingerprint: str
    """Of the spec with its revision resolved."""
    dimensions: int
    query_prompt: str
    document_prompt: str
    device: str


@dataclass(frozen=True)
class RerankerManifest(Prepared):
    reads_russian: bool


def presets(kind: type[ModelSpec] = ModelSpec) -> dict[str, dict[str, str | int]]:
    return {path.stem: tomllib.loads(path.read_text("utf-8")) for path in sorted(bundled(kind.home).glob("*.toml"))}


def canonical_name(model: str, kind: type[ModelSpec] = ModelSpec) -> str:
    """What an index records: a preset's name, a hub name, or a folder's absolute path."""
    folder = Path(model).expanduser()
    if model not in presets(kind) and folder.is_dir():
        return str(folder.resolve())
    if folder.is_absolute() or not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?(@[\w./-]+)?", model):
        raise ModelUnavailableError(
            f"no {kind.noun} folder {model}; give a folder, a hub name or one of {', '.join(presets(kind))}"
        )
    return model


def resolve_model(model: str, kind: type[Spec]) -> Spec:
    fields = {field.name for field in dataclasses.fields(ModelSpec)}
    for key, preset in presets(kind).items():
        if model in (key, preset["name"]):
            return kind(**{name: value for name, value in preset.items() if name in fields})  # type: ignore[arg-type]
    if Path(model).is_absolute():
        files = sorted(path for path in Path(canonical_name(model, kind)).rglob("*") if path.is_file())
        stamps = [
            (str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files if ".git" not in path.parts
        ]
        return kind(model, xxhash.xxh3_64_hexdigest(json.dumps(stamps).encode()))
    name, _, revision = model.partition("@")
    return kind(name if "/" in name else f"{kind.publisher}/{name}", revision)
