"""Vectors of 32 unsigned 16-bit costs.

They are written as portable LLVM vector code. Numba's own loops vectorise too, but their
alias checks and remainder loops cost more than the work on rows this short.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from polyglot_id._native.jit import INT, routine
from polyglot_id._native.machine import (
    I8,
    I16,
    I32,
    I64,
    as_bits,
    call,
    operation,
    prefetch,
    read,
    repeat,
)
from polyglot_id.models.words.layout import LANES

_COSTS, _BYTES = ir.VectorType(I16, LANES), ir.VectorType(I8, LANES)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("polyglot_id.vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _COSTS)


_vector = _VectorType()


def _at(builder: Any, address: Any, column: Any) -> Any:
    first = builder.gep(builder.inttoptr(address, I16.as_pointer()), [column])
    return builder.bitcast(first, _COSTS.as_pointer())


def _load_bytes(builder: Any, address: Any, column: Any) -> Any:
    return builder.zext(read(builder, builder.add(address, column), _BYTES), _COSTS)


load_bytes = operation(_vector(INT, INT))(_load_bytes)


@operation(_vector(INT, INT))
def load(builder: Any, address: Any, column: Any) -> Any:
    return builder.load(_at(builder, address, column), align=2)


@operation(types.void(INT, INT, _vector))
def store(builder: Any, address: Any, column: Any, costs: Any) -> None:
    builder.store(costs, _at(builder, address, column), align=2)


@operation(_vector(INT))
def filled(builder: Any, value: Any) -> Any:
    return repeat(builder, value, _COSTS)


def _each_lane(builder: Any, name: str, left: Any, right: Any) -> Any:
    return call(builder, f"llvm.{name}.v{LANES}i16", _COSTS, left, right)


def _lanewise(name: str) -> Callable[..., Any]:
    return operation(_vector(_vector, _vector))(
        lambda builder, a, b: _each_lane(builder, name, a, b)
    )


add, subtract, minimum = map(_lanewise, ("uadd.sat", "usub.sat", "umin"))


@operation(_vector(_vector, _vector, _vector, _vector))
def choose(builder: Any, left: Any, right: Any, if_left: Any, if_right: Any) -> Any:
    """`if_left` in the lanes where `left` is no more than `right`, and `if_right` in the rest."""
    return builder.select(builder.icmp_unsigned("<=", left, right), if_left, if_right)


@operation(_vector(_vector, INT))
def scale(builder: Any, costs: Any, address: Any) -> Any:
    """`costs * factor / 65536`, for the uint16 at `address`.

    LLVM makes this one instruction only if it can't move the factor out of the loop.
    """
    wide = ir.VectorType(I32, LANES)
    factors = builder.zext(repeat(builder, read(builder, address, I16), _COSTS), wide)
    product = builder.mul(builder.zext(costs, wide), factors)
    return builder.trunc(builder.lshr(product, wide([16] * LANES)), _COSTS)


@operation(INT(_vector))
def least(builder: Any, costs: Any) -> Any:
    return builder.zext(call(builder, f"llvm.vector.reduce.umin.v{LANES}i16", I16, costs), I64)


@operation(INT(_vector, _vector))
def lanes_below(builder: Any, costs: Any, limits: Any) -> Any:
    """A bit for each lane that is below its limit."""
    return as_bits(builder, builder.icmp_unsigned("<", costs, limits))


def _row_adder(lanes: int) -> Callable[..., Any]:
    @operation(types.void(INT, INT, INT, INT))
    def add_lanes(builder: Any, rows: Any, count: Any, first: Any, totals: Any) -> None:
        columns = [builder.add(first, I64(skip)) for skip in range(0, lanes, LANES)]
        places = [_at(builder, totals, column) for column in columns]
        sums = [cgutils.alloca_once_value(builder, builder.load(at, align=2)) for at in places]
        with cgutils.for_range(builder, count) as loop:
            row = read(builder, builder.add(rows, builder.shl(loop.index, I64(3))), I64)
            for column, total in zip(columns, sums, strict=True):
                costs = _load_bytes(builder, row, column)
                builder.store(_each_lane(builder, "uadd.sat", builder.load(total), costs), total)
        for place, total in zip(places, sums, strict=True):
            builder.store(builder.load(total), place, align=2)

    return add_lanes


_WIDE = 6 * LANES  # as many as AVX2's registers hold
_add_wide, _add_narrow = _row_adder(_WIDE), _row_adder(LANES)


@routine
def add_rows(rows: int, count: int, width: int, totals: int) -> None:
    """Add `count` rows of bytes, whose addresses are at `rows`, to the costs at `totals`."""
    column = 0
    if width >= _WIDE:
        _add_wide(rows, count, 0, totals)
        column = _WIDE
    while column < width:
        _add_narrow(rows, count, column, totals)
        column += LANES


@routine
def fill(costs: int, width: int, value: int) -> None:
    for column in range(0, width, LANES):
        store(costs, column, filled(value))


@routine
def prefetch_row(row: int, width: int) -> None:
    prefetch(row)
    prefetch(row + (width >> 1))
    prefetch(row + width - 1)
