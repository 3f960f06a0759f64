"""Arrow columns as the values of formats that have fewer types."""

from __future__ import annotations

import base64
from contextlib import suppress
from typing import Any, cast

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polyglot_id._core import arrays
from polyglot_id._core.inputs.arrow import holds_strings
from polyglot_id.errors import DataError
from polyglot_id.tables.writer import concatenate

JSON = msgspec.json.Encoder(enc_hook=str, decimal_format="number")


def rounded(added: pa.RecordBatch) -> pa.RecordBatch:
    """Confidences to four places, which is all that a reader of text wants."""
    columns = [
        arrays.from_numpy(np.round(arrays.to_numpy(column), 4))
        if pa.types.is_floating(column.type)
        else column
        for column in added.columns
    ]
    return pa.record_batch(columns, schema=added.schema)


def python_values(column: pa.Array) -> list[Any]:
    maps = "strict" if "map<" in str(column.type) else None  # asking for it is slow
    try:
        with suppress(KeyError, TypeError):  # keys that no object can hold stay in pairs
            return cast(list[Any], column.to_pylist(maps_as_pydicts=maps))
        return cast(list[Any], column.to_pylist())
    except OverflowError as error:
        raise DataError(
            f"A column of {column.type} has a date outside the years 1 to 9999. "
            "Write Parquet, which keeps it."
        ) from error


def as_text(column: pa.Array) -> pa.Array:
    """Strings, with JSON for nested values and Base64 for bytes."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    kind = column.type
    if pa.types.is_floating(kind):
        text = column.cast(pa.string())
        is_whole = pc.ascii_is_decimal(pc.ascii_ltrim(text, "-"))
        return pc.if_else(is_whole, concatenate(text, ".0"), text)
    if holds_strings(kind) or (pa.types.is_primitive(kind) and not pa.types.is_duration(kind)):
        return column.cast(pa.string())
    return pa.array(map(_text, python_values(column)), pa.string())


def _text(value: object) -> str | bytes | None:
    if isinstance(value, bytes):
        return base64.b64encode(value)
    if isinstance(value, list | dict):
        return JSON.encode(value)
    return None if value is None else str(value)
