"""The compiled kernels, as functions of this module: `library.classify(...)`.

With `POLYGLOT_ID_CHECKED=1`, a checkout's kernels raise `IndexError` for any access out of bounds.
"""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from polyglot_id._native import runtime
from polyglot_id._native.memory import dtype_of
from polyglot_id._native.platforms import CPU_TEST, Platform, platform_name

_BUILT = Path(__file__).parent / "built"  # only a wheel has it
_FAST_CALL = 0x80  # CPython's METH_FASTCALL
CHECKED = os.environ.get("POLYGLOT_ID_CHECKED") == "1" and not _BUILT.exists()


class _Method(ctypes.Structure):
    """CPython's `PyMethodDef`."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


def best_level(folder: Path, platform: Platform) -> str:
    """The newest level that this processor runs."""
    if len(platform.levels) == 1:
        return platform.levels[0]
    return platform.levels[int(ctypes.CDLL(str(folder / platform.file_name(CPU_TEST))).cpu_level())]


@cache
def _load() -> tuple[ctypes.CDLL, np.void]:
    folder, platform = _BUILT, Platform.parse(platform_name())
    if not folder.exists():
        from polyglot_id._native.checkout import fresh_library

        folder = fresh_library(CHECKED)
    try:
        loaded = ctypes.CDLL(str(folder / platform.file_name(best_level(folder, platform))))
    except OSError as error:
        raise ImportError(
            f"polyglot_id's library is damaged, or for another platform: {error}. Reinstall it."
        ) from error
    dtype = dtype_of(runtime.Runtime)
    shared = np.frombuffer((ctypes.c_char * dtype.itemsize).in_dll(loaded, "runtime"), dtype)[0]
    runtime.fill(shared)
    return loaded, shared


def __getattr__(name: str) -> Callable[..., Any]:
    if name.startswith("_"):
        raise AttributeError(name)
    loaded, shared = _load()
    method = _Method(name.encode(), ctypes.cast(loaded[name], ctypes.c_void_p), _FAST_CALL)
    prototype = ctypes.PYFUNCTYPE(*[ctypes.py_object, ctypes.c_void_p] * 2)
    # The builtin keeps `method` alive, as its `self`.
    builtin = prototype(("PyCFunction_NewEx", ctypes.pythonapi))(ctypes.byref(method), method, None)
    function: Callable[..., Any] = _checking(builtin, shared["fault"]) if CHECKED else builtin
    globals()[name] = function
    return function


def _checking(kernel: Callable[..., Any], fault: np.void) -> Callable[..., Any]:
    def checked(*arguments: Any) -> Any:
        result = kernel(*arguments)
        function, start, stop, length = fault.item()
        if function:
            fault["function"] = 0
            place = ctypes.string_at(function).decode()
            raise IndexError(f"Items {start} to {stop} of an array of {length}, in {place}")
        return result

    return checked
