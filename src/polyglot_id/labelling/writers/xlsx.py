"""Excel workbooks. Text is always stored as text, so none of it can run as a formula."""

from __future__ import annotations

import datetime
import io
import math
import tempfile
from contextlib import suppress
from functools import cached_property
from typing import Any, BinaryIO

import pyarrow as pa
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from polyglot_id.errors import DataError
from polyglot_id.labelling.writers.base import Sink, Writer
from polyglot_id.labelling.writers.values import as_text, rounded
from polyglot_id.tables import Chunk
from polyglot_id.tables.xlsx import Cell, WorkbookTable

_MOST_ROWS = 1_048_576
_MOST_COLUMNS = 16_384
_MOST_CHARACTERS = 32_767
_LARGEST_INTEGER = 999_999_999_999_999  # Excel rounds after 15 digits
_FIX = "Write CSV, JSON Lines or Parquet instead."


class WorkbookWriter(Writer):
    def _merge(self, row: list[Cell], added: list[Cell]) -> list[Cell]:
        row = list(row)
        for name, cell in zip(self.added.names, added, strict=True):
            if name in self._names:
                row[self._names.index(name)] = cell
            else:
                row.append(cell)
        return row

    @cached_property
    def _names(self) -> list[str]:
        return list(self.source.schema.names)

    def encode(self, chunk: Chunk, added: pa.RecordBatch) -> list[list[Cell]]:
        rows = chunk.verbatim if self.source.kind == "xlsx" else _rows(chunk.batch)
        return list(map(self._merge, rows, _rows(rounded(added))))

    def open(self, file: BinaryIO) -> Sink:
        original = self.source if isinstance(self.source, WorkbookTable) else None
        sink = _WorkbookSink(file, original.sheet if original else None)
        if (header := original.header if original else self._names) is not None:
            sink.write([self._merge(list(map(Cell, header)), list(map(Cell, self.added.names)))])
        return sink


def _rows(batch: pa.RecordBatch) -> list[list[Cell]]:
    return list(map(list, zip(*map(_cells, batch.columns), strict=True)))


def _cells(column: pa.Array) -> list[Cell]:
    kind = column.type
    if not (pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)):
        column = as_text(column)
    return list(map(Cell, column.to_pylist()))


class _WorkbookSink(Sink):
    def __init__(self, file: BinaryIO, sheet: str | None) -> None:
        self._file = file
        self._scratch = tempfile.TemporaryDirectory()
        # Packed in memory, because a failed write would leave XlsxWriter's archive open.
        self._packed = io.BytesIO()
        options = {"constant_memory": True, "tmpdir": self._scratch.name, "use_zip64": True}
        self._book = xlsxwriter.Workbook(self._packed, options)
        self._sheet = self._book.add_worksheet(sheet and sheet[:31])
        self._formats: dict[str, Any] = {"General": None}
        self._row = 0

    def write(self, encoded: list[list[Cell]]) -> None:
        for cells in encoded:
            if self._row == _MOST_ROWS or len(cells) > _MOST_COLUMNS:
                raise DataError(
                    f"A sheet holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns. {_FIX}"
                )
            for column, cell in enumerate(cells):
                if cell.value is not None and cell.value != "":
                    self._write_cell(column, *cell)
            self._row += 1

    def _write_cell(self, column: int, value: Any, number_format: str) -> None:
        if number_format not in self._formats:
            self._formats[number_format] = self._book.add_format({"num_format": number_format})
        if isinstance(value, bool):
            write = self._sheet.write_boolean
        elif isinstance(value, datetime.date | datetime.time | datetime.timedelta):
            write = self._sheet.write_datetime
        elif _fits_a_number(value):
            write = self._sheet.write_number
        elif len(value := str(value)) > _MOST_CHARACTERS:
            raise DataError(
                f"Row {self._row + 1} has a text of {len(value):,} characters, and a workbook's "
                f"cell holds {_MOST_CHARACTERS:,}. {_FIX}"
            )
        elif value.startswith("<r>") and value.endswith("</r>"):
            # XlsxWriter would copy this into the sheet as XML. In runs, it is escaped.
            self._sheet.write_rich_string(self._row, column, value[0], value[1], value[2:])
            return
        else:
            write = self._sheet.write_string
        write(self._row, column, value, self._formats[number_format])

    def finish(self) -> None:
        try:
            self._book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        self._file.write(self._packed.getbuffer())
        self._scratch.cleanup()

    def abandon(self) -> None:
        with suppress(OSError):
            self._sheet.fh.close()
        self._scratch.cleanup()


def _fits_a_number(value: object) -> bool:
    if isinstance(value, int):
        return abs(value) <= _LARGEST_INTEGER
    return isinstance(value, float) and math.isfinite(value)
