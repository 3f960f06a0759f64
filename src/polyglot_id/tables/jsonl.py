"""JSON Lines: an object on each line, whose keys are the columns.

A line that is written as JSON Lines again is copied as typed, with keys added.
"""

from __future__ import annotations

import codecs
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Raw
from msgspec.json import Decoder

from polyglot_id._core import arrays
from polyglot_id.errors import DataError
from polyglot_id.tables.formats import Format
from polyglot_id.tables.json_types import JSON_TEXT, ColumnType, text_field
from polyglot_id.tables.json_values import NOT_JSON, decode_json
from polyglot_id.tables.lines import LineReader, Lines, LineWriter, check_utf8
from polyglot_id.tables.table import Chunk, MalformedRow, OnMalformed, Projection, Table, refuse
from polyglot_id.tables.values import JSON, as_text, python_values
from polyglot_id.tables.writer import concatenate, with_columns

Object = dict[str, Raw]
"""The values are left as JSON, so those that nobody asks for cost little."""

_MOST_COLUMNS = 2000
_NULL = Raw(b"null")
_decode_object = Decoder(Object).decode


def parse_object(line: bytes) -> Object:
    try:
        return _decode_object(line)
    except NOT_JSON:
        # Python writes NaN and halves of surrogate pairs, which msgspec refuses.
        parsed = json.loads(line.decode())
    if not isinstance(parsed, dict):
        raise ValueError("it is another kind of JSON value")
    return {
        key.encode(errors="replace").decode(): Raw(json.dumps(value).encode())
        for key, value in parsed.items()
    }


def _decoded(raw: Sequence[Raw]) -> list[Any]:
    values: list[Any] = decode_json(b"[" + b",".join(raw) + b"]")
    return values


class JsonLinesTable(Table):
    """`open_reader` starts at the top each time: the schema takes a pass of its own."""

    kind = "jsonl"

    def __init__(self, open_reader: Callable[[], LineReader], on_malformed: OnMalformed) -> None:
        self._reader = open_reader()
        super().__init__(self._reader.name)
        self._open_reader = open_reader
        self._on_malformed = on_malformed
        self.names = []
        if lines := next(iter(self._reader), None):
            self._reader.put_back(lines, 0)
            self.names = _keys(self._objects(lines, _ignore)[1])
            if lines.data.lstrip().startswith((b"[", b"{\n", b"{\r")):
                raise DataError(
                    f"{self.name} is a JSON document, not JSON Lines with an object on each "
                    "line. To convert an array: jq -c '.[]'"
                )
            # With not one good line the format is wrong, and no row is set aside.
            if not self.names and self._objects(lines, refuse)[1]:
                raise DataError(f"{self.name} has no keys, so there is no text in it.")

    @cached_property
    def schema(self) -> pa.Schema:
        types: defaultdict[str, ColumnType] = defaultdict(ColumnType)
        for lines in self._open_reader():
            _, objects = self._objects(lines, _ignore)
            for name in _keys(objects):
                if not types[name].is_json_text:
                    types[name].add(_decoded([row[name] for row in objects if name in row]))
            if len(types) > _MOST_COLUMNS:
                raise DataError(f"{self.name} has over {_MOST_COLUMNS:,} keys: it is no table.")
        return pa.schema([column.field(name) for name, column in types.items()])

    def chunks(self, only: Projection | None = None) -> Iterator[Chunk]:
        for lines in self._reader:
            rows, objects = self._objects(lines, self._on_malformed)
            if not objects:
                continue
            keys = _keys(objects)
            names = only(list(dict.fromkeys([*self.names, *keys]))) if only else self.schema.names
            raw = [[row.get(name, _NULL) for row in objects] for name in names]
            fields = (
                pa.schema(map(text_field, names, map(_is_nested, raw))) if only else self.schema
            )
            yield Chunk(pa.record_batch(list(map(_array, raw, fields)), schema=fields), rows, keys)

    def _objects(self, lines: Lines, on_malformed: OnMalformed) -> tuple[pa.Array, list[Object]]:
        """The lines that hold an object, and those objects."""
        texts = lines.array().to_pylist()
        try:
            trimmed = pc.ascii_trim_whitespace(lines.array().cast(pa.string()))
            return trimmed, list(map(_decode_object, texts))
        except (*NOT_JSON, RecursionError):
            rows, objects = [], []
        for line, text in enumerate(texts, lines.first):
            text = text.removeprefix(codecs.BOM_UTF8).strip()  # files that were joined
            if not text:
                self.blank_rows += on_malformed is not _ignore
                continue
            try:
                malformed = check_utf8(self.name, line, text)
                if not malformed:
                    objects.append(parse_object(text))
                    rows.append(text)
            except (ValueError, RecursionError) as error:
                reason = f"the line is not a JSON object: {getattr(error, 'msg', error)}."
                malformed = MalformedRow(self.name, line, reason, text)
            if malformed:
                on_malformed(malformed)
        return pa.array(rows, pa.string()), objects


def _ignore(malformed: MalformedRow) -> None:
    """For a look ahead. Reading reports the row."""


def _keys(objects: list[Object]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(objects)))


def _is_nested(raw: list[Raw]) -> bool:
    return re.search(rb"\n[\[{]", b"\n".join([_NULL, *raw])) is not None


def _array(raw: list[Raw], field: pa.Field) -> pa.Array:
    if field.metadata == JSON_TEXT:
        return pa.array([None if value == _NULL else bytes(value) for value in raw], pa.string())
    values = _decoded(raw)
    try:
        return pa.array(values, field.type)
    except pa.ArrowTypeError:  # numbers among strings stay as typed, and NaN is a missing value
        texts = [
            value if isinstance(value, str | None) else None if value != value else bytes(typed)
            for value, typed in zip(values, raw, strict=True)
        ]
        return pa.array(texts, pa.string())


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
