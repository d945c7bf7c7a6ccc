"""The Numba decorators that every hot loop uses."""

import contextlib
import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import xxhash
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from hybrid.locations import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])
Array = np.ndarray[Any, np.dtype[Any]]
Record = Any  # an element of a structured array; kernels pass it by reference and use its fields as attributes

_HELPER = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


@functools.cache
def kernel_cache() -> Path:
    """Named after all kernel sources, since Numba alone misses an edit to a helper in another file.

    Their paths and times count too, because Numba compiles anew when those change.
    """
    digest = xxhash.xxh3_64(numba.__version__.encode())
    for path in sorted(Path(__file__).parent.parent.rglob("*.py")):
        source = path.read_bytes()
        if path.parent.name == "compiled" or b"@kernel" in source or b"@inlined" in source:
            digest.update(os.fsencode(f"{path} {path.stat().st_mtime_ns}") + source)
    return cache_folder() / "kernels" / digest.hexdigest()


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba's own readies its whole compiler, and imports SciPy, before it loads a kernel: a third of a search's time.

    Running one takes only its runtime. This leans on Numba's inner names, hence the cap on its version.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with contextlib.suppress(OSError):
            return self._load_overload(signature, context)


def kernel(function: Function) -> Function:
    """An entry point: called from Python, cached on disk, run without the GIL."""
    # Numba reads its cache folder when it decorates. Restoring it leaves the host program's own kernels alone.
    default, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(kernel_cache())
    try:
        dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
        dispatcher._cache = _QuickCache(function)
        return cast(Function, dispatcher)
    finally:
        numba.config.CACHE_DIR = default


def inlined(function: Function) -> Function:
    """A helper of kernels. It counts no references, so it must neither allocate an array nor return one."""
    return cast(Function, numba.njit(forceinline=True, **_HELPER)(function))


def outlined(function: Function) -> Function:
    """The same for one that is large or seldom run, whose copies would only make compiling longer."""
    return cast(Function, numba.njit(**_HELPER)(function))
