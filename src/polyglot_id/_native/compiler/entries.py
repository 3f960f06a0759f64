# mypy: disable-error-code="no-any-return"
"""Give each kernel CPython's own calling convention, so that a call costs what a builtin's does.

| A parameter annotated | is given by Python as |
|---|---|
| `int` | an int |
| `Array[...]` | a contiguous buffer with items of that size, such as a NumPy array |
| a `Record` | its address |
| `PythonObject` | any object |
| a `Scratch` | nothing: it is lent for the call, so calls never share one |

A kernel returns nothing, an int, a float, `Bytes` (as `bytes`), a new object, or a tuple of those.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from numba import cfunc, types

from polyglot_id._native.compiler.intrinsics import (
    address,
    array_at,
    bytes_at,
    call,
    fill_bytes,
    runtime,
    swap,
)
from polyglot_id._native.compiler.language import OPTIONS, compiled_once, inlined, operation
from polyglot_id._native.compiler.lowering import ADDRESS, CHECKED, I8, Code
from polyglot_id._native.memory import (
    CACHE_LINE,
    Array,
    Bytes,
    Record,
    Scratch,
    area,
    dtype_of,
    element_of,
    is_record,
)

PythonObject = Annotated[int, "i8"]
"""The address of an object. The caller keeps an argument alive."""

_objects_at = array_at(int)


class _Buffer(Record):
    """CPython's `Py_buffer`."""

    start: int
    owner: int
    size: int
    item_size: int
    rest: Array[int] = area(6)


class _Call(Record):
    """What one call has borrowed."""

    scratch: int
    buffer_count: int
    buffers: Array[_Buffer] = area(12)


@operation
def _new_call(code: Code) -> _Call:
    with code.goto_entry_block():
        memory = code.alloca(I8, dtype_of(_Call).itemsize)
    memory.align = 8
    return memory


@compiled_once
def _borrow_buffer(borrowed: _Call, owner: int, item_size: int) -> tuple[int, int]:
    python, buffer = runtime().functions, borrowed.buffers[borrowed.buffer_count]
    if call(python.PyObject_GetBuffer, owner, address(buffer), 0) & 1:  # a C int: -1 or 0
        return 0, 0
    borrowed.buffer_count += 1
    if buffer.item_size != item_size:
        call(python.PyErr_BadArgument, 0, 0, 0)
    return buffer.start, buffer.size // item_size


@inlined
def _borrow_scratch(borrowed: _Call, size: int) -> int:
    """Spare scratch memory, or else new. Only the pages that a text needs are ever touched."""
    spares, memory, place = runtime().spare_scratch, 0, 0
    while memory == 0 and place < len(spares):
        memory, place = swap(spares, place, 0), place + 1
    if memory == 0:
        memory = call(runtime().functions.PyMem_RawMalloc, size + CACHE_LINE, 0, 0)
        if memory == 0:
            call(runtime().functions.PyErr_NoMemory, 0, 0, 0)
        elif CHECKED:  # so that nothing can count on zeros
            fill_bytes(bytes_at(memory, size + CACHE_LINE), 0xA5)
    borrowed.scratch = memory
    return memory + CACHE_LINE - 1 & -CACHE_LINE


@compiled_once
def _give_back(borrowed: _Call) -> None:
    for number in range(borrowed.buffer_count):
        call(runtime().functions.PyBuffer_Release, address(borrowed.buffers[number]), 0, 0)
    spares, memory, place = runtime().spare_scratch, borrowed.scratch, 0
    while memory and place < len(spares):
        memory, place = swap(spares, place, memory), place + 1
    if memory:
        call(runtime().functions.PyMem_RawFree, memory, 0, 0)


@inlined
def _int_from(number: int) -> int:
    return call(runtime().functions.PyLong_AsSsize_t, number, 0, 0)


@inlined
def _new_int(number: int) -> int:
    return call(runtime().functions.PyLong_FromLongLong, number, 0, 0)


@inlined
def new_float(number: float) -> int:
    return call(runtime().functions.PyFloat_FromDouble, number, 0, 0)


@inlined
def _new_bytes(content: Bytes) -> int:
    return call(runtime().functions.PyBytes_FromStringAndSize, address(content), len(content), 0)


@inlined
def _with_item(made: int, place: int, item: int) -> int:
    if made:
        call(runtime().functions.PyTuple_SetItem, made, place, item)
    return made


def _record_at(record: Any) -> Callable[[int], Any]:
    def emit(code: Code, start: int) -> Any:
        return code.inttoptr(start, ADDRESS)

    emit.__annotations__["return"] = record
    return operation(emit)


_ENTRY = """
def entry(_, first, count):
    python, given, borrowed = runtime().functions, _objects_at(first, count), _new_call()
    if count != {count}:
        call(python.PyErr_BadArgument, 0, 0, 0)
        return 0
    result = borrowed.scratch = borrowed.buffer_count = 0
    arguments = ({arguments},)
    if not call(python.PyErr_Occurred, 0, 0, 0):
        thread = call(python.PyEval_SaveThread, 0, 0, 0) if {releases_gil} else 0
        found = function(*arguments)
        if {releases_gil}:
            call(python.PyEval_RestoreThread, thread, 0, 0)
        result = {result}
    _give_back(borrowed)
    if result and call(python.PyErr_Occurred, 0, 0, 0):  # a part of it could not be made
        call(python.Py_DecRef, result, 0, 0)
        return 0
    return result
"""


def compile_entry(function: Callable[..., Any], holds_gil: bool, scratch_size: int) -> Any:
    """A C function with the signature of `METH_FASTCALL`, which calls the kernel `function`."""
    hints = get_type_hints(function, include_extras=True)
    result = hints.pop("return")
    names, arguments, count = globals() | {"function": function}, [], 0
    for name, kind in hints.items():
        source, count = f"given[{count}]", count + 1
        if element := element_of(kind):
            names[f"open_{name}"] = array_at(element)
            source = (
                f"open_{name}(*_borrow_buffer(borrowed, {source}, {dtype_of(element).itemsize}))"
            )
        elif is_record(kind):
            names[f"open_{name}"], source = _record_at(kind), f"_int_from({source})"
            if issubclass(kind, Scratch):
                source, count = f"_borrow_scratch(borrowed, {scratch_size})", count - 1
            source = f"open_{name}({source})"
        elif kind is int:
            source = f"_int_from({source})"
        arguments.append(source)
    parts = {"arguments": ", ".join(arguments), "result": _result_code(result, "found")}
    exec(_ENTRY.format(count=count, releases_gil=not holds_gil, **parts), names)
    return cfunc(types.int64(types.int64, types.int64, types.int64), **OPTIONS)(names["entry"])


def _result_code(kind: Any, value: str) -> str:
    if get_origin(kind) is tuple:
        made = f"call(python.PyTuple_New, {len(get_args(kind))}, 0, 0)"
        for place, part in enumerate(get_args(kind)):
            made = f"_with_item({made}, {place}, {_result_code(part, f'{value}[{place}]')})"
        return made
    if kind is type(None):
        return "_new_int(0)"
    makers = {Bytes: "_new_bytes", float: "new_float", int: "_new_int", PythonObject: ""}
    return f"{makers[kind]}({value})"
