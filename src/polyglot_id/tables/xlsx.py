"""One sheet of an Excel workbook. Cells are read as text, and kept typed for a copy."""

from __future__ import annotations

import datetime
import io
import math
import pickle
import re
import tempfile
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import openpyxl
import pyarrow as pa
import xlsxwriter
from openpyxl.cell.read_only import EmptyCell
from xlsxwriter.exceptions import FileCreateError

from polyglot_id.errors import DataError, unknown_name
from polyglot_id.tables.columns import fold
from polyglot_id.tables.header import (
    SAMPLE_ROWS,
    column_names,
    filled_rows,
    find_header,
    names_any,
    used_width,
)
from polyglot_id.tables.table import (
    Chunk,
    MalformedRow,
    OnMalformed,
    Projection,
    ReadOptions,
    Table,
)
from polyglot_id.tables.values import as_text, rounded
from polyglot_id.tables.writer import Sink, Writer

MAX_UNPACKED_BYTES = 2 << 30
_CHUNK_ROWS = 2048
# Control characters and "_". Any other escape is text that openpyxl has unescaped already.
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F)_")
_MOST_ROWS = 1_048_576
_MOST_COLUMNS = 16_384
_MOST_CHARACTERS = 32_767
_LARGEST_INTEGER = 999_999_999_999_999  # Excel rounds after 15 digits
_FIX = "Write CSV, JSON Lines or Parquet instead."


class Cell(NamedTuple):
    value: Any = None
    number_format: str = "General"

    @property
    def text(self) -> str:
        value = self.value
        if value is None or isinstance(value, str):
            return value or ""
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
            value = int(value)
        if isinstance(value, int) and set(self.number_format) == {"0"}:
            return str(value).zfill(len(self.number_format))
        if isinstance(value, datetime.datetime) and value.time() == datetime.time():
            value = value.date()
        return str(value)


class WorkbookTable(Table):
    kind = "xlsx"

    def __init__(
        self, name: str, file: BinaryIO, options: ReadOptions, on_malformed: OnMalformed
    ) -> None:
        super().__init__(name)
        self._file = file
        self._on_malformed = on_malformed
        self._book = self._load(values=True)
        self.sheet = self._choose_sheet(options)
        sample = self._sample(self.sheet)
        at = find_header(sample, options.columns) if options.header else 0
        self._first_row = at + options.header
        # A sheet's stated size can't be trusted, and an unnamed column may start far down.
        width = max(map(used_width, sample[at:]), default=0)
        header = sample[at] if options.header and sample else []
        cells = [*header, *[""] * width][:width]
        self.header = cells if options.header else None
        self.names = column_names(cells)
        if titles := filled_rows(sample[:at]):
            self.notes.append(f"left out {titles} row(s) above the header")
        if len(self._book.sheetnames) > 1:
            self.notes.append(f"read only the sheet {self.sheet!r}")

    def _load(self, values: bool) -> Any:
        try:
            with zipfile.ZipFile(self._file) as archive:
                size = sum(member.file_size for member in archive.infolist())
                with archive.open("xl/workbook.xml") as workbook:
                    self._awaits_calculation = b'fullCalcOnLoad="1"' in workbook.read(1 << 20)
            if size <= MAX_UNPACKED_BYTES:
                with warnings.catch_warnings(action="ignore"):  # about styles that it lacks
                    return openpyxl.load_workbook(self._file, read_only=True, data_only=values)
        except Exception as error:  # openpyxl has no error type of its own for a bad file
            raise DataError(
                f"{self.name} is not an xlsx workbook, or has a password: {error}"
            ) from error
        raise DataError(
            f"{self.name} unpacks to over {MAX_UNPACKED_BYTES >> 30} GiB. Save it as CSV."
        )

    def _choose_sheet(self, options: ReadOptions) -> str:
        sheets: list[str] = [sheet.title for sheet in self._book.worksheets]
        if options.sheet is not None:
            for sheet in sheets:
                if fold(sheet) == fold(options.sheet):
                    return sheet
            raise unknown_name("sheet", options.sheet, sheets)
        shown = [sheet for sheet in sheets if self._book[sheet].sheet_state == "visible"]
        samples = {sheet: self._sample(sheet) for sheet in shown}
        filled = [sheet for sheet, rows in samples.items() if filled_rows(rows)]
        wanted = options.columns
        named = [
            sheet
            for sheet in filled
            if names_any(samples[sheet][find_header(samples[sheet], wanted)], wanted)
        ]
        candidates = named or filled or sheets[:1]
        if len(candidates) > 1:
            listed = ", ".join(map(repr, candidates))
            raise DataError(f"{self.name} has the sheets {listed}. Choose one with --sheet.")
        return candidates[0]

    def _sample(self, sheet: str) -> list[list[str]]:
        return [[cell.text for cell in row] for row in islice(self._rows(sheet), SAMPLE_ROWS)]

    def _stored_rows(self, book: Any, sheet: str) -> Iterator[Any]:
        book[sheet].reset_dimensions()
        try:
            yield from book[sheet].iter_rows()
        except Exception as error:
            raise DataError(f"{self.name} is damaged: {error}") from error

    def _formula_rows(self, sheet: str) -> Iterator[tuple[int, Any]]:
        yield from enumerate(self._stored_rows(self._load(values=False), sheet))

    def _may_be_uncalculated(self, cell: Any) -> bool:
        if cell.value is None:
            return not isinstance(cell, EmptyCell) and cell.data_type != "str"
        return self._awaits_calculation and cell.value == 0  # XlsxWriter's placeholder

    def _rows(self, sheet: str) -> Iterator[list[Cell]]:
        formulas = self._formula_rows(sheet)
        for index, stored in enumerate(self._stored_rows(self._book, sheet)):
            if any(map(self._may_be_uncalculated, stored)):
                # A formula that was never calculated has no value, so its own text is kept.
                typed = next(row for other, row in formulas if other == index)
                stored = [
                    formula if self._may_be_uncalculated(cell) else cell
                    for cell, formula in zip(stored, typed, strict=True)
                ]
            yield [Cell(_unescaped(cell.value), cell.number_format or "General") for cell in stored]

    def chunks(self, only: Projection | None = None) -> Iterator[Chunk]:
        rows = self._data_rows()
        while cells := list(islice(rows, _CHUNK_ROWS)):
            columns = [[cell.text for cell in column] for column in zip(*cells, strict=True)]
            yield Chunk(pa.record_batch(columns, schema=self.schema), cells)

    def _data_rows(self) -> Iterator[list[Cell]]:
        width = len(self.names)
        for number, row in islice(enumerate(self._rows(self.sheet), 1), self._first_row, None):
            texts = [cell.text for cell in row]
            if not used_width(texts):
                self.blank_rows += 1
            elif used_width(texts) > width:
                reason = f"a cell lies right of the table's {width} column(s). Give it a header."
                self._on_malformed(
                    MalformedRow(self.name, number, reason, "\t".join(texts).encode())
                )
            else:
                yield list(islice(chain(row, [Cell()] * width), width))


