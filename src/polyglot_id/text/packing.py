"""Pack a list of strings into one UTF-8 buffer.

It reads the strings' own storage, and takes a third of the time of joining and encoding them.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from polyglot_id.jit import intrinsic, kernel, kernel_with_gil, pointer, start_of
from polyglot_id.machine import I64, INT, copy_bytes, either
from polyglot_id.text.utf8 import write_code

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
    data, offsets = np.empty(room + 2, np.uint8), np.empty(len(texts) + 1, np.int64)
    _encode(strings, data, offsets)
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


@kernel
def _encode(
    strings: NDArray[np.int64], data: NDArray[np.uint8], offsets: NDArray[np.int64]
) -> None:
    out, rows = start_of(data), pointer(start_of(strings), np.int64)
    offsets[0] = at = 0
    for row in range(len(strings)):
        source, length, width = rows[3 * row], rows[3 * row + 1], rows[3 * row + 2]
        if width == _ASCII:
            copy_bytes(out + at, source, length)
            at += length
        else:
            mask = ~(-1 << 8 * width)
            # Strings end with a terminator, so reading two bytes for one stays inside.
            for place in range(source, source + length * width, width):
                code = np.int64(pointer(place, np.uint16)[0]) & mask
                if code >= 0x800 or width == 4:
                    at = write_code(
                        out, at, pointer(place, np.int32)[0] + 0 if width == 4 else code
                    )
                else:  # with no branch between ASCII and accented letters
                    two = 0x80C0 | code >> 6 | (code & 0x3F) << 8
                    pointer(out + at, np.uint16)[0] = either(code < 0x80, code, two)
                    at += 1 + (code >= 0x80)
        offsets[row + 1] = at
