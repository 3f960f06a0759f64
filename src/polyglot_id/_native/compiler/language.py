"""The decorators that kernels are written with."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar, cast, get_type_hints

from numba import types
from numba.extending import lower_builtin, register_jitable, type_callable

from polyglot_id._native.compiler.lowering import Code, numba_type

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

# Division is unchecked, so nothing can raise. Nothing is allocated, so nothing is counted.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}

KERNELS: dict[str, tuple[Callable[..., Any], bool]] = {}
"""Each kernel by name, and whether it holds the GIL."""
COMPILED_ONCE: set[str] = set()


def inlined(function: _Function) -> _Function:
    """A function that kernels call. Its code is copied into each caller."""
    register_jitable(no_cfunc_wrapper=True, **OPTIONS)(function)
    return function


def compiled_once(function: _Function) -> _Function:
    """As `inlined`, for one that is large or seldom run: its callers share one copy."""
    COMPILED_ONCE.add(function.__name__)
    return inlined(function)


def kernel(function: _Function) -> _Function:
    """A function that Python calls as `library.<name>`, with the GIL released.

    `entries.py` says how its annotations turn Python's arguments into its own.
    """
    KERNELS[function.__name__] = inlined(function), False
    return function


def kernel_with_gil(function: _Function) -> _Function:
    """As `kernel`, for one that is quick or that reads a list."""
    KERNELS[function.__name__] = inlined(function), True
    return function


def operation(
    emit: Callable[Concatenate[Code, _Arguments], _Result],
) -> Callable[_Arguments, _Result]:
    """A function that kernels call, written as LLVM code. It is annotated as its callers see it.

    `Any` stands for an argument of any type, which is passed as it is.
    """
    hints = get_type_hints(emit, include_extras=True)
    parameters = list(inspect.signature(emit).parameters.values())[1:]
    declared = [hints[parameter.name] for parameter in parameters]
    result = numba_type(hints["return"])

    def typer(*given: Any) -> Any:
        pairs = zip(declared, given, strict=True)
        return result(*(found if kind is Any else numba_type(kind) for kind, found in pairs))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value = cast(Any, emit)(Code(builder, signature.args), *values)
        return context.get_dummy_value() if result == types.none else value

    cast(Any, typer).__signature__ = inspect.Signature(parameters)
    type_callable(emit)(lambda _: typer)
    lower_builtin(emit, types.VarArg(types.Any))(lower)
    return cast(Callable[_Arguments, _Result], emit)
