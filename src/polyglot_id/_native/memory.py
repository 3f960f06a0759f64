"""Declare the memory that kernels work on, by name, type and length.

    class Word(Record):
        script: Int32                      # a number; `int` and `float` take 8 bytes
        letters: Array[Int32] = area(40)   # an array that lies inside the record
        row: Bytes                         # an array that lies elsewhere

Kernels read `word.letters[0]`. Python sees the same memory through `dtype_of(Word)`.
"""

from __future__ import annotations

from functools import cache
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Generic,
    NamedTuple,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
    overload,
)

import numpy as np
from numpy.typing import NDArray

CACHE_LINE = 64

UInt8 = Annotated[int, "u1"]
Int16 = Annotated[int, "i2"]
UInt16 = Annotated[int, "u2"]
Int32 = Annotated[int, "i4"]
UInt32 = Annotated[int, "u4"]
Float32 = Annotated[float, "f4"]

_Item = TypeVar("_Item")


class Array(Generic[_Item]):
    """An address and a length. Indices are never negative, and numbers are read as 64 bits."""

    if TYPE_CHECKING:

        def __len__(self) -> int: ...
        def __setitem__(self, index: int, value: _Item) -> None: ...
        @overload
        def __getitem__(self, index: int) -> _Item: ...
        @overload
        def __getitem__(self, index: slice) -> Array[_Item]: ...
        def __getitem__(self, index: Any) -> Any: ...


Bytes = Array[UInt8]


class Record:
    """Named fields. A kernel's variable refers to a record, and never copies it."""


class Scratch(Record):
    """A record that is lent to a kernel for one call. It starts with whatever was left in it."""


def area(length: int) -> Any:
    """Make a field's array lie inside its record."""
    return length


class Field(NamedTuple):
    kind: Any  # its annotation
    offset: int
    length: int | None  # of an area


def element_of(kind: Any) -> Any:
    """What an array holds, or None if `kind` is no array."""
    return get_args(kind)[0] if get_origin(kind) is Array else None


def is_record(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Record)


@cache
def dtype_of(kind: Any) -> np.dtype[Any]:
    if is_record(kind):
        return _lay_out(kind)[1]
    if element_of(kind):
        return np.dtype([("address", np.int64), ("length", np.int64)])
    number: np.dtype[Any] = np.dtype({int: "i8", float: "f8"}.get(kind) or get_args(kind)[1])
    return number


def fields_of(record: Any) -> dict[str, Field]:
    return _lay_out(record)[0]


@cache
def _lay_out(record: Any) -> tuple[dict[str, Field], np.dtype[Any], int]:
    """The fields, dtype and alignment. Large areas start on a cache line."""
    fields, formats, size, widest = {}, [], 0, 1
    for name, kind in get_type_hints(record, include_extras=True).items():
        length = getattr(record, name, None)
        item = kind if length is None else element_of(kind)
        dtype = dtype_of(item) if length is None else np.dtype((dtype_of(item), (length,)))
        alignment = _lay_out(item)[2] if is_record(item) else min(dtype_of(item).itemsize, 8)
        if length and dtype.itemsize >= CACHE_LINE:
            alignment = CACHE_LINE
        size += -size % alignment
        fields[name] = Field(kind, size, length)
        formats.append(dtype)
        size, widest = size + dtype.itemsize, max(widest, alignment)
    offsets = [field.offset for field in fields.values()]
    layout = {"names": list(fields), "formats": formats, "offsets": offsets}
    return fields, np.dtype(layout | {"itemsize": size + -size % widest}), widest  # type: ignore[call-overload]


def address_of(array: NDArray[Any]) -> int:
    return array.ctypes.data


def refer_to(array: NDArray[Any]) -> tuple[int, int]:
    """The value for an `Array` field. The caller keeps `array` alive."""
    assert array.flags.c_contiguous
    return address_of(array), array.size


def aligned_zeros(count: int, dtype: Any) -> NDArray[Any]:
    """An array that starts on a cache line."""
    size = count * np.dtype(dtype).itemsize
    raw = np.zeros(size + CACHE_LINE, np.uint8)
    skip = -address_of(raw) % CACHE_LINE
    aligned: NDArray[Any] = raw[skip : skip + size].view(dtype)
    return aligned
