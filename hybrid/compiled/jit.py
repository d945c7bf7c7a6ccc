"""The two Numba decorators that every hot loop uses."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import xxhash

from hybrid.locations import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])
Array = np.ndarray[Any, np.dtype[Any]]
Record = Any  # an element of a structured array; kernels pass it by reference and use its fields as attributes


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


def kernel(function: Function) -> Function:
    """An entry point: called from Python, cached on disk, run without the GIL."""
    # Numba reads its cache folder when it decorates. Restoring it leaves the host program's own kernels alone.
    default, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(kernel_cache())
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
    finally:
        numba.config.CACHE_DIR = default


def inlined(function: Function) -> Function:
    """A helper of kernels. It counts no references, so it must neither allocate an array nor return one."""
    compile_helper = numba.njit(
        _nrt=False, forceinline=True, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True
    )
    return cast(Function, compile_helper(function))
