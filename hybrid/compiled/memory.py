"""Loads and stores by address.

A kernel reaches any number of memory-mapped segments through one table of addresses, so a query is one call
however many segments there are. Whoever builds such a table keeps the memory alive. Loads are unaligned and
little-endian, and widen to int64, because Numba turns a mix of int64 and uint64 into floats.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from numba.extending import intrinsic

from hybrid.compiled.jit import Array, inlined

__all__ = [
    "address_of",
    "leading_zeros",
    "load_character",
    "load_f64",
    "load_i64",
    "load_u8",
    "load_u16",
    "load_u32",
    "prefetch",
    "store_u8",
    "store_u32",
    "trailing_zeros",
    "unsigned",
]


def _loader(bits: int) -> Callable[[int], int]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = builder.inttoptr(arguments[0], ir.IntType(bits).as_pointer())
        return builder.zext(builder.load(pointer, align=1), ir.IntType(64))

    load: Callable[[int], int] = intrinsic(lambda typing, address: (types.int64(types.int64), generate))
    return load


def _storer(bits: int) -> Callable[[int, int], None]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = builder.inttoptr(arguments[0], ir.IntType(bits).as_pointer())
        builder.store(builder.trunc(arguments[1], ir.IntType(bits)), pointer, align=1)
        return context.get_dummy_value()

    store: Callable[[int, int], None] = intrinsic(
        lambda typing, address, value: (types.none(types.int64, types.int64), generate)
    )
    return store


def _generate_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    pointer, number = builder.inttoptr(arguments[0], ir.IntType(8).as_pointer()), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [pointer.type, number, number, number])
    for_reading, into_every_cache, as_data = number(0), number(3), number(1)
    builder.call(
        builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind),
        [pointer, for_reading, into_every_cache, as_data],
    )
    return context.get_dummy_value()


prefetch: Callable[[int], None] = intrinsic(lambda typing, address: (types.none(types.int64), _generate_prefetch))
"""A hint, which is harmless at any address."""

load_u8, load_u16, load_u32, load_i64 = _loader(8), _loader(16), _loader(32), _loader(64)
store_u8, store_u32 = _storer(8), _storer(32)


@inlined
def load_f64(address: int) -> float:
    return np.int64(load_i64(address)).view(np.float64)


@inlined
def unsigned(index: int) -> int:
    """For indexing in hot loops: Numba tests every signed index for counting from the end."""
    return np.uint64(index)  # type: ignore[return-value]


@inlined
def address_of(array: Array) -> int:
    return np.int64(array.ctypes.data)  # type: ignore[return-value]


@inlined
def load_character(address: int) -> tuple[int, int]:
    """A code point in valid UTF-8, and its number of bytes."""
    code, size = load_u8(address), 1
    if code >= 0xC0:
        size = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
        code &= 0x7F >> size
        for following in range(1, size):
            code = code << 6 | load_u8(address + following) & 0x3F
    return code, size
