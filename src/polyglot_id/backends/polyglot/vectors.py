"""Vectors of 32 unsigned 16-bit costs.

They are written as portable LLVM vector code. Numba's own loops vectorise too, but their
alias checks and remainder loops cost more than the work on rows this short.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from polyglot_id.backends.polyglot.layout import BUCKET_SLOTS, LANES
from polyglot_id.jit import INT
from polyglot_id.machine import I8, I16, I32, I64, as_bits, call, operation, repeat

_COSTS = ir.VectorType(I16, LANES)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("polyglot_id.vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _COSTS)


_vector = _VectorType()


def _at(builder: Any, address: Any, column: Any, vector: Any) -> Any:
    first = builder.gep(builder.inttoptr(address, vector.element.as_pointer()), [column])
    return builder.bitcast(first, vector.as_pointer())


@operation(_vector(INT, INT))
def load(builder: Any, address: Any, column: Any) -> Any:
    return builder.load(_at(builder, address, column, _COSTS), align=2)


@operation(_vector(INT, INT))
def load_bytes(builder: Any, address: Any, column: Any) -> Any:
    row = builder.load(_at(builder, address, column, ir.VectorType(I8, LANES)), align=1)
    return builder.zext(row, _COSTS)


@operation(types.void(INT, INT, _vector))
def store(builder: Any, address: Any, column: Any, costs: Any) -> None:
    builder.store(costs, _at(builder, address, column, _COSTS), align=2)


@operation(_vector(INT))
def filled(builder: Any, value: Any) -> Any:
    return repeat(builder, value, _COSTS)


def _lanewise(name: str) -> Callable[..., Any]:
    return operation(_vector(_vector, _vector))(
        lambda builder, a, b: call(builder, f"llvm.{name}.v{LANES}i16", _COSTS, a, b)
    )


add, subtract, minimum = map(_lanewise, ("uadd.sat", "usub.sat", "umin"))


@operation(_vector(_vector, _vector, _vector, _vector))
def choose(builder: Any, left: Any, right: Any, if_left: Any, if_right: Any) -> Any:
    """`if_left` in the lanes where `left` is no more than `right`, and `if_right` in the rest."""
    return builder.select(builder.icmp_unsigned("<=", left, right), if_left, if_right)


@operation(_vector(_vector, INT))
def scale(builder: Any, costs: Any, factor: Any) -> Any:
    """`costs * factor / 65536`."""
    wide = ir.VectorType(I32, LANES)
    factors = builder.zext(repeat(builder, factor, _COSTS), wide)
    product = builder.mul(builder.zext(costs, wide), factors)
    return builder.trunc(builder.lshr(product, wide([16] * LANES)), _COSTS)


@operation(INT(_vector))
def least(builder: Any, costs: Any) -> Any:
    return builder.zext(call(builder, f"llvm.vector.reduce.umin.v{LANES}i16", I16, costs), I64)


@operation(INT(_vector, _vector))
def lanes_below(builder: Any, costs: Any, limits: Any) -> Any:
    """A bit for each lane that is below its limit."""
    return as_bits(builder, builder.icmp_unsigned("<", costs, limits))


@operation(INT(INT, INT, INT))
def matching_slots(builder: Any, bucket: Any, fingerprint: Any, payload_bits: Any) -> Any:
    """A bit for each slot of a bucket that holds `fingerprint`."""
    vector = ir.VectorType(I32, BUCKET_SLOTS)
    slots = builder.load(_at(builder, bucket, I64(0), vector), align=4)
    held = builder.lshr(slots, repeat(builder, payload_bits, vector))
    return as_bits(builder, builder.icmp_unsigned("==", held, repeat(builder, fingerprint, vector)))
