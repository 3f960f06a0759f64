"""Records as three Arrow columns, from whatever form the user has them in."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyglot_id.errors import DataError, needs_extra
from polyglot_id.inputs import BATCH_ROWS
from polyglot_id.records.columns import (
    FIELDS,
    INVERTED_INDEX,
    LOCATION,
    METADATA_GROUPS,
    find_columns,
    plain_name,
)

with needs_extra("files"):
    import pyarrow as pa
    import pyarrow.compute as pc

    from polyglot_id.arrays import from_numpy, from_strings, to_mask
    from polyglot_id.records.openalex import abstract_text, source_name
    from polyglot_id.tables.json_types import JSON_TEXT

TEXT = pa.large_string()

_NESTED = {INVERTED_INDEX: abstract_text, LOCATION: source_name}
Column = Any
"""An Arrow array, or a list of Python values."""


@dataclass(frozen=True)
class Records:
    """Trimmed texts. A field that is missing or blank is null."""

    title: pa.Array
    abstract: pa.Array
    journal: pa.Array

    def __len__(self) -> int:
        return len(self.title)

    def __getitem__(self, field: str) -> pa.Array:
        return getattr(self, field)

    def has(self, field: str) -> NDArray[np.bool_]:
        return to_mask(self[field].is_valid())

    def take(self, rows: NDArray[np.int64]) -> Records:
        return Records(*(self[field].take(from_numpy(rows)) for field in FIELDS))

    def metadata_groups(self) -> list[str]:
        """Which fields each record has, as one of `METADATA_GROUPS`."""
        numbers = self.has("abstract") + 2 * self.has("journal")
        return [METADATA_GROUPS[number] for number in numbers.tolist()]

    @classmethod
    def concat(cls, parts: Sequence[Records]) -> Records:
        empty = pa.nulls(0, TEXT)
        return cls(*(pa.concat_arrays([empty, *(p[field] for p in parts)]) for field in FIELDS))


@dataclass(frozen=True)
class Columns:
    """Any table in memory, read a column at a time so that unused ones cost nothing."""

    names: Sequence[str]
    rows: int
    column: Callable[[str], Column]

    @classmethod
    def of(cls, data: Any) -> Columns:
        if isinstance(data, pa.Table | pa.RecordBatch):
            return cls(data.column_names, data.num_rows, partial(_from_arrow, data))
        if hasattr(data, "to_arrow"):  # Polars
            return cls.of(data.to_arrow())
        if hasattr(data, "iloc") and hasattr(data, "columns"):  # pandas
            names = {str(name): name for name in data.columns}
            return cls(list(names), len(data), lambda name: _from_pandas(data[names[name]]))
        if isinstance(data, Mapping):
            data = _rows_of(data)
        if isinstance(data, str | bytes | os.PathLike) or not isinstance(data, Iterable):
            raise TypeError(f"Records are a table or dicts, not {type(data).__name__}.")
        rows = list(data)
        for number, row in enumerate(rows):
            if not isinstance(row, Mapping):
                raise TypeError(
                    f"Row {number} is {type(row).__name__}, not a dict such as {{'title': ...}}. "
                    "For plain texts, use detect_batch()."
                )
        keys = dict.fromkeys(key for row in rows for key in row if isinstance(key, str))
        return cls(list(keys), len(rows), lambda name: [row.get(name) for row in rows])

    def values(self, name: str) -> list[Any]:
        column = self.column(name)
        values: list[Any] = column if isinstance(column, list) else column.to_pylist()
        return values

    def texts(self, name: str) -> pa.Array:
        """A column as trimmed text, null where it is blank."""
        return _texts(name, self.column(name))

    def records(self, columns: Mapping[str, str | None] | None = None) -> Records:
        if not self.rows:
            return Records.concat([])
        fields = []
        for names in find_columns(self.names, columns).values():
            texts = [self.texts(name) for name in names]
            fields.append(pc.coalesce(*texts) if texts else pa.nulls(self.rows, TEXT))
        return Records(*fields)


def _rows_of(data: Mapping[str, Any]) -> list[Any]:
    """A page of the OpenAlex API's results, a list for each column, or else one record."""
    if isinstance(data.get("results"), list):
        return list(data["results"])
    if not all(isinstance(value, list) for value in data.values()):
        return [data]
    if len(set(map(len, data.values()))) > 1:
        raise DataError(f"The columns {', '.join(data)} must be of one length.")
    return [dict(zip(data, row, strict=True)) for row in zip(*data.values(), strict=True)]


def _from_arrow(table: pa.Table | pa.RecordBatch, name: str) -> Column:
    if table.field(name).metadata == JSON_TEXT:
        return [json.loads(value or "null") for value in table[name].to_pylist()]
    return table[name]


def _from_pandas(series: Any) -> Column:
    if series.dtype == object:  # dicts with a key for each word would make a huge struct
        return series.where(series.notna(), None).tolist()
    return pa.array(series, from_pandas=True)


def _texts(name: str, column: Column) -> pa.Array:
    read = _NESTED.get(plain_name(name))
    if read is None and not isinstance(column, list) and not pa.types.is_nested(column.type):
        texts = column.cast(TEXT)
    else:
        values = column if isinstance(column, list) else column.to_pylist()
        starts = range(0, len(values), BATCH_ROWS)  # one `from_strings` holds only 2 GB
        chunks = [_strings(name, read, values[start : start + BATCH_ROWS]) for start in starts]
        texts = pa.chunked_array(chunks).cast(TEXT)
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    texts = pc.utf8_trim_whitespace(texts)
    return pc.if_else(pc.binary_length(texts).cast(pa.bool_()), texts, pa.nulls(1, TEXT)[0])


def _strings(name: str, read: Callable[[Any], str | None] | None, values: list[Any]) -> pa.Array:
    if read is None and set(map(type, values)) <= {str, type(None)}:
        with suppress(UnicodeEncodeError):
            return from_strings(values)
    return from_strings([_read(name, read or _flat_text, value) for value in values])


def _read(name: str, read: Callable[[Any], str | None], value: Any) -> str | None:
    try:
        text = read(value)
        return text and text.encode(errors="replace").decode()  # Arrow holds no lone surrogate
    except (AttributeError, TypeError, ValueError) as error:
        expected = "text" if read is _flat_text else "JSON in OpenAlex's form"
        raise DataError(
            f"The column {name!r} must hold {expected}, not {repr(value)[:80]}. "
            "Correct that record, or name another column."
        ) from error


def _flat_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, int | float):  # the title "1984", or NaN for no title
        return str(value) if value == value else None
    if isinstance(value, list | np.ndarray):  # Crossref lists a work's titles, the main one first
        return _flat_text(value[0]) if len(value) else None
    raise TypeError
