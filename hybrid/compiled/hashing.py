"""The hash behind word tables and checksums. It is part of the index format."""

import numpy as np

from hybrid.compiled.jit import inlined
from hybrid.compiled.memory import load_i64, load_u8

_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@inlined
def mix(state: int, word: int) -> int:
    """One-to-one in each argument, so a change within one word always changes a checksum."""
    product = np.uint64(state ^ word) * _ODD_MULTIPLIER
    return np.int64(product ^ (product >> np.uint64(32)))  # type: ignore[return-value]


@inlined
def hash_bytes(address: int, length: int, seed: int) -> int:
    state = mix(seed, length)
    whole = length & ~7
    for offset in range(0, whole, 8):
        state = mix(state, load_i64(address + offset))
    rest = 0
    for offset in range(whole, length):
        rest = rest << 8 | load_u8(address + offset)
    return mix(state, rest)


@inlined
def same_bytes(left: int, right: int, length: int) -> bool:
    offset = 0
    while offset < length and load_u8(left + offset) == load_u8(right + offset):
        offset += 1
    return offset == length
