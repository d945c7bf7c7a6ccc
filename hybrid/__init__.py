"""Local document search, by words and by meaning."""

from typing import TYPE_CHECKING, Any

from hybrid.errors import HybridError, ModelUnavailableError
from hybrid.findings import Why
from hybrid.results import Hit, Results
from hybrid.settings import Settings
from hybrid.state import Status

if TYPE_CHECKING:
    from hybrid.collection import Collection, Reading

__all__ = [
    "Collection",
    "Hit",
    "HybridError",
    "ModelUnavailableError",
    "Reading",
    "Results",
    "Settings",
    "Status",
    "Why",
]


def __getattr__(name: str) -> Any:
    """Either brings in Numba, which `--help`, the UI's first frame and the child processes do without."""
    if name in ("Collection", "Reading"):
        from hybrid import collection

        return getattr(collection, name)
    raise AttributeError(f"module 'hybrid' has no attribute {name!r}")
