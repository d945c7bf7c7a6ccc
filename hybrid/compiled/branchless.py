"""Turns a condition into 0 or 1 in a way that LLVM cannot turn back into a branch.

A comparison of scores goes either way at random, and a mispredicted branch costs more than scoring a posting.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.extending import intrinsic

binding.initialize_native_asmparser()


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    # An empty statement, the same on every processor, hides from the optimiser where the number came from.
    word = ir.IntType(64)
    return builder.asm(ir.FunctionType(word, [word]), "", "=r,0", [builder.zext(arguments[0], word)], False)


one_if: Callable[[bool], int] = intrinsic(lambda typing, condition: (types.int64(types.boolean), _generate))
