import ctypes

import numpy as np
import pytest

from polyglot_id._native import runtime
from polyglot_id._native.memory import (
    CACHE_LINE,
    Array,
    Bytes,
    Float32,
    Int16,
    Int32,
    Record,
    UInt8,
    address_of,
    aligned_zeros,
    area,
    dtype_of,
    fields_of,
    refer_to,
)


class Small(Record):
    flag: UInt8
    count: Int32
    few: Array[Int16] = area(3)
    total: int
    elsewhere: Bytes
    share: Float32


class Large(Record):
    flag: UInt8
    letters: Array[Int32] = area(17)
    small: Small


class Nested(Record):
    flag: UInt8
    rows: Array[Large] = area(2)


def offsets(record):
    return [field.offset for field in fields_of(record).values()]


def test_small_fields_lie_where_c_puts_them():
    kinds = [ctypes.c_uint8, ctypes.c_int32, ctypes.c_int16 * 3, ctypes.c_int64]
    kinds += [ctypes.c_int64 * 2, ctypes.c_float]

    class InC(ctypes.Structure):
        _fields_ = tuple(zip(fields_of(Small), kinds, strict=True))

    assert offsets(Small) == [getattr(InC, name).offset for name in fields_of(Small)]
    assert dtype_of(Small).itemsize == ctypes.sizeof(InC)


def test_large_areas_start_on_a_cache_line_at_any_depth():
    assert (offsets(Large), dtype_of(Large).itemsize) == ([0, 64, 136], 192)
    assert (offsets(Nested), dtype_of(Nested).itemsize) == ([0, 64], 448)


def test_python_writes_where_kernels_read():
    records, letters = aligned_zeros(1, dtype_of(Nested)), np.frombuffer(b"abc", np.uint8)
    records["rows"]["small"]["elsewhere"][0, 1] = refer_to(letters)
    at = 64 + 192 + 136 + fields_of(Small)["elsewhere"].offset
    assert np.frombuffer(records.tobytes(), np.int64, 2, at).tolist() == [address_of(letters), 3]
    assert address_of(records) % CACHE_LINE == 0


@pytest.mark.parametrize(
    ("text", "storage", "encoding"),
    [
        ("plain", runtime.ASCII, "ascii"),
        ("déjà", runtime.ONE_BYTE, "latin-1"),
        ("привет", runtime.TWO_BYTES, "utf-16-le"),
        ("yes 👍", runtime.FOUR_BYTES, "utf-32-le"),
    ],
)
def test_the_measured_layout_reads_a_string(text, storage, encoding):
    layout, stored = runtime._measure_strings(), text.encode(encoding)

    def number(name, kind):
        return kind.from_address(id(text) + layout[name]).value

    bits = number("storage_at", ctypes.c_uint32) >> layout["storage_shift"]
    assert bits & runtime.STORAGE_BITS == storage
    assert number("type_at", ctypes.c_int64) == layout["type_address"]
    assert number("length_at", ctypes.c_int64) == len(text)
    start = id(text) + layout["ascii_at" if text.isascii() else "characters_at"]
    assert ctypes.string_at(start, len(stored)) == stored
