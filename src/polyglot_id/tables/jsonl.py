"""JSON Lines, or a JSON array: an object for each row, whose keys are the columns.

An object that is written as JSON again is copied as typed, with keys added.
"""

from __future__ import annotations

import codecs
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Raw
from msgspec.json import Decoder

from polyglot_id._core import arrays
from polyglot_id.errors import DataError
from polyglot_id.tables.formats import Format
from polyglot_id.tables.json_arrays import SEPARATOR, ArrayReader, ArraySink
from polyglot_id.tables.json_columns import as_json
from polyglot_id.tables.json_types import JSON_TEXT, ColumnType, text_field
from polyglot_id.tables.json_values import NOT_JSON, decode_json
from polyglot_id.tables.lines import LineReader, Lines, LineWriter, check_utf8
from polyglot_id.tables.streams import TextStream
from polyglot_id.tables.table import Chunk, MalformedRow, OnMalformed, Projection, Table, refuse
from polyglot_id.tables.values import JSON
from polyglot_id.tables.writer import Sink, concatenate, with_columns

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


def _reader(stream: TextStream) -> LineReader | ArrayReader:
    return ArrayReader(stream) if stream.start.lstrip().startswith(b"[") else LineReader(stream)


class JsonLinesTable(Table):
    """`open_stream` starts at the top each time: the schema takes a pass of its own."""

    kind = "jsonl"

    def __init__(self, open_stream: Callable[[], TextStream], on_malformed: OnMalformed) -> None:
        self._reader = _reader(open_stream())
        super().__init__(self._reader.name)
        self.is_array = isinstance(self._reader, ArrayReader)
        self._open_stream = open_stream
        self._on_malformed = on_malformed
        self.names = []
        if lines := next(iter(self._reader), None):
            self._reader.put_back(lines, 0)
            self.names = _keys(self._objects(lines, _ignore)[1])
            if re.match(rb"\s*\{[ \t]*[\r\n]", lines.data):
                raise DataError(
                    f"{self.name} is a JSON document, but neither an array nor an object on each "
                    "line. If its rows are under a key, take them out, as in: jq .data"
                )
            # With not one good line the format is wrong, and no row is set aside.
            if not self.names and self._objects(lines, refuse)[1]:
                raise DataError(f"{self.name} has no keys, so there is no text in it.")

    @cached_property
    def schema(self) -> pa.Schema:
        types: defaultdict[str, ColumnType] = defaultdict(ColumnType)
        for lines in _reader(self._open_stream()):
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
        for line, text in zip(lines.numbers.tolist(), texts, strict=True):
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
                reason = f"the row is not a JSON object: {getattr(error, 'msg', error)}."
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
    """An array stays one if the target may be one."""

    def __init__(self, source: Table, target: Format, added: pa.Schema, selecting: bool) -> None:
        super().__init__(source, target, added, selecting)
        self.copies_rows = source.kind == "jsonl"
        is_array = isinstance(source, JsonLinesTable) and source.is_array
        self._is_array = is_array and target.may_be_array
        self._end = "}" + (SEPARATOR if self._is_array else "\n")

    @property
    def layout(self) -> object:
        return self.added.names, self._is_array

    def lines(self, chunk: Chunk, added: pa.RecordBatch) -> pa.Array:
        if not self.copies_rows:
            return concatenate("{", *_members(with_columns(chunk.batch, added)), self._end)
        rows = chunk.verbatim
        if not set(added.schema.names).isdisjoint(chunk.names):
            originals = map(parse_object, rows.cast(pa.binary()).to_pylist())
            pairs = zip(originals, _objects(added), strict=True)
            rows = arrays.from_utf8([JSON.encode(original | new) for original, new in pairs])
            return concatenate(rows, self._end.removeprefix("}"))
        opened = pc.binary_slice(rows.view(pa.binary()), 0, -1).view(pa.string())
        is_empty = pc.match_substring_regex(opened, r"^\{\s*$")
        comma = pc.if_else(is_empty, arrays.scalar(""), arrays.scalar(","))
        return concatenate(opened, comma, *_members(added), self._end)

    def joined(self, chunk: Chunk, added: pa.RecordBatch) -> memoryview:
        rows = super().joined(chunk, added)
        return rows[: -len(SEPARATOR)] if self._is_array else rows

    def open(self, file: BinaryIO) -> Sink:
        sink = super().open(file)
        return ArraySink(sink, self.target.compression) if self._is_array else sink


def _members(batch: pa.RecordBatch) -> list[pa.Array | str]:
    """The parts of what stands between each row's braces."""
    parts: list[pa.Array | str] = []
    for field, column in zip(batch.schema, batch.columns, strict=True):
        parts += [f"{',' * bool(parts)}{JSON.encode(field.name).decode()}:", as_json(field, column)]
    return parts


def _objects(batch: pa.RecordBatch) -> Iterator[Object]:
    rows = concatenate("{", *_members(batch), "}")
    return map(_decode_object, rows.view(pa.binary()).to_pylist())
