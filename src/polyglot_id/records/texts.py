"""A column of any type as the text of a record's field."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain, islice
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polyglot_id._core.arrays import from_strings
from polyglot_id._text.batch import BATCH_ROWS
from polyglot_id.errors import DataError
from polyglot_id.records.columns import INVERTED_INDEX, LOCATION, plain_name
from polyglot_id.records.openalex import DamagedFieldError, abstract_text, source_name

TEXT = pa.large_string()

_NESTED = {INVERTED_INDEX: abstract_text, LOCATION: source_name}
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
    read = _NESTED.get(plain_name(name))
    if read is None and isinstance(column, _ARROW) and not pa.types.is_nested(column.type):
        texts = pc.utf8_trim_whitespace(column.cast(TEXT))
        texts = pc.if_else(pc.binary_length(texts).cast(pa.bool_()), texts, _NULL)
        return texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    values, parts = iter(python_values(column)), []
    while part := [  # one `from_strings` holds only 2 GB
        (
            value if read is None and type(value) is str else _read(name, read, value, damaged)
        ).strip()
        or None
        for value in islice(values, BATCH_ROWS)
    ]:
        parts.append(_strings(part).cast(TEXT))
    return pa.concat_arrays(parts or [pa.nulls(0, TEXT)])


def _strings(texts: list[str | None]) -> pa.Array:
    with suppress(UnicodeEncodeError):  # Arrow holds no lone surrogate
        return from_strings(texts)
    return from_strings([text and text.encode(errors="replace").decode() for text in texts])


def _read(name: str, read: Callable[[Any], Any] | None, value: Any, damaged: list[str]) -> str:
    try:
        return _flat_text(read(value) if read else value) or ""
    except DamagedFieldError:
        damaged.append(name)
        return ""
    except (AttributeError, TypeError, ValueError) as error:
        expected = "JSON in OpenAlex's form" if read else "text"
        raise DataError(
            f"The column {name!r} must hold {expected}, not {repr(value)[:80]}. "
            "Correct that record, or name another column."
        ) from error


def _flat_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, int | float | np.number):  # the title "1984", or NaN for no title
        return str(value) if value == value else None
    # Crossref lists a work's titles, the main one first.
    if isinstance(value, list | tuple | np.ndarray):
        return _flat_text(value[0]) if len(value) else None
    raise TypeError
