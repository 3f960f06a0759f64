"""JSON Lines. A line that came from such a file is copied as typed, with keys added."""

from __future__ import annotations

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Raw

from polyglot_id._core import arrays
from polyglot_id.labelling.writers.base import concatenate, with_columns
from polyglot_id.labelling.writers.lines import LineWriter
from polyglot_id.labelling.writers.values import JSON, as_text, python_values
from polyglot_id.tables import Chunk, Format, Table
from polyglot_id.tables.json_types import JSON_TEXT
from polyglot_id.tables.jsonl import parse_object


class JsonLinesWriter(LineWriter):
    def __init__(self, source: Table, target: Format, added: pa.Schema, selecting: bool) -> None:
        super().__init__(source, target, added, selecting)
        self.copies_rows = source.kind == "jsonl"

    @property
    def layout(self) -> object:
        return self.added.names

    def lines(self, chunk: Chunk, added: pa.RecordBatch) -> pa.Array | bytes:
        if not self.copies_rows:
            return JSON.encode_lines(_objects(with_columns(chunk.batch, added)))
        if not set(added.schema.names).isdisjoint(chunk.names):
            originals = map(parse_object, chunk.verbatim.cast(pa.binary()).to_pylist())
            pairs = zip(originals, _objects(added), strict=True)
            return JSON.encode_lines([original | new for original, new in pairs])
        opened = pc.binary_slice(chunk.verbatim.view(pa.binary()), 0, -1).view(pa.string())
        is_empty = pc.match_substring_regex(opened, r"^\{\s*$")
        parts = [opened, pc.if_else(is_empty, arrays.scalar(""), arrays.scalar(","))]
        for name, column in zip(added.schema.names, added.columns, strict=True):
            parts += [JSON.encode(name).decode() + ":", _json(column), ","]
        return concatenate(*parts[:-1], "}\n")


def _json(column: pa.Array) -> pa.Array:
    """An added column's values as JSON. Its strings are a few codes, over and over."""
    if column.type != pa.string():
        return as_text(column)
    coded = column.dictionary_encode()
    codes = [JSON.encode(code).decode() for code in coded.dictionary.to_pylist()]
    return arrays.from_strings(codes).take(coded.indices)


def _objects(batch: pa.RecordBatch) -> list[dict[str, Any]]:
    columns = list(map(_values, batch.schema, batch.columns))
    names = batch.schema.names
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _values(field: pa.Field, column: pa.Array) -> list[Any]:
    if field.metadata == JSON_TEXT:
        return [value and Raw(value) for value in column.to_pylist()]
    if pa.types.is_temporal(field.type):  # Python's types have no nanoseconds
        column = as_text(column)
    return python_values(column)
