"""Parquet, a few megabytes at a time however large its row groups are."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from polyglot_id._core import arrays
from polyglot_id.errors import DataError
from polyglot_id.tables.table import CHUNK_BYTES, MAX_ROW_BYTES, Chunk, Projection, Table, too_large

SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"
_MOST_ROWS = 16_384  # repeated values are stored once, so the stored size can mislead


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
            raise DataError(f"{self.name} is damaged after row {first_row}: {error}") from error

    def _batches(self) -> Iterator[pa.RecordBatch]:
        for index in range(self.file.num_row_groups):
            group = self.file.metadata.row_group(index)
            if group.total_byte_size > 2 * MAX_ROW_BYTES * group.num_rows > 0:
                raise too_large(f"{self.name}, row group {index}")
            rows = group.num_rows * CHUNK_BYTES // max(group.total_byte_size, 1)
            rows = min(max(rows, 1), _MOST_ROWS)
            yield from self.file.iter_batches(rows, [index], use_threads=False)

    def _check_size(self, batch: pa.RecordBatch, first_row: int) -> None:
        for column in batch.columns if batch.nbytes > MAX_ROW_BYTES else ():
            if column.type in (pa.string(), pa.large_string()):
                _, offsets = arrays.string_buffers(column)
                sizes = offsets[1:] - offsets[:-1]
                if sizes.max() > MAX_ROW_BYTES:
                    raise too_large(f"{self.name}, row {first_row + sizes.argmax()}")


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
