"""Where hybrid keeps things. Nothing is ever written into a folder that is searched."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    """Indexes and the user's own data."""
    return Path(os.environ.get("HYBRID_HOME") or platformdirs.user_data_dir("hybrid")).expanduser().resolve()


def cache_folder() -> Path:
    """Exported models and compiled kernels: all that can be made again."""
    return Path(os.environ.get("HYBRID_CACHE") or platformdirs.user_cache_dir("hybrid")).expanduser().resolve()


def synonyms_file() -> Path:
    return data_folder() / "synonyms.txt"


def settings_file() -> Path:
    return data_folder() / "settings.toml"


def judgments_file() -> Path:
    return data_folder() / "judgments.jsonl"


def bundled(name: str) -> Path:
    """A data folder, which a wheel holds inside the package and a checkout beside it."""
    package = Path(__file__).parent
    return package / name if (package / name).exists() else package.parent / name
