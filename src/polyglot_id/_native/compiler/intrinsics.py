# mypy: disable-error-code="no-any-return"
"""Machine operations that Numba has no word for, as portable LLVM code.

Integers have 64 bits throughout. Numba's own arithmetic must not overflow; these wrap.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any, TypeVar

from llvmlite import ir

from polyglot_id._native.compiler.language import inlined, operation
from polyglot_id._native.compiler.lowering import ADDRESS, I1, I32, I64, Code
from polyglot_id._native.memory import Array, Bytes, dtype_of, element_of
from polyglot_id._native.runtime import Runtime

_Item = TypeVar("_Item")


@operation
def runtime(code: Code) -> Runtime:
    return code.runtime()


@operation
def call(code: Code, function: int, first: Any, second: int, third: int) -> int:
    """Call a C function of up to three arguments. Every platform ignores the spare ones."""
    prototype = ir.FunctionType(I64, [first.type, I64, I64])
    return code.call(code.inttoptr(function, prototype.as_pointer()), [first, second, third])


@operation
def address(code: Code, memory: Any) -> int:
    """Where a record or an array starts."""
    start = memory if memory.type == ADDRESS else code.extract_value(memory, 0)
    return code.ptrtoint(start, I64)


def array_at(element: Any) -> Callable[[int, int], Any]:
    """An operation that gives the array of some length at an address, which nothing can check."""

    def emit(code: Code, start: int, length: int) -> Any:
        return code.array(code.inttoptr(start, ADDRESS), length)

    emit.__annotations__["return"] = Array[element]
    return operation(emit)


bytes_at: Callable[[int, int], Bytes] = array_at(element_of(Bytes))


def constant_bytes(content: bytes) -> Callable[[], Bytes]:
    """An operation that gives bytes which are stored in the library."""

    @operation
    def constant(code: Code) -> Bytes:
        return code.array(code.variable(f"bytes.{content.hex()}", content), I64(len(content)))

    return constant


@inlined
def copy(target: Bytes, at: int, source: Bytes) -> int:
    """Copy `source` to `target` from `at` on, and return where it ends. They may overlap."""
    size = len(source)
    call(runtime().functions.memmove, address(target[at : at + size]), address(source), size)
    return at + size


@inlined
def fill_bytes(target: Bytes, value: int) -> None:
    call(runtime().functions.memset, address(target), value, len(target))


@operation
def prefetch(code: Code, array: Any, index: int) -> None:
    """Start fetching an item from memory. It is never read, so it may be out of bounds."""
    size = dtype_of(element_of(code.kinds[0])).itemsize
    place = code.offset(code.extract_value(array, 0), code.mul(index, I64(size)))
    code.call_llvm("llvm.prefetch.p0", ir.VoidType(), place, I32(0), I32(3), I32(1))


@operation
def swap(code: Code, array: Array[int], index: int, value: int) -> int:
    """Store a value and return the one before, as one step for all threads."""
    place = code.bitcast(code.place(array, 8, index), I64.as_pointer())
    return code.atomic_rmw("xchg", place, value, "acq_rel")


@operation
def select(code: Code, condition: bool, if_true: int, if_false: int) -> int:
    """An `if` expression with no branch to mispredict."""
    return code.select(condition, if_true, if_false)


@operation
def product(code: Code, left: int, right: int) -> int:
    return code.mul(left, right)


@operation
def lowest_bit(code: Code, bits: int) -> int:
    """The place of the lowest bit that is set, or 64."""
    return code.cttz(bits, I1(0))


@operation
def highest_bit(code: Code, bits: int) -> int:
    return code.sub(I64(63), code.ctlz(bits, I1(0)))


@operation
def count_bits(code: Code, bits: int) -> int:
    return code.ctpop(bits)


@operation
def shifted(code: Code, bits: int, earlier: int, places: int) -> int:
    """A block's bits moved some places on, with those of the block before moved in."""
    return code.call_llvm("llvm.fshl.i64", I64, bits, earlier, places)


@operation
def bits_below(code: Code, bits: int, place: int) -> int:
    """The bits below `place`, which is taken modulo 64."""
    return code.and_(bits, code.not_(code.shl(I64(-1), code.and_(place, I64(63)))))


@operation
def without_lowest_bit(code: Code, bits: int) -> int:
    return code.and_(bits, code.sub(bits, I64(1)))


@operation
def float_bits(code: Code, value: float) -> int:
    """Positive floats are in the same order as their bits."""
    return code.bitcast(value, I64)


@operation
def _power_of_two(code: Code, exponent: int) -> float:
    return code.bitcast(code.shl(code.add(exponent, I64(1023)), I64(52)), ir.DoubleType())


@inlined
def exp(power: float) -> float:
    """To within one part in ten million, with no C library and so alike on every platform."""
    twos = min(max(power, -700.0), 700.0) * 1.4426950408889634
    whole = int(twos + 2048.5) - 2048
    x = (twos - whole) * 0.6931471805599453
    square = x * x
    high = 1 / 24 + x * (1 / 120) + square * (1 / 720 + x * (1 / 5040))
    return (1 + x + square * (1 / 2 + x * (1 / 6)) + square * square * high) * _power_of_two(whole)


@inlined
def log(number: float) -> float:
    """Likewise, for a number above 0."""
    twos = (float_bits(number * 1.4142135623730951) >> 52) - 1023
    rest = number * _power_of_two(-twos)
    x = (rest - 1) / (rest + 1)
    square = x * x
    series = 1 + square * (1 / 3 + square * (1 / 5 + square * (1 / 7 + square * (1 / 9))))
    return twos * 0.6931471805599453 + 2 * x * series


@operation
def is_either(code: Code, value: int, first: int, second: int) -> bool:
    """`value in (first, second)`, which Numba would compile as a loop that can raise."""
    return code.or_(code.icmp_signed("==", value, first), code.icmp_signed("==", value, second))


def is_among(members: Iterable[int]) -> Callable[[int], bool]:
    """An operation that tells whether a number is one of `members`."""
    constants = [I64(member) for member in members]

    @operation
    def test(code: Code, value: int) -> bool:
        return reduce(code.or_, [code.icmp_signed("==", value, c) for c in constants])

    return test


@operation
def bytes_of(code: Code, memory: Any) -> Bytes:
    """The bytes of a record or an array."""
    if memory.type == ADDRESS:
        return code.array(memory, I64(dtype_of(code.kinds[0]).itemsize))
    size = I64(dtype_of(element_of(code.kinds[0])).itemsize)
    return code.array(code.extract_value(memory, 0), code.mul(code.extract_value(memory, 1), size))
