"""Machine operations for kernels that Numba has no word for, as portable LLVM code.

Integers are int64 throughout. Numba's own arithmetic must not overflow; these wrap.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from polyglot_id._native.jit import INT, intrinsic

BLOCK_BYTES = 64
"""The byte comparisons read this many bytes, and return a bit for each."""

I1, I8, I16, I32, I64, I128 = map(ir.IntType, (1, 8, 16, 32, 64, 128))
_BLOCK = ir.VectorType(I8, BLOCK_BYTES)


def operation(signature: Any) -> Callable[[Callable[..., Any]], Callable[..., int]]:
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


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    prototype = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, prototype, name), arguments)


def read(builder: Any, address: Any, value_type: Any) -> Any:
    return builder.load(builder.inttoptr(address, value_type.as_pointer()), align=1)


def write(builder: Any, address: Any, value: Any) -> None:
    builder.store(value, builder.inttoptr(address, value.type.as_pointer()), align=1)


def repeat(builder: Any, value: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(None), builder.trunc(value, vector.element), I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(I32, vector.count)(None))


def as_bits(builder: Any, flags: Any) -> Any:
    bits = builder.bitcast(flags, ir.IntType(flags.type.count))
    return bits if flags.type.count == I64.width else builder.zext(bits, I64)


@operation(INT(INT, INT))
def byte(builder: Any, address: Any, offset: Any) -> Any:
    return builder.zext(read(builder, builder.add(address, offset), I8), I64)


@operation(INT(INT))
def widen(_: Any, value: Any) -> Any:
    """Any integer or truth value as an int64: Numba mixes unsigned types into floats."""
    return value


@operation(types.void(INT, INT, INT))
def copy_bytes(builder: Any, target: Any, source: Any, size: Any) -> None:
    target, source = (builder.inttoptr(address, I8.as_pointer()) for address in (target, source))
    cgutils.raw_memcpy(builder, target, source, size, 1)


@operation(types.void(INT, INT))
def fill_block(builder: Any, address: Any, value: Any) -> None:
    write(builder, address, repeat(builder, value, _BLOCK))


@operation(types.void(INT))
def prefetch(builder: Any, address: Any) -> None:
    place = builder.inttoptr(address, I8.as_pointer())
    call(builder, "llvm.prefetch.p0", ir.VoidType(), place, I32(0), I32(3), I32(1))


@operation(INT(INT, INT, INT))
def bytes_between(builder: Any, address: Any, low: Any, high: Any) -> Any:
    """The bytes of a block that lie from `low` to `high`."""
    above = builder.sub(read(builder, address, _BLOCK), repeat(builder, low, _BLOCK))
    span = repeat(builder, builder.sub(high, low), _BLOCK)
    return as_bits(builder, builder.icmp_unsigned("<=", above, span))


@operation(INT(INT, INT))
def bytes_alike(builder: Any, address: Any, other: Any) -> Any:
    """The bytes that are the same in two blocks."""
    left, right = read(builder, address, _BLOCK), read(builder, other, _BLOCK)
    return as_bits(builder, builder.icmp_unsigned("==", left, right))


def bytes_among(members: bytes) -> Callable[..., Any]:
    """An operation that gives the bytes of a block that are among `members`."""

    @operation(INT(INT))
    def among(builder: Any, address: Any) -> Any:
        block = read(builder, address, _BLOCK)
        flags = [builder.icmp_unsigned("==", block, _BLOCK([m] * BLOCK_BYTES)) for m in members]
        return as_bits(builder, reduce(builder.or_, flags))

    return among


@operation(INT(INT))
def lowest_bit(builder: Any, bits: Any) -> Any:
    return builder.cttz(bits, I1(0))


@operation(INT(INT))
def highest_bit(builder: Any, bits: Any) -> Any:
    return builder.sub(I64(63), builder.ctlz(bits, I1(0)))


@operation(INT(INT, INT, INT))
def shifted(builder: Any, bits: Any, earlier: Any, places: Any) -> Any:
    """A block's bits moved some places on, with those of the block before moved in."""
    return call(builder, "llvm.fshl.i64", I64, bits, earlier, places)


@operation(INT(INT))
def count_bits(builder: Any, bits: Any) -> Any:
    return builder.ctpop(bits)


@operation(INT(INT, INT))
def bits_below(builder: Any, bits: Any, place: Any) -> Any:
    """The bits below `place`, which is taken modulo 64."""
    return builder.and_(bits, builder.not_(builder.shl(I64(-1), builder.and_(place, I64(63)))))


@operation(INT(INT))
def without_lowest_bit(builder: Any, bits: Any) -> Any:
    return builder.and_(bits, builder.sub(bits, I64(1)))


@operation(INT(types.float64))
def float_bits(builder: Any, value: Any) -> Any:
    """Positive floats are in the same order as their bits."""
    return builder.bitcast(value, I64)


@operation(INT(INT, INT))
def product(builder: Any, left: Any, right: Any) -> Any:
    return builder.mul(left, right)


# Numba compiles its own `min`, `max` and `if` expressions slowly, and branches on the last.
@operation(INT(INT, INT))
def smaller(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.icmp_signed("<", left, right), left, right)


@operation(INT(INT, INT))
def larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.icmp_signed(">", left, right), left, right)


@operation(INT(types.boolean, INT, INT))
def either(builder: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    return builder.select(condition, if_true, if_false)


def is_among(members: Iterable[int]) -> Callable[..., Any]:
    """An operation that tells whether a number is one of `members`."""
    constants = [I64(member) for member in members]

    @operation(types.boolean(INT))
    def test(builder: Any, value: Any) -> Any:
        return reduce(builder.or_, [builder.icmp_signed("==", value, c) for c in constants])

    return test
