"""Parquet. A Parquet input keeps its types, its metadata and its compression."""

from __future__ import annotations

import json
from contextlib import suppress
from functools import cached_property
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from polyglot_id.labelling.writers.base import Sink, Writer, with_columns
from polyglot_id.tables import Chunk
from polyglot_id.tables.parquet import SPARK_SCHEMA, ParquetTable

_ROW_GROUP_BYTES = 32 << 20
# Readers trust these over the file's own schema, and would not see the added columns.
_STALE_METADATA = (SPARK_SCHEMA, b"parquet.avro.schema", b"avro.schema")


class ParquetWriter(Writer):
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
        return _ParquetSink(pq.ParquetWriter(file, self._schema, **options))


class _ParquetSink(Sink):
    def __init__(self, writer: pq.ParquetWriter) -> None:
        self._writer = writer
        self._batches: list[pa.RecordBatch] = []

    def write(self, encoded: pa.RecordBatch) -> None:
        self._batches.append(encoded)
        self.buffered += encoded.get_total_buffer_size()
        if self.buffered >= _ROW_GROUP_BYTES:
            self.flush()

    def flush(self) -> None:
        if self._batches:
            self._writer.write_table(pa.Table.from_batches(self._batches, self._writer.schema))
        self._batches, self.buffered = [], 0

    def finish(self) -> None:
        self.flush()
        self._writer.close()

    def abandon(self) -> None:
        with suppress(OSError, pa.ArrowException):  # else it closes itself later, noisily
            self._writer.close()
        self._writer.is_open = False
