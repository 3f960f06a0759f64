# mypy: disable-error-code="no-any-return"
"""Vectors of 32 unsigned 16-bit costs. Sums stop at the largest cost, and differences at 0.

They are written as portable LLVM vector code. Numba's own loops vectorise too, but their
alias checks and remainder loops cost more than the work on rows this short.
"""

from __future__ import annotations

from llvmlite import ir

from polyglot_id._native.compiler.intrinsics import prefetch
from polyglot_id._native.compiler.language import inlined, operation
from polyglot_id._native.compiler.lowering import I8, I16, I32, I64, Code, Vector
from polyglot_id._native.memory import Array, Bytes, UInt16
from polyglot_id.models.words.layout import LANES
from polyglot_id.models.words.script_choice import UNITS


class Costs(Vector):
    lanes = ir.VectorType(I16, LANES)


@operation
def load(code: Code, costs: Array[UInt16], column: int) -> Costs:
    return code.read(code.place(costs, 2, column, LANES), Costs.lanes)


@operation
def load_bytes(code: Code, row: Bytes, column: int) -> Costs:
    narrow = code.read(code.place(row, 1, column, LANES), ir.VectorType(I8, LANES))
    return code.zext(narrow, Costs.lanes)


@operation
def store(code: Code, costs: Array[UInt16], column: int, values: Costs) -> None:
    code.write(code.place(costs, 2, column, LANES), values)


@operation
def filled(code: Code, value: int) -> Costs:
    return code.repeat(value, Costs.lanes)


@operation
def add(code: Code, left: Costs, right: Costs) -> Costs:
    return code.call_llvm(f"llvm.uadd.sat.v{LANES}i16", Costs.lanes, left, right)


@operation
def subtract(code: Code, left: Costs, right: Costs) -> Costs:
    return code.call_llvm(f"llvm.usub.sat.v{LANES}i16", Costs.lanes, left, right)


@operation
def minimum(code: Code, left: Costs, right: Costs) -> Costs:
    return code.call_llvm(f"llvm.umin.v{LANES}i16", Costs.lanes, left, right)


@operation
def choose(code: Code, left: Costs, right: Costs, if_left: Costs, if_right: Costs) -> Costs:
    """`if_left` in the lanes where `left` is no more than `right`, and `if_right` in the rest."""
    return code.select(code.icmp_unsigned("<=", left, right), if_left, if_right)


@operation
def scale(code: Code, costs: Costs, fractions: Array[UInt16], index: int) -> Costs:
    """`costs * fractions[index] / 65536`.

    LLVM makes this one instruction only if it can't move the fraction out of the loop.
    """
    wide, fraction = ir.VectorType(I32, LANES), code.read(code.place(fractions, 2, index), I16)
    product = code.mul(code.zext(costs, wide), code.zext(code.repeat(fraction, Costs.lanes), wide))
    return code.trunc(code.lshr(product, code.repeat(16, wide)), Costs.lanes)


@operation
def low_bits(code: Code, values: Costs, bits: int) -> Costs:
    return code.and_(values, code.repeat(code.sub(code.shl(I64(1), bits), I64(1)), Costs.lanes))


@operation
def high_bits(code: Code, values: Costs, bits: int) -> Costs:
    """All but the lowest `bits`."""
    return code.lshr(values, code.repeat(bits, Costs.lanes))


@operation
def times(code: Code, values: Costs, factor: int) -> Costs:
    """This one wraps."""
    return code.mul(values, code.repeat(factor, Costs.lanes))


@operation
def least(code: Code, costs: Costs) -> int:
    return code.zext(code.call_llvm(f"llvm.vector.reduce.umin.v{LANES}i16", I16, costs), I64)


@operation
def lanes_below(code: Code, costs: Costs, limits: Costs) -> int:
    """A bit for each lane that is below its limit."""
    return code.as_bits(code.icmp_unsigned("<", costs, limits))


@operation
def add_scaled(code: Code, sums: Array[float], values: Array[float], factor: float) -> None:
    """Add a multiple of the first UNITS `values` to the first `sums`."""
    vector = ir.VectorType(ir.DoubleType(), UNITS)
    places = [code.place(array, 8, I64(0), UNITS) for array in (sums, values)]
    scaled = code.fmul(code.read(places[1], vector), code.repeat(factor, vector))
    code.write(places[0], code.fadd(code.read(places[0], vector), scaled))


@inlined
def _add_three(rows: Array[Bytes], first: int, totals: Array[UInt16]) -> None:
    """Three vectors at once: going through the rows fewer times mispredicts fewer ends."""
    second, third = first + LANES, first + 2 * LANES
    one, two, three = load(totals, first), load(totals, second), load(totals, third)
    for number in range(len(rows)):
        row = rows[number]
        one, two = add(one, load_bytes(row, first)), add(two, load_bytes(row, second))
        three = add(three, load_bytes(row, third))
    store(totals, first, one)
    store(totals, second, two)
    store(totals, third, three)


@inlined
def add_rows(rows: Array[Bytes], width: int, totals: Array[UInt16]) -> None:
    column = 0
    while column + 3 * LANES <= width:
        _add_three(rows, column, totals)
        column += 3 * LANES
    while column < width:
        total = load(totals, column)
        for number in range(len(rows)):
            total = add(total, load_bytes(rows[number], column))
        store(totals, column, total)
        column += LANES


@inlined
def fill(costs: Array[UInt16], width: int, value: int) -> None:
    for column in range(0, width, LANES):
        store(costs, column, filled(value))


@inlined
def row_of(table: Bytes, width: int, number: int) -> Bytes:
    return table[number * width : number * width + width]


@inlined
def prefetch_row(row: Bytes) -> None:
    prefetch(row, 0)
    prefetch(row, len(row) >> 1)
    prefetch(row, len(row) - 1)
