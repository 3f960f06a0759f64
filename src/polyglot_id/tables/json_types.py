"""Arrow types for JSON values that change none of them.

Values of one shape get that shape's type. Any others are kept as text, because a
struct would add the keys that an object lacks, and a float would round a long id.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

JSON_TEXT = {b"polyglot_id": b"json"}
"""The metadata of a string column whose values are JSON."""

_LARGEST_EXACT_FLOAT = 2**53
_MOST_KEYS = 200
_DEEPEST = 16
_LONG_INTEGERS = pa.uint64()  # stands for int64 values that no float can hold


class _MixedError(Exception):
    """The values have no type in common."""


class ColumnType:
    """The narrowest type that holds all the values seen so far."""

    def __init__(self) -> None:
        self._type: pa.DataType = pa.null()
        self._is_mixed = False
        self._is_nested = False

    @property
    def is_json_text(self) -> bool:
        """If so, no further value can change the type."""
        return self._is_mixed and self._is_nested

    def add(self, values: Sequence[Any]) -> None:
        self._is_nested |= not {list, dict}.isdisjoint(map(type, values))
        try:
            self._type = _widen(self._type, values, _DEEPEST)
        except _MixedError:
            self._is_mixed = True

    def field(self, name: str) -> pa.Field:
        if self._is_mixed:
            return text_field(name, self._is_nested)
        return pa.field(name, _final(self._type))


def text_field(name: str, is_nested: bool) -> pa.Field:
    return pa.field(name, pa.string(), metadata=JSON_TEXT if is_nested else None)


def _widen(known: pa.DataType, values: Sequence[Any], depth: int) -> pa.DataType:
    values = [value for value in values if value is not None]
    if not values:
        return known
    kinds, new = set(map(type, values)), pa.types.is_null(known)
    if kinds == {str} and (new or known == pa.string()):
        return pa.string()
    if kinds == {bool} and (new or known == pa.bool_()):
        return pa.bool_()
    if kinds <= {int, float} and (new or known in (pa.int64(), pa.float64(), _LONG_INTEGERS)):
        largest = max((abs(value) for value in values if type(value) is int), default=0)
        has_floats = float in kinds or known == pa.float64()
        if largest <= _LARGEST_EXACT_FLOAT and known != _LONG_INTEGERS:
            return pa.float64() if has_floats else pa.int64()
        if largest < 2**63 and not has_floats:
            return _LONG_INTEGERS
    if kinds == {list} and depth and (new or pa.types.is_list(known)):
        items = [item for value in values for item in value]
        return pa.list_(_widen(known if new else known.value_type, items, depth - 1))
    if kinds == {dict} and depth and (new or pa.types.is_struct(known)):
        types = dict.fromkeys(values[0], known) if new else {f.name: f.type for f in known}
        if 0 < len(types) <= _MOST_KEYS and all(value.keys() == types.keys() for value in values):
            return pa.struct(
                (key, _widen(inner, [value[key] for value in values], depth - 1))
                for key, inner in types.items()
            )
    raise _MixedError


def _final(known: pa.DataType) -> pa.DataType:
    if pa.types.is_list(known):
        return pa.list_(_final(known.value_type))
    if pa.types.is_struct(known):
        return pa.struct((field.name, _final(field.type)) for field in known)
    # Spark can't read Parquet's null type.
    return {_LONG_INTEGERS: pa.int64(), pa.null(): pa.string()}.get(known, known)
