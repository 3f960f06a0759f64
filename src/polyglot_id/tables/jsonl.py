"""JSON Lines: an object on each line, whose keys are the columns."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import pyarrow as pa
from msgspec import Raw
from msgspec.json import Decoder

from polyglot_id.errors import DataError
from polyglot_id.tables.json_types import JSON_TEXT, ColumnType, text_field
from polyglot_id.tables.lines import LineReader, Lines, check_utf8
from polyglot_id.tables.table import Chunk, MalformedRow, OnMalformed, Projection, Table, refuse

Object = dict[str, Raw]
"""The values are left as JSON, so those that nobody asks for cost little."""

_MOST_COLUMNS = 2000
_NULL = Raw(b"null")
_decode_object = Decoder(Object).decode
_decode = Decoder().decode
# An escaped backslash or a whole pair, which stay, or else half of a pair.
_SURROGATE = re.compile(
    rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f][0-9a-f]{2}", flags=re.IGNORECASE
)


def parse_object(line: bytes) -> Object:
    try:
        return _decode_object(line)
    except ValueError:
        # Python writes NaN and halves of surrogate pairs, which msgspec refuses.
        parsed = json.loads(line.decode())
    if not isinstance(parsed, dict):
        raise ValueError("it is another kind of JSON value")
    return {
        key.encode(errors="replace").decode(): Raw(json.dumps(value).encode())
        for key, value in parsed.items()
    }


def _values(raw: Sequence[Raw]) -> list[Any]:
    array = b"[" + b",".join(raw) + b"]"
    try:
        values: list[Any] = _decode(array)
    except ValueError:
        values = json.loads(_SURROGATE.sub(lambda match: match[1] or rb"\ufffd", array))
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
            if not self.names:
                self._objects(lines, refuse)  # not one good line: the format is wrong

    @cached_property
    def schema(self) -> pa.Schema:
        types: defaultdict[str, ColumnType] = defaultdict(ColumnType)
        for lines in self._open_reader():
            _, objects = self._objects(lines, _ignore)
            for name in _keys(objects):
                if not types[name].is_json_text:
                    types[name].add(_values([row[name] for row in objects if name in row]))
            if len(types) > _MOST_COLUMNS:
                raise DataError(f"{self.name} has over {_MOST_COLUMNS:,} keys: it is no table.")
        return pa.schema([column.field(name) for name, column in types.items()])

    def chunks(self, only: Projection | None = None) -> Iterator[Chunk]:
        schema = pa.schema([]) if only else self.schema
        for lines in self._reader:
            rows, objects = self._objects(lines, self._on_malformed)
            if not rows:
                continue
            keys = _keys(objects)
            if only:
                names = only(list(dict.fromkeys([*self.names, *keys])))
                schema = pa.schema([text_field(name, _is_nested(objects, name)) for name in names])
            columns = [_array([row.get(f.name, _NULL) for row in objects], f) for f in schema]
            batch = pa.record_batch(columns, schema=schema)
            yield Chunk(batch, pa.array(rows, pa.string()), keys)

    def _objects(self, lines: Lines, on_malformed: OnMalformed) -> tuple[list[bytes], list[Object]]:
        texts = [text.strip() for text in lines.array().to_pylist()]
        try:
            lines.array().cast(pa.string())
            return texts, list(map(_decode_object, texts))
        except (ValueError, RecursionError):
            rows, objects = [], []
        for line, text in enumerate(texts, lines.first):
            text = text.removeprefix(b"\xef\xbb\xbf")  # files that were joined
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
        return rows, objects


def _ignore(malformed: MalformedRow) -> None:
    """For a look ahead. Reading reports the row."""


def _keys(objects: list[Object]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(objects)))


def _is_nested(objects: list[Object], name: str) -> bool:
    return any(memoryview(row.get(name, _NULL))[0] in b"[{" for row in objects)


def _array(raw: list[Raw], field: pa.Field) -> pa.Array:
    if field.metadata == JSON_TEXT:
        return pa.array([None if value == _NULL else bytes(value) for value in raw], pa.string())
    values = _values(raw)
    try:
        return pa.array(values, field.type)
    except pa.ArrowTypeError:  # numbers among strings stay as typed, and NaN is a missing value
        texts = [
            value if isinstance(value, str | None) else None if value != value else bytes(typed)
            for value, typed in zip(values, raw, strict=True)
        ]
        return pa.array(texts, pa.string())
