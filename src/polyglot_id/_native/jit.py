"""Numba decorators and raw pointers for the kernels.

Kernels pass pointers rather than arrays: an array argument costs about 0.1 µs at the Python
boundary and two atomic reference counts at every inner call. Callers keep the memory alive.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import llvmlite.binding
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.ccallback import CFunc
from numba.extending import intrinsic as numba_intrinsic
from numpy.typing import NDArray

from polyglot_id._native.compiling import OPTIONS, PointerCompiler, cache_on_disk, register_routine

Pointer: TypeAlias = Any
_Function = TypeVar("_Function", bound=Callable[..., Any])
_CACHE_LINE = 64
_compiled_apart: list[object] = []  # keeps their code alive

INT, INT32S, INT64S = types.int64, types.CPointer(types.int32), types.CPointer(types.int64)


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls with arrays. It releases the GIL."""
    return cast(_Function, _cached(function, nogil=True))


def kernel_with_gil(function: _Function) -> _Function:
    """As `kernel`, for a function that reads Python objects."""
    return cast(_Function, _cached(function))


def text_kernel(function: _Function) -> Callable[[], _Function]:
    """As `kernel`, for a function of integers and then `bytes`. Call the result to get its code.

    That skips Numba's dispatch, which takes microseconds to type `bytes`.
    """
    dispatcher = _cached(function, nogil=True, pipeline_class=PointerCompiler, _nrt=False)
    signature = (*[INT] * (function.__code__.co_argcount - 1), numba.typeof(b""))
    return cache(lambda: dispatcher.compile(signature))


def _cached(function: Any, **options: Any) -> Any:
    function.__qualname__ += _source_stamp()
    options |= OPTIONS | {"no_cfunc_wrapper": True}
    dispatcher = numba.jit(function, **options)
    cache_on_disk(dispatcher, function)
    return dispatcher


def routine(function: _Function) -> _Function:
    """Compile a function that only kernels call."""
    register_routine(function)
    return function


def apart(result: Any, *arguments: Any) -> Callable[[_Function], _Function]:
    """As `routine`, for a large one: it is compiled and cached once, and linked by name."""

    def compile_apart(function: _Function) -> _Function:
        name = f"polyglot_id_{function.__name__}"
        function.__qualname__ += _source_stamp()
        compiled = CFunc(function, (arguments, result), {}, OPTIONS, PointerCompiler)
        cache_on_disk(compiled, function)
        compiled.compile()
        _compiled_apart.append(compiled)
        llvmlite.binding.add_symbol(name, compiled.address)

        def generate(context: Any, builder: Any, _: Any, packed: Any) -> Any:
            values = cgutils.unpack_tuple(builder, packed[0])
            prototype = ir.FunctionType(context.get_value_type(result), [v.type for v in values])
            return builder.call(
                cgutils.get_or_insert_function(builder.module, prototype, name), values
            )

        typed = result(types.StarArgTuple.from_types(arguments)), generate
        return cast(_Function, intrinsic(lambda _, *values: typed))

    return compile_apart


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """A function for kernels whose definition returns a signature and writes LLVM code."""
    return cast(Callable[..., Any], numba_intrinsic(definition))


@cache
def _source_stamp() -> str:
    """Numba's cache watches only a kernel's own file, not the routines that it calls."""
    package = Path(__file__).parents[1]
    sources = [Path(__file__), *package.glob("_native/*.py")]
    sources += [*package.glob("_text/*.py"), *package.glob("models/words/*.py")]
    return f"_{zlib.crc32(b''.join(path.read_bytes() for path in sorted(sources))):08x}"


@intrinsic
def pointer(_: Any, address: Any, dtype: Any) -> Any:
    """`pointer(address, np.int32)`: typed access to the memory at an integer address."""
    result = types.CPointer(dtype.dtype)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(result))

    return result(types.int64, dtype), generate


@intrinsic
def start_of(_: Any, buffer: Any) -> Any:
    """The address of an array's or a bytes object's data."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        data = context.make_helper(builder, buffer, arguments[0]).data
        return builder.ptrtoint(data, context.get_value_type(types.int64))

    return types.int64(buffer), generate


def address_of(array: NDArray[Any]) -> int:
    return array.ctypes.data


def aligned_zeros(count: int, dtype: type[np.generic]) -> NDArray[Any]:
    """An array that starts on a cache line."""
    size = count * np.dtype(dtype).itemsize
    raw = np.zeros(size + _CACHE_LINE, np.uint8)
    skip = -address_of(raw) % _CACHE_LINE
    return raw[skip : skip + size].view(dtype)
