"""A value inside a column, such as `meta.text` or `messages.0.content`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from polyglot_id._core import arrays
from polyglot_id._core.inputs.arrow import holds_strings
from polyglot_id.errors import DataError, UnknownNameError
from polyglot_id.tables.columns import fold, listed, matching
from polyglot_id.tables.json_values import NOT_JSON, decode_json
from polyglot_id.tables.values import python_values

_ROWS_SEARCHED = 10_000
_ABSENT: Any = object()


class NestedColumn(NamedTuple):
    name: str
    column: str
    keys: tuple[str, ...]

    @classmethod
    def find(cls, names: Sequence[str], wanted: str) -> NestedColumn | None:
        """None if a column has that very name, or none has a start of it."""
        parts = wanted.split(".")
        for size in range(len(parts), 0, -1):
            if found := matching(names, ".".join(parts[:size])):
                is_nested = size < len(parts) and len(found) == 1
                return cls(wanted, found[0], tuple(parts[size:])) if is_nested else None
        return None

    def read(self, batch: pa.RecordBatch) -> pa.Array:
        """A row that lacks the value has a null."""
        column, keys = self._below_structs(batch)
        if not keys:
            return column
        texts = []
        for value in _rows(column):
            value, _ = _descend(value, keys)
            if isinstance(value, list | dict):
                raise DataError(
                    f"{self.name!r} holds lists or objects, not text. Name a part of it."
                )
            texts.append(value if isinstance(value, str) else None)
        return arrays.from_strings(texts)

    def search(self, batch: pa.RecordBatch) -> set[str] | None:
        """None if it is there, and else the keys that the rows have in its place."""
        column, keys = self._below_structs(batch)
        if not keys:
            return None
        others: set[str] = set()
        for row in _rows(column):
            value, parent = _descend(row, keys)
            if value is not _ABSENT:
                return None
            if isinstance(parent, dict):
                others.update(map(str, parent))
            elif isinstance(parent, list) and parent:
                others.add("0")
        return others

    def _below_structs(self, batch: pa.RecordBatch) -> tuple[pa.Array, tuple[str, ...]]:
        """Arrow reaches into these without a copy."""
        column, keys = batch[self.column], self.keys
        while keys and pa.types.is_struct(column.type):
            if len(found := matching(column.type.names, keys[0])) != 1:
                raise self.missing(column.type.names)
            column, keys = pc.struct_field(column, [column.type.names.index(found[0])]), keys[1:]
        return column, keys

    def missing(self, others: Iterable[str]) -> UnknownNameError:
        return UnknownNameError(
            f"There is no {self.name!r} in the first rows of the column {self.column!r}. "
            f"The keys in its place are {listed(sorted(others))}."
        )


class NestedCheck:
    """Refuses a name that none of a table's first rows has, which would make every row `und`."""

    def __init__(self, columns: Iterable[NestedColumn]) -> None:
        self._unseen: dict[NestedColumn, set[str]] = {column: set() for column in columns}
        self._rows = 0

    def add(self, batch: pa.RecordBatch) -> None:
        for column in list(self._unseen):
            if (others := column.search(batch)) is None:
                del self._unseen[column]
            else:
                self._unseen[column] |= others
        self._rows += len(batch)
        if self._rows >= _ROWS_SEARCHED:
            self.finish()

    def finish(self) -> None:
        for column, others in self._unseen.items() if self._rows else ():
            raise column.missing(others)


def _rows(column: pa.Array) -> Iterable[Any]:
    if holds_strings(column.type):  # JSON, which is decoded quickest from bytes
        return map(_from_json, column.cast(pa.string()).cast(pa.binary()).to_pylist())
    return python_values(column)


def _from_json(text: bytes | None) -> Any:
    if not (text and text.lstrip().startswith((b"{", b"["))):
        return None
    try:
        return decode_json(text)
    except (*NOT_JSON, RecursionError) as error:
        raise DataError(
            f"A cell that starts {text[:40].decode(errors='ignore')!r} is not whole JSON: {error}"
        ) from error


def _descend(value: Any, keys: Sequence[str]) -> tuple[Any, Any]:
    """The value at `keys` or else `_ABSENT`, and the last one that was looked into."""
    parent = None
    for key in keys:
        if isinstance(value, str):  # JSON that was stored as a string
            value = _from_json(value.encode())
        parent = value
        if isinstance(value, dict):
            if key not in value:
                key = next((other for other in value if fold(str(other)) == fold(key)), key)
            value = value.get(key, _ABSENT)
        elif isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        else:
            value = _ABSENT
        if value is _ABSENT:
            break
    return value, parent