def _unescaped(value: object) -> object:
    if isinstance(value, str) and "_x00" in value:
        return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), value)
    return getattr(value, "text", value)  # an array formula is an object


class WorkbookWriter(Writer):
    """Text is always stored as text, so none of it can run as a formula."""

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

    def open_among_many(self, file: BinaryIO) -> Sink:
        return _DeferredSink(partial(self.open, file))


def _rows(batch: pa.RecordBatch) -> list[list[Cell]]:
    return list(map(list, zip(*map(_cells, batch.columns), strict=True)))


def _cells(column: pa.Array) -> list[Cell]:
    kind = column.type
    if not (pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)):
        column = as_text(column)
    return list(map(Cell, column.to_pylist()))


class _DeferredSink(Sink):
    """Rows wait on disk, as XlsxWriter holds a file open until its workbook is finished."""

    def __init__(self, open_sink: Callable[[], Sink]) -> None:
        self._open_sink = open_sink
        self._scratch = tempfile.TemporaryDirectory()
        self._waiting = Path(self._scratch.name, "rows")

    def write(self, encoded: list[list[Cell]]) -> None:
        with self._waiting.open("ab") as waiting:
            pickle.dump([list(map(tuple, cells)) for cells in encoded], waiting)  # Cells are slower

    def finish(self) -> None:
        sink = self._open_sink()
        try:
            with self._waiting.open("rb") as waiting:
                while waiting.peek(1):
                    sink.write(pickle.load(waiting))
            sink.finish()
        finally:
            sink.abandon()
            self.abandon()

    def abandon(self) -> None:
        self._scratch.cleanup()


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

    def write(self, encoded: Sequence[Sequence[tuple[Any, str]]]) -> None:
        for cells in encoded:
            if self._row == _MOST_ROWS or len(cells) > _MOST_COLUMNS:
                raise DataError(
                    f"A sheet holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns. {_FIX}"
                )
            for column, (value, number_format) in enumerate(cells):
                if value is not None and value != "":
                    self._write_cell(column, value, number_format)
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
