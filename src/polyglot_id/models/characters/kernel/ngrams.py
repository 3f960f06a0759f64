"""Hash character n-grams, look them up and sum their weights."""

from __future__ import annotations

from llvmlite import ir

from polyglot_id._native.compiler.intrinsics import product
from polyglot_id._native.compiler.language import inlined, kernel, operation
from polyglot_id._native.compiler.lowering import Code
from polyglot_id._native.memory import Array, Float32, Int32, UInt16, UInt32
from polyglot_id.models.characters.ngram_slots import LANES, NgramSlot

_MIX = 0x9E3779B97F4A7C15 - (1 << 64)


@inlined
def _high_half(state: int) -> int:
    return state >> 32 & 0xFFFFFFFF


@kernel
def hash_ngrams(
    ids: Array[Int32],
    starts: Array[int],
    lengths: Array[int],
    longest: int,
    keys: Array[UInt32],
    ends: Array[int],
) -> int:
    count = 0
    for row in range(len(starts)):
        run = ids[starts[row] : starts[row] + lengths[row]]
        for first in range(len(run)):
            state = 0
            for position in range(first, min(first + longest, len(run))):
                state = product(state ^ _high_half(state) ^ run[position], _MIX)
                keys[count] = _high_half(state)
                count += 1
        ends[row] = count
    return count


@inlined
def _slot_for(slots: Array[NgramSlot], key: int) -> NgramSlot:
    """The slot that has a key, or the empty one where it would go."""
    place = key & len(slots) - 1
    while slots[place].key != key and slots[place].number:
        place = place + 1 & len(slots) - 1
    return slots[place]


@kernel
def place_ngrams(keys: Array[UInt32], numbers: Array[int], slots: Array[NgramSlot]) -> None:
    for index in range(len(keys)):
        slot = _slot_for(slots, keys[index])
        slot.key, slot.number = keys[index], numbers[index]


@kernel
def number_ngrams(keys: Array[UInt32], slots: Array[NgramSlot]) -> None:
    """Swap each key for its n-gram's number."""
    for index in range(len(keys)):
        keys[index] = _slot_for(slots, keys[index]).number


@operation
def _add_lanes(code: Code, sums: Array[Float32], row: Array[Float32], column: int) -> None:
    places = [code.place(array, 4, column, LANES) for array in (sums, row)]
    vector = ir.VectorType(ir.FloatType(), LANES)
    code.write(places[0], code.fadd(*(code.read(place, vector) for place in places)))


@kernel
def sum_ngrams(
    numbers: Array[UInt32],
    ends: Array[int],
    width: int,
    rows: Array[Float32],
    bounds: Array[UInt32],
    classes: Array[UInt16],
    weights: Array[Float32],
    sums: Array[Float32],
    known: Array[int],
) -> None:
    """The first numbers have `rows` of weights. The rest have some `classes` and `weights`."""
    dense, start = len(rows) // width, 0
    for text in range(len(ends)):
        own, count = sums[text * width : (text + 1) * width], 0
        for place in range(start, ends[text]):
            number = numbers[place]
            count += number > 0
            if number < dense:
                for column in range(0, width, LANES):
                    _add_lanes(own, rows[number * width :], column)
            else:
                for entry in range(bounds[number - dense], bounds[number - dense + 1]):
                    own[classes[entry]] += weights[entry]
        known[text], start = count, ends[text]
