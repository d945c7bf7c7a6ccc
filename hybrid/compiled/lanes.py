"""A running sum over bit-packed numbers, eight at a time, which LLVM does not vectorise from a plain loop.

It is written with LLVM's own vectors, which it maps to whatever the processor has.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 8
MOST_BITS = 15  # four numbers, and the offset of the first within its byte, fit one load

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_NARROW, _WIDE = ir.VectorType(_I32, LANES), ir.VectorType(_I64, LANES)


def _spread(builder: Any, kind: Any, first: Any, second: Any) -> Any:
    """The first number in the lower half of the lanes, and the second in the upper."""
    both = builder.insert_element(builder.insert_element(kind(None), first, _I32(0)), second, _I32(1))
    return builder.shuffle_vector(both, both, _NARROW([lane * 2 // LANES for lane in range(LANES)]))


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    source, bits, target, previous = arguments
    half = builder.mul(bits, _I64(LANES // 2))
    starts = source, builder.add(source, builder.lshr(half, _I64(3)))
    loads = (builder.load(builder.inttoptr(at, _I64.as_pointer()), align=1) for at in starts)
    shifts = builder.mul(_spread(builder, _WIDE, bits, bits), _WIDE([lane % (LANES // 2) for lane in range(LANES)]))
    shifts = builder.add(shifts, _spread(builder, _WIDE, _I64(0), builder.and_(half, _I64(7))))
    numbers = builder.trunc(builder.lshr(_spread(builder, _WIDE, *loads), shifts), _NARROW)
    mask, before = (builder.trunc(each, _I32) for each in (builder.sub(builder.shl(_I64(1), bits), _I64(1)), previous))
    sums = builder.add(builder.and_(numbers, _spread(builder, _NARROW, mask, mask)), _NARROW([1] * LANES))
    for step in (1, 2, 4):
        earlier = _NARROW([lane - step if lane >= step else LANES for lane in range(LANES)])  # or a zero
        sums = builder.add(sums, builder.shuffle_vector(sums, _NARROW(None), earlier))
    totals = builder.add(sums, _spread(builder, _NARROW, before, before))
    builder.store(totals, builder.inttoptr(target, _NARROW.as_pointer()), align=1)
    return builder.add(previous, builder.zext(builder.extract_element(sums, _I32(LANES - 1)), _I64))


sum_gaps: Callable[[int, int, int, int], int] = intrinsic(
    lambda typing, source, bits, target, previous: (types.int64(*[types.int64] * 4), _generate)
)
"""From `previous` on, add each of LANES numbers plus one. Stores the sums as int32, and returns the last."""
