"""Between Arrow and NumPy by way of buffers.

`pyarrow.array` and `to_numpy` would import pandas, which takes longer than a small job.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def from_numpy(values: NDArray[Any]) -> pa.Array:
    data = np.packbits(values, bitorder="little") if values.dtype == bool else values
    buffers = [None, pa.py_buffer(np.ascontiguousarray(data))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def to_numpy(array: pa.Array) -> NDArray[Any]:
    """An array of integers or doubles. The value of a null is arbitrary."""
    kind = np.dtype(str(array.type))
    return np.frombuffer(array.buffers()[1], kind, array.offset + len(array))[array.offset :]


def from_utf8(encoded: Sequence[bytes], valid: pa.Buffer | None = None) -> pa.Array:
    """Strings from bytes that are known to be UTF-8."""
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [valid, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def from_strings(strings: Sequence[str | None]) -> pa.Array:
    valid = from_numpy(np.array([string is not None for string in strings], bool)).buffers()[1]
    return from_utf8([(string or "").encode() for string in strings], valid)


label_strings = lru_cache(maxsize=64)(from_strings)
"""For a detector's labels, which come again with every batch."""


def scalar(string: str) -> pa.Scalar:
    return from_strings([string])[0]


def _bits(buffer: pa.Buffer, array: pa.Array) -> NDArray[np.bool_]:
    skipped, first = divmod(array.offset, 8)
    packed = np.frombuffer(buffer or b"", np.uint8)[skipped:]
    return np.unpackbits(packed, count=first + len(array), bitorder="little")[first:].view(bool)


def to_mask(array: pa.Array) -> NDArray[np.bool_]:
    """A boolean array that has no nulls."""
    return _bits(array.buffers()[1], array)


def validity(array: pa.Array) -> NDArray[np.bool_]:
    """Which rows are not null, in an array that has nulls."""
    return _bits(array.buffers()[0], array)


def string_buffers(array: pa.Array) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The bytes of a string array, and the offsets in them of its rows and of their end."""
    _, offsets, data = array.buffers()
    width = np.int64 if pa.types.is_large_string(array.type) else np.int32
    bounds = np.frombuffer(offsets or bytes(8), width, array.offset + len(array) + 1)
    bounds = bounds[array.offset :]
    return np.frombuffer(memoryview(data or b"").toreadonly(), np.uint8), bounds.astype(np.int64)


def joined(array: pa.Array) -> memoryview:
    """The rows of a string array, one after another."""
    data, offsets = string_buffers(array)
    return data[offsets[0] : offsets[-1]].data
