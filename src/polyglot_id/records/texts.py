"""A column of any type as the text of a record's field."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice
from typing import Any, cast

import pyarrow as pa
import pyarrow.compute as pc

from polyglot_id._core.arrays import from_strings
from polyglot_id._text.batch import BATCH_ROWS
from polyglot_id.records.values import field_text, nested_reader, without_surrogates

TEXT = pa.large_string()

_ARROW = (pa.Array, pa.ChunkedArray)
_NULL = pa.nulls(1, TEXT)[0]
# Parsed works are many small objects, which set off the garbage collector if many are held.
_WORKS_AT_ONCE = 16

Column = Any
"""An Arrow array, or an iterable of Python values."""


def python_values(column: Column) -> Iterable[Any]:
    if not isinstance(column, _ARROW):
        return cast(Iterable[Any], column)
    starts = range(0, len(column), _WORKS_AT_ONCE)
    return chain.from_iterable(column.slice(at, _WORKS_AT_ONCE).to_pylist() for at in starts)


def field_texts(name: str, column: Column, damaged: list[str]) -> pa.Array:
    """Trimmed text, null where it is blank. Each broken field adds its name to `damaged`."""
    read = nested_reader(name)
    if read is None and isinstance(column, _ARROW) and not pa.types.is_nested(column.type):
        texts = pc.utf8_trim_whitespace(column.cast(TEXT))
        texts = pc.if_else(pc.binary_length(texts).cast(pa.bool_()), texts, _NULL)
        return texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    values, parts = iter(python_values(column)), []
    while part := [  # one `from_strings` holds only 2 GB
        field_text(name, read, value, damaged) or None for value in islice(values, BATCH_ROWS)
    ]:
        parts.append(_strings(part).cast(TEXT))
    return pa.concat_arrays(parts or [pa.nulls(0, TEXT)])


def _strings(texts: list[str | None]) -> pa.Array:
    with suppress(UnicodeEncodeError):
        return from_strings(texts)
    return from_strings([text and without_surrogates(text) for text in texts])
