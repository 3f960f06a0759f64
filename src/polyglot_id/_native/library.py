"""The compiled kernels, as functions of this module: `library.classify(...)`.

With `POLYGLOT_ID_CHECKED=1`, a checkout's kernels raise `IndexError` for any access out of bounds.
"""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from polyglot_id._native import runtime
from polyglot_id._native.memory import dtype_of
from polyglot_id._native.platforms import Platform, platform_name

_BUILT = Path(__file__).parent / "built"  # only a wheel has it
_checkout = find_spec("polyglot_id._native.checkout")  # only a checkout has it
_FAST_CALL = 0x80  # CPython's METH_FASTCALL
CHECKED = os.environ.get("POLYGLOT_ID_CHECKED") == "1" and _checkout is not None


class _Method(ctypes.Structure):
    """CPython's `PyMethodDef`."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


@cache
def _load() -> tuple[ctypes.CDLL, np.void]:
    folder, platform = _BUILT, Platform.parse(platform_name())
    if _checkout:
        from polyglot_id._native.checkout import fresh_library

        folder = fresh_library(CHECKED)
    try:
        loaded = platform.open(folder, platform.best_level(folder))
    except OSError as error:
        raise ImportError(
            f"polyglot_id's library is damaged, or for another platform: {error}. Reinstall it."
        ) from error
    dtype = dtype_of(runtime.Runtime)
    memory = memoryview((ctypes.c_char * dtype.itemsize).in_dll(loaded, "runtime"))
    shared = np.frombuffer(memory, dtype)[0]
    runtime.fill(shared)
    return loaded, shared


def __getattr__(name: str) -> Callable[..., Any]:
    if name.startswith("_"):
        raise AttributeError(name)
    loaded, shared = _load()
    method = _Method(name.encode(), ctypes.cast(loaded[name], ctypes.c_void_p), _FAST_CALL)
    prototype = ctypes.PYFUNCTYPE(
        ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
    )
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
