"""Pack a list of strings into one UTF-8 buffer.

It reads the strings' own storage, and takes a third of the time of joining and encoding them.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from polyglot_id._native.jit import INT, intrinsic, kernel, kernel_with_gil, pointer, start_of
from polyglot_id._native.machine import (
    BLOCK_BYTES,
    I8,
    I16,
    I32,
    I64,
    copy_bytes,
    either,
    fill_block,
    operation,
    read,
    widen,
    write,
)
from polyglot_id._text.utf8 import write_code

_LANES = 16
_ASCII = 0  # in place of a string's bytes per character


def pack(
    texts: list[Any], longest: int
) -> tuple[NDArray[np.uint8], NDArray[np.int64], NDArray[np.int64]] | None:
    """The buffer, starts and ends. None unless all are plain `str` of at most `longest`."""
    texts = list(texts)  # our own references, since another thread may change the caller's list
    strings = np.empty((len(texts), 3), np.int64)
    room = _locate(id(texts), id(str), longest, strings)
    if room < 0:
        return None
    data, offsets = np.empty(room + 2 * _LANES, np.uint8), np.empty(len(texts) + 1, np.int64)
    scratch = np.empty(longest + 2 * BLOCK_BYTES, np.uint16)
    _encode(scratch, strings, data, offsets)
    data.flags.writeable = False  # as Arrow's buffers are, so that one compiled kernel serves both
    return data[: offsets[-1]], offsets[:-1], offsets[1:]


@intrinsic
def _item(_: Any, items: Any, index: Any) -> Any:
    """The address of a list's item, and of its type."""
    result = types.UniTuple(INT, 2)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        item = python.list_getitem(builder.inttoptr(arguments[0], python.pyobj), arguments[1])
        addresses = [builder.ptrtoint(value, I64) for value in (item, python.get_type(item))]
        return context.make_tuple(builder, result, addresses)

    return result(INT, INT), generate


@intrinsic
def _storage(_: Any, string: Any) -> Any:
    """A string's data, length, bytes per character and whether it is ASCII."""
    result = types.UniTuple(INT, 4)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        string = builder.inttoptr(arguments[0], python.pyobj)
        _, data, length, *small, _ = python.string_as_string_size_and_kind(string)
        values = [builder.ptrtoint(data, I64), length, *(builder.zext(v, I64) for v in small)]
        return context.make_tuple(builder, result, values)

    return result(INT), generate


@kernel_with_gil
def _locate(texts: int, string_type: int, longest: int, strings: NDArray[np.int64]) -> int:
    """Note each string's data, length and width. Returns the most bytes needed, or -1."""
    out, room = pointer(start_of(strings), np.int64), 0
    for row in range(len(strings)):
        item, item_type = _item(texts, row)
        if item_type != string_type:
            return -1
        data, length, width, is_ascii = _storage(item)
        if length > longest:
            return -1
        out[3 * row], out[3 * row + 1] = data, length
        out[3 * row + 2] = width = either(is_ascii != 0, _ASCII, width)
        room += length * (width + 1)
    return room


@operation(INT(INT, INT, INT, INT))
def _write_lanes(builder: Any, source: Any, width: Any, out: Any, spill: Any) -> Any:
    """Write _LANES characters of one or two bytes to `out` as UTF-8. Returns where they end.

    Working out each one's bytes apart from placing them leaves no branch to miss.
    """
    vector, pairs = ir.VectorType(I32, _LANES), ir.VectorType(I64, _LANES // 2)
    narrow, wide = (
        builder.zext(read(builder, source, ir.VectorType(unit, _LANES)), vector)
        for unit in (I8, I16)
    )
    codes = builder.select(builder.icmp_signed("==", width, I64(1)), narrow, wide)

    def encoded(marks: int, *fields: tuple[int, int]) -> Any:
        """Fields are (shift, mask) pairs, one for each byte. The top byte counts their bits."""
        result = vector([8 * len(fields) << 24 | marks] * _LANES)
        for number, (shift, mask) in enumerate(fields):
            field = builder.and_(
                builder.lshr(codes, vector([shift] * _LANES)), vector([mask] * _LANES)
            )
            result = builder.or_(result, builder.shl(field, vector([8 * number] * _LANES)))
        return result

    result = encoded(0x8080E0, (12, 0x0F), (6, 0x3F), (0, 0x3F))
    for limit, shorter in (
        (0x800, encoded(0x80C0, (6, 0x1F), (0, 0x3F))),
        (0x80, encoded(0, (0, 0x7F))),
    ):
        result = builder.select(
            builder.icmp_signed("<", codes, vector([limit] * _LANES)), shorter, result
        )

    def part(shift: int, mask: int) -> Any:
        moved = builder.lshr(builder.bitcast(result, pairs), pairs([shift] * pairs.count))
        return builder.and_(moved, pairs([mask] * pairs.count))

    joined = builder.or_(part(0, 0xFFFFFF), builder.shl(part(32, 0xFFFFFF), part(24, 0xFF)))
    sizes = builder.add(part(27, 3), part(59, 3))
    # Through memory, the lanes reach the integer registers sooner.
    write(builder, spill, joined)
    write(builder, builder.add(spill, I64(BLOCK_BYTES)), sizes)
    for lane in range(0, BLOCK_BYTES, 8):
        write(builder, out, read(builder, builder.add(spill, I64(lane)), I64))
        out = builder.add(out, read(builder, builder.add(spill, I64(BLOCK_BYTES + lane)), I64))
    return out


@kernel
def _encode(
    room: NDArray[np.uint16],
    strings: NDArray[np.int64],
    data: NDArray[np.uint8],
    offsets: NDArray[np.int64],
) -> None:
    out, rows = start_of(data), pointer(start_of(strings), np.int64)
    spill, scratch = start_of(room), start_of(room) + 2 * BLOCK_BYTES
    offsets[0] = at = 0
    for row in range(len(strings)):
        source, length, width = rows[3 * row], rows[3 * row + 1], rows[3 * row + 2]
        if width == _ASCII:
            copy_bytes(out + at, source, length)
            at += length
        elif width == 4:
            for place in range(length):
                at = write_code(out, at, widen(pointer(source, np.int32)[place]))
        else:
            copy_bytes(scratch, source, length * width)
            fill_block(scratch + length * width, 0)
            end = out + at
            for place in range(0, length, _LANES):
                end = _write_lanes(scratch + place * width, width, end, spill)
            at = end - out - (-length & _LANES - 1)  # the padding took a byte each
        offsets[row + 1] = at
