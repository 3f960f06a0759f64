"""Records as three Arrow columns, from whatever form the user has them in."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyglot_id.errors import needs_extra
from polyglot_id.records.columns import FIELDS, METADATA_GROUPS, find_columns
from polyglot_id.records.values import rows_of

with needs_extra("files"):
    import pyarrow as pa
    import pyarrow.compute as pc

    from polyglot_id._core.arrays import from_numpy, to_mask, to_numpy
    from polyglot_id.records.texts import TEXT, Column, field_texts, python_values
    from polyglot_id.tables.json_types import JSON_TEXT
    from polyglot_id.tables.json_values import decode_json


@dataclass(frozen=True)
class Records:
    """Trimmed texts. A field that is missing or blank is null."""

    title: pa.Array
    abstract: pa.Array
    journal: pa.Array
    damaged_fields: int = 0
    """How many fields are null because their JSON is broken."""

    def __len__(self) -> int:
        return len(self.title)

    def __getitem__(self, field: str) -> pa.Array:
        return getattr(self, field)

    def has(self, field: str) -> NDArray[np.bool_]:
        return to_mask(self[field].is_valid())

    def abstract_sizes(self, rows: NDArray[np.int64]) -> list[NDArray[np.int64]]:
        """The bytes, and the characters, of these rows' abstracts."""
        texts = self.abstract.take(from_numpy(rows))
        present = to_mask(texts.is_valid())
        return [to_numpy(length(texts)) * present for length in (pc.binary_length, pc.utf8_length)]

    def texts(self) -> pa.Array:
        """All the titles, then the abstracts, then the journal names."""
        return pa.concat_arrays([self[field] for field in FIELDS])

    def take(self, rows: NDArray[np.int64]) -> Records:
        return Records(**{field: self[field].take(from_numpy(rows)) for field in FIELDS})

    def metadata_groups(self) -> list[str]:
        """Which fields each record has, as one of `METADATA_GROUPS`."""
        numbers = self.has("abstract") + 2 * self.has("journal")
        return [METADATA_GROUPS[number] for number in numbers.tolist()]

    @classmethod
    def concat(cls, parts: Sequence[Records]) -> Records:
        empty = pa.nulls(0, TEXT)
        fields = {name: pa.concat_arrays([empty, *(p[name] for p in parts)]) for name in FIELDS}
        return cls(**fields, damaged_fields=sum(part.damaged_fields for part in parts))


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
            data = rows_of(data)
        if isinstance(data, str | bytes | os.PathLike) or not isinstance(data, Iterable):
            raise TypeError(f"Records are a table or dicts, not {type(data).__name__}.")
        rows = list(data)
        for number, row in enumerate(rows):
            if not isinstance(row, dict | Mapping):  # a dict is the quicker test
                raise TypeError(
                    f"Row {number} is {type(row).__name__}, not a dict such as {{'title': ...}}. "
                    "For plain texts, use detect_batch()."
                )
        keys = [key for key in dict.fromkeys(chain.from_iterable(rows)) if isinstance(key, str)]
        return cls(keys, len(rows), lambda name: [row.get(name) for row in rows])

    def values(self, name: str) -> Iterable[Any]:
        return python_values(self.column(name))

    def texts(self, name: str) -> pa.Array:
        """A column as trimmed text, null where it is blank."""
        return field_texts(name, self.column(name), [])

    def records(self, columns: Mapping[str, str | None] | None = None) -> Records:
        if not self.rows:
            return Records.concat([])
        fields = {}
        damaged: list[str] = []
        for field, names in find_columns(self.names, columns).items():
            texts = [field_texts(name, self.column(name), damaged) for name in names]
            fields[field] = pc.coalesce(*texts) if texts else pa.nulls(self.rows, TEXT)
        return Records(**fields, damaged_fields=len(damaged))


def _from_arrow(table: pa.Table | pa.RecordBatch, name: str) -> Column:
    if table.field(name).metadata == JSON_TEXT:
        texts = table[name].cast(pa.large_binary()).to_pylist()
        return (decode_json(text or b"null") for text in texts)
    return table[name]


def _from_pandas(series: Any) -> Column:
    if series.dtype == object:  # dicts with a key for each word would make a huge struct
        return series.where(series.notna(), None).tolist()
    return pa.array(series, from_pandas=True)
