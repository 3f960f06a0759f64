# mypy: disable-error-code="no-any-return"
"""Python's strings as UTF-8.

This reads the strings' own storage, and takes a third of the time of joining and encoding them.
"""

from __future__ import annotations

from typing import Any

from llvmlite import ir

from polyglot_id._native.compiler.entries import PythonObject
from polyglot_id._native.compiler.intrinsics import (
    address,
    array_at,
    bytes_at,
    copy,
    runtime,
    select,
)
from polyglot_id._native.compiler.language import (
    compiled_once,
    inlined,
    operation,
)
from polyglot_id._native.compiler.lowering import I8, I16, I32, I64, Code
from polyglot_id._native.memory import Array, Bytes, UInt32
from polyglot_id._native.runtime import ASCII, FOUR_BYTES, ONE_BYTE, STORAGE_BITS, TWO_BYTES
from polyglot_id._text.kernel.bytewise import block_of, store_block
from polyglot_id._text.kernel.scratch import Packer
from polyglot_id._text.kernel.utf8 import write_code
from polyglot_id._text.limits import MAX_CHARACTERS

UTF8 = 0
"""In place of a string's bytes per character: it is UTF-8 already, as ASCII is."""
_LANES = 16
_TAIL_BYTES = 512
_ints_at, _points_at = array_at(int), array_at(UInt32)


@inlined
def string_storage(string: PythonObject) -> tuple[Bytes, int]:
    """A string's characters and the bytes that each takes. That is -1 if it is no plain `str`."""
    layout = runtime().strings
    if _ints_at(string + layout.type_at, 1)[0] != layout.type_address:
        return bytes_at(0, 0), -1
    bits = _points_at(string + layout.storage_at, 1)[0] >> layout.storage_shift & STORAGE_BITS
    is_wide = (bits == ONE_BYTE) | (bits == TWO_BYTES) | (bits == FOUR_BYTES)
    start = string + select(is_wide, layout.characters_at, layout.ascii_at)
    size = _ints_at(string + layout.length_at, 1)[0] * (bits & 7)
    return bytes_at(start, size), select(is_wide, bits & 7, select(bits == ASCII, UTF8, -1))


@operation
def _encode_lanes(code: Code, source: Bytes, at: int, width: int, spill: Array[int]) -> None:
    """Encode _LANES characters of one or two bytes, as eight pairs and then each pair's size.

    Working out each one's bytes apart from placing them leaves no branch to miss.
    """
    vector, pairs = ir.VectorType(I32, _LANES), ir.VectorType(I64, _LANES // 2)
    start = code.place(source, 1, at, 2 * _LANES)
    narrow, wide = (
        code.zext(code.read(start, ir.VectorType(u, _LANES)), vector) for u in (I8, I16)
    )
    points = code.select(code.icmp_signed("==", width, I64(1)), narrow, wide)

    def field(values: Any, shift: int, mask: int) -> Any:
        moved = code.lshr(values, code.repeat(shift, values.type))
        return code.and_(moved, code.repeat(mask, values.type))

    def encoded(marks: int, *fields: tuple[int, int]) -> Any:
        """Fields are (shift, mask) pairs, one for each byte. The top byte counts their bits."""
        result = code.repeat(8 * len(fields) << 24 | marks, vector)
        for number, (shift, mask) in enumerate(fields):
            byte = code.shl(field(points, shift, mask), code.repeat(8 * number, vector))
            result = code.or_(result, byte)
        return result

    result = encoded(0x8080E0, (12, 0x0F), (6, 0x3F), (0, 0x3F))
    shorter = {0x800: encoded(0x80C0, (6, 0x1F), (0, 0x3F)), 0x80: encoded(0, (0, 0x7F))}
    for limit, form in shorter.items():
        fits = code.icmp_signed("<", points, code.repeat(limit, vector))
        result = code.select(fits, form, result)
    both = code.bitcast(result, pairs)
    second = code.shl(field(both, 32, 0xFFFFFF), field(both, 24, 0xFF))
    code.write(code.place(spill, 8, I64(0), 8), code.or_(field(both, 0, 0xFFFFFF), second))
    code.write(code.place(spill, 8, I64(8), 8), code.add(field(both, 27, 3), field(both, 59, 3)))


@operation
def _place_pairs(code: Code, spill: Array[int], out: Bytes, at: int) -> int:
    """Through memory, the lanes reach the integer registers sooner."""
    for pair in range(_LANES // 2):
        utf8, size = (code.read(code.place(spill, 8, I64(pair + skip)), I64) for skip in (0, 8))
        code.write(code.place(out, 1, at, 8), utf8)
        at = code.add(at, size)
    return at


@inlined
def _write_lanes(packer: Packer, source: Bytes, size: int, width: int, out: Bytes, at: int) -> int:
    place = 0
    while place < size:
        _encode_lanes(source, place, width, packer.spill)
        at, place = _place_pairs(packer.spill, out, at), place + _LANES * width
    return at - (place - size >> width - 1)  # any padding took a byte each


@compiled_once
def write_utf8(packer: Packer, characters: Bytes, width: int, out: Bytes, at: int) -> int:
    """Write a string's storage to `out`, and return where it ends. It spills up to 32 bytes."""
    if width == UTF8:
        return copy(out, at, characters)
    if width == 4:
        points = _points_at(address(characters), len(characters) >> 2)
        for place in range(len(points)):
            at = write_code(out, at, points[place])
        return at
    # The last lanes are read from a padded copy, as nothing may be read past a string's end.
    tail = max(len(characters) - _TAIL_BYTES, 0) & -2 * _LANES
    at = _write_lanes(packer, characters, tail, width, out, at)
    size = copy(packer.characters, 0, characters[tail:])
    store_block(packer.characters, size, block_of(0))
    return _write_lanes(packer, packer.characters, size, width, out, at)


@inlined
def string_utf8(packer: Packer, string: PythonObject) -> Bytes:
    """A plain `str` of at most MAX_CHARACTERS."""
    characters, width = string_storage(string)
    if width == UTF8:
        return characters
    characters = characters[: max(min(len(characters), MAX_CHARACTERS * width), 0)]
    return packer.utf8[: write_utf8(packer, characters, width, packer.utf8, 0)]
