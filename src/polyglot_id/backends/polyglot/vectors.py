"""Vectors of 32 unsigned 16-bit costs, and other machine operations that Numba has no word for.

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

from polyglot_id.backends.polyglot.layout import BUCKET_SLOTS, LANES
from polyglot_id.jit import intrinsic

_I1, _I8, _I16, _I32, _I64 = map(ir.IntType, (1, 8, 16, 32, 64))
_COSTS = ir.VectorType(_I16, LANES)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("polyglot_id.vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _COSTS)


_vector, _int = _VectorType(), types.int64


def _operation(signature: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make a kernel function of `emit(builder, *arguments)`."""

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            result = emit(builder, *arguments)
            return context.get_dummy_value() if signature.return_type == types.void else result

        typed = signature, generate
        by_arity = (
            lambda _, a: typed,
            lambda _, a, b: typed,
            lambda _, a, b, c: typed,
            lambda _, a, b, c, d: typed,
        )
        return intrinsic(by_arity[len(signature.args) - 1])

    return define


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    prototype = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, prototype, name), arguments)


def _at(builder: Any, address: Any, column: Any, vector: Any) -> Any:
    first = builder.gep(builder.inttoptr(address, vector.element.as_pointer()), [column])
    return builder.bitcast(first, vector.as_pointer())


def _repeat(builder: Any, value: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(None), builder.trunc(value, vector.element), _I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_I32, vector.count)(None))


def _bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), _I64)


@_operation(_vector(_int, _int))
def load(builder: Any, address: Any, column: Any) -> Any:
    return builder.load(_at(builder, address, column, _COSTS), align=2)


@_operation(_vector(_int, _int))
def load_bytes(builder: Any, address: Any, column: Any) -> Any:
    row = builder.load(_at(builder, address, column, ir.VectorType(_I8, LANES)), align=1)
    return builder.zext(row, _COSTS)


@_operation(types.void(_int, _int, _vector))
def store(builder: Any, address: Any, column: Any, costs: Any) -> None:
    builder.store(costs, _at(builder, address, column, _COSTS), align=2)


@_operation(_vector(_int))
def filled(builder: Any, value: Any) -> Any:
    return _repeat(builder, value, _COSTS)


def _lanewise(name: str) -> Callable[..., Any]:
    return _operation(_vector(_vector, _vector))(
        lambda builder, a, b: _call(builder, f"llvm.{name}.v{LANES}i16", _COSTS, a, b)
    )


add, subtract, minimum = map(_lanewise, ("uadd.sat", "usub.sat", "umin"))


@_operation(_vector(_vector, _vector, _vector, _vector))
def choose(builder: Any, left: Any, right: Any, if_left: Any, if_right: Any) -> Any:
    """`if_left` in the lanes where `left` is no more than `right`, and `if_right` in the rest."""
    return builder.select(builder.icmp_unsigned("<=", left, right), if_left, if_right)


@_operation(_vector(_vector, _int))
def scale(builder: Any, costs: Any, factor: Any) -> Any:
    """`costs * factor / 65536`."""
    wide = ir.VectorType(_I32, LANES)
    factors = builder.zext(_repeat(builder, factor, _COSTS), wide)
    product = builder.mul(builder.zext(costs, wide), factors)
    return builder.trunc(builder.lshr(product, wide([16] * LANES)), _COSTS)


@_operation(_int(_vector))
def least(builder: Any, costs: Any) -> Any:
    return builder.zext(_call(builder, f"llvm.vector.reduce.umin.v{LANES}i16", _I16, costs), _I64)


@_operation(_int(_vector, _vector))
def lanes_below(builder: Any, costs: Any, limits: Any) -> Any:
    """A bit for each lane that is below its limit."""
    return _bits(builder, builder.icmp_unsigned("<", costs, limits))


@_operation(_int(_int, _int, _int))
def matching_slots(builder: Any, bucket: Any, fingerprint: Any, payload_bits: Any) -> Any:
    """A bit for each slot of a bucket that holds `fingerprint`."""
    vector = ir.VectorType(_I32, BUCKET_SLOTS)
    slots = builder.load(_at(builder, bucket, _I64(0), vector), align=4)
    held = builder.lshr(slots, _repeat(builder, payload_bits, vector))
    return _bits(builder, builder.icmp_unsigned("==", held, _repeat(builder, fingerprint, vector)))


@_operation(_int(_int))
def lowest_bit(builder: Any, bits: Any) -> Any:
    return builder.cttz(bits, _I1(1))


@_operation(types.void(_int))
def prefetch(builder: Any, address: Any) -> None:
    place = builder.inttoptr(address, _I8.as_pointer())
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), place, _I32(0), _I32(3), _I32(1))
