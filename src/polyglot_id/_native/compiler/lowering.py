# mypy: disable-error-code="untyped-decorator, override"
"""Teach Numba the arrays and records of `memory.py`, and check their bounds if asked to."""

from __future__ import annotations

import operator
import os
from collections.abc import Sequence
from typing import Any, get_args, get_origin

from llvmlite import ir
from llvmlite.binding import add_symbol
from numba import types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)

from polyglot_id._native.memory import dtype_of, element_of, fields_of, is_record
from polyglot_id._native.runtime import Fault, Runtime

CHECKED = os.environ.get("POLYGLOT_ID_CHECKED") == "1"

I1, I8, I16, I32, I64, I128 = map(ir.IntType, (1, 8, 16, 32, 64, 128))
ADDRESS = I8.as_pointer()
ARRAY = ir.LiteralStructType([ADDRESS, I64])
HIDDEN = "hidden."
_SINK_BYTES = 1 << 26  # more than any record


class Vector:
    """Values that the processor works on together. A subclass names their LLVM type."""

    lanes: Any


class _Declared(types.Type):
    """The Numba type of an array, a record or a vector."""

    def __init__(self, kind: Any) -> None:
        self.kind = kind
        super().__init__(f"t{len(_TYPES)}")  # short, since it is part of each function's name


class _ArrayType(_Declared):
    pass


class _RecordType(_Declared):
    pass


_TYPES: dict[Any, _Declared] = {}


@register_model(_Declared)
@register_model(_ArrayType)
@register_model(_RecordType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, declared: _Declared) -> None:
        kind = declared.kind
        stored = ARRAY if element_of(kind) else ADDRESS if is_record(kind) else kind.lanes
        super().__init__(manager, declared, stored)


def numba_type(kind: Any) -> Any:
    """The type of a variable that holds what is annotated as `kind`."""
    if get_origin(kind) is tuple:
        return types.Tuple([numba_type(part) for part in get_args(kind)])
    if kind in (bool, type(None)):
        return types.boolean if kind is bool else types.none
    is_vector = isinstance(kind, type) and issubclass(kind, Vector)
    if not (element_of(kind) or is_record(kind) or is_vector):
        return types.float64 if dtype_of(kind).kind == "f" else types.int64
    if kind not in _TYPES:
        family = _Declared if is_vector else _RecordType if is_record(kind) else _ArrayType
        _TYPES[kind] = family(kind)
    return _TYPES[kind]


class Code:
    """llvmlite's `IRBuilder`, with steps that operations share."""

    def __init__(self, builder: Any, argument_types: Sequence[Any] = ()) -> None:
        self._builder = builder
        self.kinds = [getattr(found, "kind", None) for found in argument_types]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._builder, name)

    def read(self, address: Any, stored: Any) -> Any:
        return self.load(self.bitcast(address, stored.as_pointer()), align=1)

    def write(self, address: Any, value: Any) -> None:
        self.store(value, self.bitcast(address, value.type.as_pointer()), align=1)

    def offset(self, address: Any, count: Any) -> Any:
        return self.gep(address, [I64(count) if isinstance(count, int) else count])

    def array(self, address: Any, length: Any) -> Any:
        return self.insert_value(self.insert_value(ARRAY(ir.Undefined), address, 0), length, 1)

    def place(self, array: Any, size: int, index: Any, count: Any = 1) -> Any:
        """The address of `count` items of `size` bytes from `index` on. Every access comes here."""
        address = self.offset(self.extract_value(array, 0), self.mul(index, I64(size)))
        if not CHECKED:
            return address
        stop = self.add(index, I64(count) if isinstance(count, int) else count)
        name = self.variable(f"name.{self.function.name}", self.function.name.encode() + b"\0")
        length = self.extract_value(array, 1)
        return self.call(_check(self.module), [address, name, index, stop, length])

    def call_llvm(self, name: str, result: Any, *arguments: Any) -> Any:
        """Call an LLVM intrinsic, under a name that hides it until the build links.

        Numba would expand it for no processor in particular, in machine code that is never run.
        """
        name, prototype = HIDDEN + name, ir.FunctionType(result, [each.type for each in arguments])
        add_symbol(name, 1)
        function = self.module.globals.get(name) or ir.Function(self.module, prototype, name)
        return self.call(function, arguments)

    def variable(self, name: str, content: bytes | int) -> Any:
        """The address of the library's one variable of this name: constant bytes, or zeros."""
        if name not in self.module.globals:
            constant = isinstance(content, bytes)
            stored = ir.ArrayType(I8, len(content) if isinstance(content, bytes) else content)
            variable = ir.GlobalVariable(self.module, stored, name)
            variable.initializer = stored(bytearray(content) if constant else None)
            variable.linkage, variable.global_constant, variable.align = "weak_odr", constant, 64
        return self.bitcast(self.module.globals[name], ADDRESS)

    def runtime(self) -> Any:
        return self.variable("runtime", dtype_of(Runtime).itemsize)

    def repeat(self, value: Any, vector: Any) -> Any:
        if isinstance(value, int):
            return vector([value] * vector.count)
        value = value if value.type == vector.element else self.trunc(value, vector.element)
        first = self.insert_element(vector(None), value, I32(0))
        return self.shuffle_vector(first, first, ir.VectorType(I32, vector.count)(None))

    def as_bits(self, flags: Any) -> Any:
        return self.zext(self.bitcast(flags, ir.IntType(flags.type.count)), I64)


