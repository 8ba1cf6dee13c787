"""Building blocks for compiled loops that run for each row or each node."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

_Function = TypeVar("_Function", bound=Callable[..., Any])


def inner(function: _Function) -> _Function:
    """Compile as part of its compiled callers. It cannot allocate, nor return an array.

    In exchange a call counts no references to arrays, which would cost more than a small node.
    """
    return register_jitable(_nrt=False, error_model="numpy")(function)


@inner
def values_below(value: Any, ascending: np.ndarray, start: int, stop: int) -> int:
    """How many of `ascending[start:stop]` are less than `value`."""
    low, size = start, stop - start
    while size:
        half = size >> 1
        low += (size - half) * (ascending[np.uint64(low + half)] < value)
        size = half
    return low - start


@intrinsic
def prefetch(_: Any, address: Any) -> Any:
    """Start to load the memory at `address`. Any address is safe."""

    def generate(_: Any, builder: ir.IRBuilder, __: Any, arguments: list[ir.Value]) -> None:
        pointer = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # read, keep close, data
        kind = ir.FunctionType(ir.VoidType(), [pointer.type] + [cgutils.int32_t] * 3)
        function = builder.module.declare_intrinsic("llvm.prefetch", fnty=kind)
        builder.call(function, [pointer, *flags])

    return types.void(types.int64), generate


@intrinsic
def add_to_cell(_: Any, address: Any, first: Any, second: Any) -> Any:
    """Add (first, second, 1, 0) to the four doubles at `address`, in one instruction."""

    def generate(_: Any, builder: ir.IRBuilder, __: Any, arguments: list[ir.Value]) -> None:
        four = ir.VectorType(ir.DoubleType(), 4)
        values = ir.Constant(four, [0.0, 0.0, 1.0, 0.0])
        for place in range(2):
            values = builder.insert_element(values, arguments[1 + place], cgutils.int32_t(place))
        cell = builder.inttoptr(arguments[0], four.as_pointer())
        builder.store(builder.fadd(builder.load(cell, align=8), values), cell, align=8)

    return types.void(types.int64, types.float64, types.float64), generate
