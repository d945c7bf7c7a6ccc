"""Local document search, by words and by meaning."""

from typing import TYPE_CHECKING, Any

from hybrid.errors import HybridError, ModelUnavailableError
from hybrid.findings import Why
from hybrid.results import Hit, Results, Status
from hybrid.settings import Settings

if TYPE_CHECKING:
    from hybrid.collection import Collection

__all__ = ["Collection", "Hit", "HybridError", "ModelUnavailableError", "Results", "Settings", "Status", "Why"]


def __getattr__(name: str) -> Any:
    """Collection brings in Numba, which `--help`, the UI's first frame and the child processes do without."""
    if name == "Collection":
        from hybrid.collection import Collection

        return Collection
    raise AttributeError(f"module 'hybrid' has no attribute {name!r}")
