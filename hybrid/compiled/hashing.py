"""The hash behind word tables and checksums. It is part of the index format."""

import numpy as np

from hybrid.compiled.jit import inlined
from hybrid.compiled.memory import load_i64, load_u8

PADDING = bytes(8)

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
def head_of(address: int, length: int) -> int:
    """Up to eight bytes as a number, without a branch. Eight must be there to be read, however few are wanted."""
    return load_i64(address) & np.int64(np.uint64(-1) >> np.uint64(64 - 8 * min(length, 8)))  # type: ignore[return-value]


@inlined
def hash_word(address: int, length: int) -> int:
    """For short, padded and not empty texts, where the loops of `hash_bytes` would be mispredicted."""
    state = mix(length, head_of(address, length))
    for offset in range(8, length, 8):
        state = mix(state, head_of(address + offset, length - offset))
    return mix(state, 0)


@inlined
def same_bytes(left: int, right: int, length: int) -> bool:
    """Both must be padded, as for `head_of`."""
    offset = 0
    while offset < length and head_of(left + offset, length - offset) == head_of(right + offset, length - offset):
        offset += 8
    return offset >= length
