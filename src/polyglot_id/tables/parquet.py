"""Parquet, a few megabytes at a time however large its row groups are."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from polyglot_id._core import arrays
from polyglot_id._core.inputs.arrow import holds_strings
from polyglot_id.errors import DataError
from polyglot_id.tables.table import CHUNK_BYTES, MAX_ROW_BYTES, Chunk, Projection, Table, too_large
from polyglot_id.tables.writer import Sink, Writer, with_columns

SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"
_MOST_ROWS = 16_384
_MOST_ROWS_UNSEEN = 1024  # a step's rows may be far longer than those before
_ROW_GROUP_BYTES = 32 << 20
# So many rows with so few repeats mean more values than a dictionary's 1 MiB can hold.
_SAMPLED_ROWS, _MOSTLY = 16_384, 0.95
# Readers trust these over the file's own schema, and would not see the added columns.
_STALE_METADATA = (SPARK_SCHEMA, b"parquet.avro.schema", b"avro.schema")


class ParquetTable(Table):
    kind = "parquet"

    def __init__(self, name: str, file: pa.NativeFile) -> None:
        super().__init__(name)
        try:
            metadata = pq.read_metadata(file)
            # Read as nanoseconds, Spark's timestamps would overflow outside 1677 to 2262.
            unit = "us" if SPARK_SCHEMA in (metadata.metadata or {}) else "ns"
            self.file = pq.ParquetFile(
                file,
                metadata=metadata,
                buffer_size=CHUNK_BYTES,
                pre_buffer=False,
                page_checksum_verification=True,
                coerce_int96_timestamp_unit=unit,
            )
        except (pa.ArrowException, OSError) as error:
            raise DataError(f"{name} is not a whole Parquet file: {error}") from error
        self._schema, self._index = _with_index(self.file.schema_arrow, metadata.num_rows)
        self.names = self._schema.names
        if repeated := [name for name, count in Counter(self.names).items() if count > 1]:
            raise DataError(f"{name} has several columns named {repeated[0]!r}. Rename them.")

    @property
    def schema(self) -> pa.Schema:
        return self._schema

    def chunks(self, only: Projection | None = None) -> Iterator[Chunk]:
        first_row = 1
        self.share_read = lambda: (first_row - 1) / max(self.file.metadata.num_rows, 1)
        try:
            for batch in self._batches():
                self._check_size(batch, first_row)
                if ids := self._index[first_row - 1 : first_row - 1 + len(batch)]:
                    column = arrays.from_numpy(np.arange(ids.start, ids.stop, ids.step))
                    batch = pa.record_batch([*batch.columns, column], schema=self._schema)
                first_row += len(batch)
                yield Chunk(batch)
        except (pa.ArrowException, OSError) as error:
            raise DataError(
                f"{self.name} is damaged at or after row {first_row}: {error}"
            ) from error

    def _batches(self) -> Iterator[pa.RecordBatch]:
        """Repeated values are stored once, so only reading tells how large the rows are."""
        # Each batch of a categorical column has its own copy of all the categories.
        has_categories = any("dictionary<" in str(field.type) for field in self._schema)
        most = _MOST_ROWS if has_categories else min(_MOST_ROWS, _MOST_ROWS_UNSEEN)
        step = 1
        for index in range(self.file.num_row_groups):
            group = self.file.metadata.row_group(index)
            if group.total_byte_size > 2 * MAX_ROW_BYTES * group.num_rows > 0:
                raise too_large(f"{self.name}, row group {index}")
            limit = min(most, max(group.num_rows * CHUNK_BYTES // max(group.total_byte_size, 1), 1))
            held, rows, size = [], 0, 0
            for batch in self.file.iter_batches(min(step, limit), [index], use_threads=False):
                unpacked = max(sum(map(_unpacked_bytes, batch.columns)), 1)
                step = max(min(len(batch) * CHUNK_BYTES // unpacked, 16 * step, limit), 1)
                self.file.reader.set_batch_size(step)
                held.append(batch)
                rows, size = rows + len(batch), size + unpacked
                if has_categories or rows + step > _MOST_ROWS or size + unpacked > CHUNK_BYTES:
                    yield _joined(held)
                    held, rows, size = [], 0, 0
            if held:
                yield _joined(held)

    def _check_size(self, batch: pa.RecordBatch, first_row: int) -> None:
        for column in batch.columns if batch.get_total_buffer_size() > MAX_ROW_BYTES else ():
            if column.type in (pa.string(), pa.large_string()):
                _, offsets = arrays.string_buffers(column)
                sizes = offsets[1:] - offsets[:-1]
                if sizes.max() > MAX_ROW_BYTES:
                    raise too_large(f"{self.name}, row {first_row + sizes.argmax()}")


def _joined(batches: list[pa.RecordBatch]) -> pa.RecordBatch:
    return batches[0] if len(batches) == 1 else pa.concat_batches(batches)


def _unpacked_bytes(column: pa.Array) -> int:
    """Its size once each category is spelled out, as every other format needs."""
    if "dictionary<" not in str(column.type):
        return int(column.get_total_buffer_size())
    if not (pa.types.is_dictionary(column.type) and holds_strings(column.type)):
        return 0
    return pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0


def _with_index(schema: pa.Schema, rows: int) -> tuple[pa.Schema, range]:
    """pandas stores a named index of evenly spaced ids as a range, in the metadata alone.

    It becomes a column, as any other index is, or choosing or converting rows would lose it.
    """
    frame = schema.pandas_metadata or {}
    match frame.get("index_columns"):
        case [{"name": str(name), "start": start, "stop": stop, "step": step}]:
            ids = range(start, stop, step)
            if len(ids) == rows and name not in schema.names:
                types = {"pandas_type": "int64", "numpy_type": "int64", "metadata": None}
                frame["columns"].append({"name": name, "field_name": name, **types})
                stored = {b"pandas": json.dumps(frame | {"index_columns": [name]})}
                schema = schema.append(pa.field(name, pa.int64()))
                return schema.with_metadata(schema.metadata | stored), ids
    return schema, range(0)


class ParquetWriter(Writer):
    """A Parquet input keeps its types, its metadata and its compression."""

    @cached_property
    def _schema(self) -> pa.Schema:
        source, added = self.source.schema, self.added
        fields = [
            added.field(field.name) if field.name in added.names else field for field in source
        ]
        fields += [field for field in added if field.name not in source.names]
        metadata = {k: v for k, v in (source.metadata or {}).items() if k not in _STALE_METADATA}
        if frame := source.pandas_metadata:  # it would restore a replaced column's old type
            frame["columns"] = [old for old in frame["columns"] if old["name"] not in added.names]
            metadata[b"pandas"] = json.dumps(frame)
        return pa.schema(fields, metadata)

    @property
    def layout(self) -> object:
        return [(field.name, field.type, field.nullable) for field in self._schema]

    def encode(self, chunk: Chunk, added: pa.RecordBatch) -> pa.RecordBatch:
        return with_columns(chunk.batch, added)

    def open(self, file: BinaryIO) -> Sink:
        options: dict[str, Any] = {}
        if isinstance(self.source, ParquetTable) and self.source.file.metadata.num_rows:
            group = self.source.file.metadata.row_group(0)
            columns = [group.column(index) for index in range(group.num_columns)]
            codec = columns[0].compression.replace("UNCOMPRESSED", "NONE")
            if codec in ("NONE", "ZSTD", "GZIP", "BROTLI", "LZ4"):
                options["compression"] = codec
            has_int96 = any(column.physical_type == "INT96" for column in columns)
            options["use_deprecated_int96_timestamps"] = has_int96
        return _ParquetSink(partial(pq.ParquetWriter, file, self._schema, **options), self._schema)


def _with_repeats(table: pa.Table) -> list[str]:
    """The stored columns that a dictionary may shrink. Trying one takes a fifth of the writing."""
    sample, distinct = table.slice(0, _SAMPLED_ROWS), set()
    for name, column in zip(sample.column_names, sample.columns, strict=True):
        is_plain = column.type in (pa.string(), pa.large_string(), pa.int64(), pa.float64())
        if is_plain and len(column.unique()) > _MOSTLY * _SAMPLED_ROWS:
            distinct.add(name)
    pq.write_metadata(table.schema, empty := pa.BufferOutputStream())
    stored = pq.read_metadata(pa.BufferReader(empty.getvalue())).schema
    return [column.path for column in stored if column.path not in distinct]


class _ParquetSink(Sink):
    def __init__(self, start: Callable[..., pq.ParquetWriter], schema: pa.Schema) -> None:
        self._start = start
        self._schema = schema
        self._writer: pq.ParquetWriter | None = None
        self._batches: list[pa.RecordBatch] = []

    def write(self, encoded: pa.RecordBatch) -> None:
        self._batches.append(encoded)
        self.buffered += encoded.get_total_buffer_size()
        if self.buffered >= _ROW_GROUP_BYTES:
            self.flush()

    def flush(self) -> None:
        table = pa.Table.from_batches(self._batches, self._schema)
        self._writer = self._writer or self._start(use_dictionary=_with_repeats(table))
        if self._batches:
            self._writer.write_table(table)
        self._batches, self.buffered = [], 0

    def finish(self) -> None:
        self.flush()
        assert self._writer
        self._writer.close()

    def abandon(self) -> None:
        if self._writer:
            with suppress(OSError, pa.ArrowException):  # else it closes itself later, noisily
                self._writer.close()
            self._writer.is_open = False
