"""An Arrow column as the JSON of each of its values."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polyglot_id._core import arrays
from polyglot_id._core.inputs.arrow import holds_strings
from polyglot_id._core.utf8 import first_fault
from polyglot_id._native import library
from polyglot_id.errors import DataError
from polyglot_id.tables.json_types import JSON_TEXT
from polyglot_id.tables.values import JSON, as_text, python_values

_LONGEST_ESCAPE = len(r"\u0000")


def as_json(field: pa.Field, column: pa.Array) -> pa.Array:
    kind, null = column.type, arrays.scalar("null")
    if field.metadata == JSON_TEXT or pa.types.is_integer(kind):
        return pc.coalesce(as_text(column), null)
    if holds_strings(kind) or pa.types.is_temporal(kind):  # Python's times have no nanoseconds
        texts = as_text(column)
        quoted = _quoted(field.name, texts)
        return pc.if_else(texts.is_valid(), quoted, null) if texts.null_count else quoted
    lines = JSON.encode_lines(python_values(column))
    return arrays.from_utf8(lines.split(b"\n")[:-1])


def _quoted(name: str, texts: pa.Array) -> pa.Array:
    data, offsets = arrays.string_buffers(texts)
    if first_fault(data[offsets[0] : offsets[-1]].data) is not None:
        raise DataError(f"The column {name!r} has text that is not UTF-8, which JSON can't hold.")
    out = np.empty(_LONGEST_ESCAPE * (offsets[-1] - offsets[0]) + 2 * len(texts), np.uint8)
    ends = np.zeros(len(texts) + 1, np.int64)
    library.quote_strings(data, offsets, out, ends[1:])
    buffers = [None, pa.py_buffer(ends.astype(np.int32)), pa.py_buffer(out[: ends[-1]])]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)
