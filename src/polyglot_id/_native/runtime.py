"""The one record that the library shares with the process that loads it.

The library links to nothing. It is handed the functions that it needs, so one build serves every
version of Python and every C library of a platform.
"""

from __future__ import annotations

import ctypes
import sys

import numpy as np

from polyglot_id._native.memory import Array, Record, area

# How a string is stored, as CPython's bit fields `kind`, `compact` and `ascii` spell it.
STORAGE_BITS = 0b11111
ASCII, ONE_BYTE, TWO_BYTES, FOUR_BYTES = 0b11001, 0b01001, 0b01010, 0b01100


class Functions(Record):
    """Addresses of functions in CPython's stable ABI, and of two from C."""

    PyBuffer_Release: int
    PyBytes_FromStringAndSize: int
    PyErr_NoMemory: int
    PyErr_Occurred: int
    PyErr_BadArgument: int
    PyEval_RestoreThread: int
    PyEval_SaveThread: int
    PyFloat_FromDouble: int
    PyList_GetItem: int
    PyList_New: int
    PyList_SetItem: int
    PyLong_AsSsize_t: int
    PyLong_FromLongLong: int
    PyMem_RawFree: int
    PyMem_RawMalloc: int
    PyObject_GC_UnTrack: int
    PyObject_GenericSetAttr: int
    PyObject_GetBuffer: int
    PyTuple_New: int
    PyTuple_SetItem: int
    Py_DecRef: int
    memmove: int
    memset: int


class StringLayout(Record):
    """Where a `str` keeps its parts, in bytes from its start."""

    type_address: int
    type_at: int
    length_at: int
    storage_at: int
    storage_shift: int
    ascii_at: int
    characters_at: int


class Fault(Record):
    """The first access out of bounds, in the checked mode."""

    function: int  # the address of its name, or 0
    start: int
    stop: int
    length: int


class Runtime(Record):
    functions: Functions
    strings: StringLayout
    fault: Fault
    spare_scratch: Array[int] = area(64)  # addresses, or 0


def fill(runtime: np.void) -> None:
    for name in Functions.__annotations__:
        function = getattr(ctypes.pythonapi if name.startswith("Py") else ctypes, name)
        runtime["functions"][name] = ctypes.cast(function, ctypes.c_void_p).value
    for name, value in _measure_strings().items():
        runtime["strings"][name] = value


def _measure_strings() -> dict[str, int]:
    """The layout differs between versions of Python, so it is read off some new strings."""
    header = object.__basicsize__
    samples = {ASCII: "a", ONE_BYTE: "é", TWO_BYTES: "я", FOUR_BYTES: "𝐀"}
    samples = {storage: "".join([letter] * 2) for storage, letter in samples.items()}
    storage_at = header + 16  # after the length and the hash
    found = {s: ctypes.c_uint32.from_address(id(t) + storage_at).value for s, t in samples.items()}
    for shift in range(16):
        if all(bits >> shift & STORAGE_BITS == storage for storage, bits in found.items()):
            return {
                "type_address": id(str),
                "type_at": header - 8,
                "length_at": header,
                "storage_at": storage_at,
                "storage_shift": shift,
                "ascii_at": samples[ASCII].__sizeof__() - 3,  # two characters and a zero
                "characters_at": samples[ONE_BYTE].__sizeof__() - 3,
            }
    raise ImportError(
        f"polyglot_id can't read the strings of Python {sys.version}. Use 64-bit CPython, and "
        "upgrade polyglot-id if that is newer than it."
    )
