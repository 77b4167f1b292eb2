"""Sixteen float32 numbers as one value in a kernel, which LLVM maps to the CPU's vector registers.

numba vectorizes simple loops unaided, but neither keeps a tile of sums in registers nor scans
across one. Positions are flat indices into C-contiguous float32 arrays, and are not checked.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

BITS = 4
WIDTH = 1 << BITS
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_ZERO = ir.Constant(_VECTOR, None)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def padded(count: int) -> int:
    """The next multiple of `WIDTH`."""
    return -(-count // WIDTH) * WIDTH


def zeros(count: int) -> np.ndarray:
    """Aligned, since a vector that straddles two cache lines is slower to load."""
    room = np.zeros(count + WIDTH, np.float32)
    return room[-room.ctypes.data // room.itemsize % WIDTH :][:count]


def _operation(result: Any, *arguments: Any) -> Callable[[Callable[..., Any]], Any]:
    """Makes a function that emits LLVM instructions callable from kernels."""

    def register(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
            values = [
                context.make_array(kind)(context, builder, value).data if kind == _ARRAY else value
                for kind, value in zip(arguments, values, strict=True)
            ]
            return emit(builder, *values) or context.get_dummy_value()

        typed = result(*arguments), generate
        by_count = {
            1: lambda context, a: typed,
            2: lambda context, a, b: typed,
            3: lambda context, a, b, c: typed,
        }
        return intrinsic(by_count[len(arguments)])

    return register


_ARRAY, _INDEX, _NUMBER = types.float32[::1], types.int64, types.float32


def _shuffle(builder: Any, lanes: Any, picks: list[int]) -> Any:
    """A pick of `WIDTH` is zero."""
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(picks)), picks)
    return builder.shuffle_vector(lanes, ir.Constant(lanes.type, None), mask)


def _repeat(builder: Any, number: Any) -> Any:
    return _shuffle(builder, builder.insert_element(_ZERO, number, ir.IntType(32)(0)), [0] * WIDTH)


def _address(builder: Any, array: Any, at: Any) -> Any:
    return builder.bitcast(builder.gep(array, [at]), _VECTOR.as_pointer())


@_operation(_LANES, _ARRAY, _INDEX)
def load(builder: Any, array: Any, at: Any) -> Any:
    return builder.load(_address(builder, array, at), align=4)


@_operation(types.void, _ARRAY, _INDEX, _LANES)
def store(builder: Any, array: Any, at: Any, lanes: Any) -> None:
    builder.store(lanes, _address(builder, array, at), align=4)


@_operation(_LANES, _NUMBER)
def repeat(builder: Any, number: Any) -> Any:
    return _repeat(builder, number)


@_operation(_LANES, _ARRAY, _INDEX)
def broadcast(builder: Any, array: Any, at: Any) -> Any:
    """`array[at]` in every lane."""
    return _repeat(builder, builder.load(builder.gep(array, [at])))


@_operation(_LANES, _LANES, _LANES)
def add(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b)


@_operation(_LANES, _LANES, _LANES, _LANES)
def add_product(builder: Any, to: Any, a: Any, b: Any) -> Any:
    return builder.fadd(to, builder.fmul(a, b, flags=["contract"]), flags=["contract"])


@_operation(_LANES, _LANES, _LANES, _NUMBER)
def gate(builder: Any, lanes: Any, by: Any, leak: Any) -> Any:
    """Multiplies by `leak` the lanes in which `by` is not positive."""
    leaked = builder.fmul(lanes, _repeat(builder, leak))
    return builder.select(builder.fcmp_ordered(">", by, _ZERO), lanes, leaked)


@_operation(_NUMBER, _LANES)
def total(builder: Any, lanes: Any) -> Any:
    while half := lanes.type.count // 2:
        halves = (_shuffle(builder, lanes, [*range(at, at + half)]) for at in (0, half))
        lanes = builder.fadd(*halves)
    return builder.extract_element(lanes, ir.IntType(32)(0))


@_operation(_LANES, _LANES)
def running_totals(builder: Any, lanes: Any) -> Any:
    """Sklansky's scan: the second half of each span gains the last lane of its first half."""
    for half in (1 << bit for bit in range(BITS)):
        picks = [i // half * half - 1 if i & half else WIDTH for i in range(WIDTH)]
        lanes = builder.fadd(lanes, _shuffle(builder, lanes, picks))
    return lanes


@_operation(_INDEX, _LANES, _NUMBER)
def count_up_to(builder: Any, lanes: Any, limit: Any) -> Any:
    within = builder.fcmp_ordered("<=", lanes, _repeat(builder, limit))
    return builder.ctpop(builder.zext(builder.bitcast(within, ir.IntType(WIDTH)), ir.IntType(64)))


@_operation(_NUMBER, _LANES, _INDEX)
def lane(builder: Any, lanes: Any, which: Any) -> Any:
    return builder.extract_element(lanes, which)


@_operation(types.boolean, _LANES)
def any_nonzero(builder: Any, lanes: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_unordered("!=", lanes, _ZERO), ir.IntType(WIDTH))
    return builder.icmp_unsigned("!=", bits, bits.type(0))