def _check(module: Any) -> Any:
    """A function that passes an address in bounds. Otherwise it notes the fault, and gives a sink.

    The kernel then runs on harmlessly, and `library.py` raises the error.
    """
    if "check_bounds" in module.globals:
        return module.globals["check_bounds"]
    prototype = ir.FunctionType(ADDRESS, [ADDRESS, ADDRESS, I64, I64, I64])
    function = ir.Function(module, prototype, "check_bounds")
    function.linkage = "linkonce_odr"
    code = Code(ir.IRBuilder(function.append_basic_block()))
    address, _, start, stop, length = function.args
    in_order = code.icmp_unsigned("<=", start, stop), code.icmp_unsigned("<=", stop, length)
    with code.if_then(code.and_(*in_order), likely=True):
        code.ret(address)
    fault = code.offset(code.runtime(), fields_of(Runtime)["fault"].offset)
    with code.if_then(code.icmp_unsigned("==", code.read(fault, I64), I64(0))):
        for field, value in zip(fields_of(Fault).values(), function.args[1:], strict=True):
            code.write(code.offset(fault, field.offset), value)
    code.ret(code.variable("sink", _SINK_BYTES))
    return function


def _stored_number(kind: Any) -> Any:
    dtype = dtype_of(kind)
    if dtype.kind == "f":
        return ir.FloatType() if dtype.itemsize == 4 else ir.DoubleType()
    return ir.IntType(8 * dtype.itemsize)


def _get(code: Code, kind: Any, address: Any) -> Any:
    if is_record(kind):
        return address
    if element_of(kind):
        return code.array(code.read(address, ADDRESS), code.read(code.offset(address, 8), I64))
    value = code.read(address, _stored_number(kind))
    if dtype_of(kind).kind == "f":
        return code.fpext(value, ir.DoubleType())
    return (code.zext if dtype_of(kind).kind == "u" else code.sext)(value, I64)


def _set(code: Code, kind: Any, address: Any, value: Any) -> None:
    if is_record(kind):
        raise TypeError(f"A {kind.__name__} can't be assigned. Assign its fields.")
    if not element_of(kind):
        narrow = code.fptrunc if dtype_of(kind).kind == "f" else code.trunc
        value = narrow(value, _stored_number(kind))
    code.write(address, value)


@infer_getattr
class _Fields(AttributeTemplate):
    key = _RecordType

    def generic_resolve(self, record: _RecordType, name: str) -> Any:
        field = fields_of(record.kind).get(name)
        return field and numba_type(field.kind)


@lower_getattr_generic(_RecordType)
def _get_field(_: Any, builder: Any, record: _RecordType, value: Any, name: str) -> Any:
    code, (kind, offset, length) = Code(builder), fields_of(record.kind)[name]
    address = code.offset(value, offset)
    return _get(code, kind, address) if length is None else code.array(address, I64(length))


@lower_setattr_generic(_RecordType)
def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    code, (kind, offset, length) = Code(builder), fields_of(signature.args[0].kind)[name]
    assert length is None, f"The area {name} can't be assigned."
    value = context.cast(builder, values[1], signature.args[1], numba_type(kind))
    _set(code, kind, code.offset(values[0], offset), value)


@type_callable(len)
def _type_length(_: Any) -> Any:
    return lambda array: types.int64 if isinstance(array, _ArrayType) else None


@type_callable(operator.getitem)
def _type_item(_: Any) -> Any:
    def typer(array: Any, index: Any) -> Any:
        if not isinstance(array, _ArrayType):
            return None
        if isinstance(index, types.SliceType):
            return array
        return numba_type(element_of(array.kind))(array, types.int64)

    return typer


@type_callable(operator.setitem)
def _type_set_item(_: Any) -> Any:
    def typer(array: Any, index: Any, value: Any) -> Any:
        if isinstance(array, _ArrayType):
            return types.none(array, types.int64, numba_type(element_of(array.kind)))
        return None

    return typer


@lower_builtin(len, _ArrayType)
def _length(_: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.extract_value(values[0], 1)


@lower_builtin(operator.getitem, _ArrayType, types.Integer)
def _get_item(_: Any, builder: Any, signature: Any, values: Any) -> Any:
    code, kind = Code(builder), element_of(signature.args[0].kind)
    return _get(code, kind, code.place(values[0], dtype_of(kind).itemsize, values[1]))


@lower_builtin(operator.setitem, _ArrayType, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    code, kind = Code(builder), element_of(signature.args[0].kind)
    _set(code, kind, code.place(values[0], dtype_of(kind).itemsize, values[1]), values[2])
    return context.get_dummy_value()


@lower_builtin(operator.getitem, _ArrayType, types.SliceType)
def _get_slice(_: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Unlike Python's, a slice is not cut to fit. Numba gives an open end as the largest int."""
    code, (array, bounds) = Code(builder), values
    start, stop = (code.extract_value(bounds, number) for number in range(2))
    is_open = code.icmp_signed("==", stop, I64((1 << 63) - 1))
    is_open = code.and_(is_open, code.call_llvm("llvm.is.constant.i64", I1, stop))
    length = code.sub(code.select(is_open, code.extract_value(array, 1), stop), start)
    size = dtype_of(element_of(signature.args[0].kind)).itemsize
    return code.array(code.place(array, size, start, length), length)
