"""CSV and TSV. Every cell stays a string, so nothing is rounded or reformatted.

Arrow parses the rows, but it mends bad quoting silently and counts no lines. So each row
that is not plainly well-formed is first checked by the `csv` module.
A row that is written in the format that it came in is copied as typed, with cells added.
"""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from polyglot_id._core import arrays
from polyglot_id.errors import DataError
from polyglot_id.tables.dialect import Dialect, Layout, find_layout
from polyglot_id.tables.formats import Format
from polyglot_id.tables.header import column_names, used_width
from polyglot_id.tables.lines import (
    LineReader,
    Lines,
    LineWriter,
    as_strings,
    check_utf8,
    without_line_ends,
)
from polyglot_id.tables.table import (
    MAX_ROW_BYTES,
    Chunk,
    MalformedRow,
    OnMalformed,
    Projection,
    ReadOptions,
    Table,
    refuse,
    too_large,
)
from polyglot_id.tables.values import as_text
from polyglot_id.tables.writer import concatenate, with_columns

_WIDEST_PATTERN = 250  # RE2 repeats at most 1,000 times, and slows down well before
_QUOTE_HELP = "If quotes are ordinary characters in this file, pass --no-quotes."
_FORMULA = r"^(?:[\t\r]|\s*[=+\-@])"
_NUMBER = r"^[+-]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][+-]?\d+)?$"


class DelimitedTable(Table):
    def __init__(
        self, reader: LineReader, kind: str, options: ReadOptions, on_malformed: OnMalformed
    ) -> None:
        super().__init__(reader.name)
        if options.delimiter and (len(options.delimiter.encode()) != 1 or options.delimiter == '"'):
            raise DataError(f"A delimiter is one ASCII character, not {options.delimiter!r}.")
        self.kind = kind
        self._reader = reader
        self._on_malformed = on_malformed
        self.needs_bom = reader.needs_bom
        self.newline = "\n"
        layout = Layout(Dialect("," if kind == "csv" else "\t"), [], 0, 0)
        if lines := next(iter(reader), None):
            layout = find_layout(lines, kind, options)
            if malformed := check_utf8(self.name, 1, lines.between(0, layout.first_row)):
                refuse(malformed)
            if not layout.header and lines.data.strip(b',;|"\t\r\n '):
                raise DataError(f"{self.name} has no header in its first lines.")
            if lines.between(0, 1).endswith(b"\r\n"):
                self.newline = "\r\n"
            reader.put_back(lines, layout.first_row)
        self.dialect = layout.dialect
        self.header = layout.header if options.header else None
        self.names = column_names(layout.header)
        self.quoting_unknown = self.dialect.delimiter == "\t" and options.quotes is None
        """True until a TSV file shows its first quote."""
        if layout.title_lines:
            self.notes.append(f"left out {layout.title_lines} line(s) above the header")

    def chunks(self, only: Projection | None = None) -> Iterator[Chunk]:
        for lines in self._reader if self.names else ():
            if self.quoting_unknown and b'"' in lines.data:
                self.dialect = self.dialect._replace(quotes=self._has_quoted_cells(lines))
                self.quoting_unknown = False
            rows = self._rows(lines)
            if len(rows):
                batch = self._parse(rows, only(self.names) if only else self.names)
                yield Chunk(batch, without_line_ends(rows))

    def _has_quoted_cells(self, lines: Lines) -> bool:
        """Spreadsheets and pandas quote the cells of a TSV file; most other programs don't."""
        filled = lines.array().filter(arrays.from_numpy(np.diff(lines.offsets) > 2))
        fits_unquoted = self._are_whole(filled, Dialect("\t", quotes=False)).all()
        # Then two stray quotes are likelier than a cell of several lines, unless some are doubled.
        if fits_unquoted and len(self.names) > 1 and b'""' not in lines.data:
            return bool(self._are_whole(filled, Dialect("\t")).all())
        cell = r'(?:"(?:[^"]|"")*"|[^"\t\r\n]*)'
        unfinished = r'(?:"(?:[^"]|"")*)?' if not self._reader.at_end else ""
        block = Lines(lines.data, lines.offsets[[0, -1]], lines.first).array()
        pattern = rf"^(?:{cell}[\t\r\n])*{unfinished}$"
        return bool(pc.match_substring_regex(block, pattern)[0].as_py())

    def _are_whole(self, lines: pa.Array, dialect: Dialect) -> NDArray[np.bool_]:
        if dialect.spaced or len(self.names) > _WIDEST_PATTERN:
            return np.zeros(len(lines), bool)
        pattern = dialect.line_pattern(len(self.names))
        return arrays.to_mask(pc.match_substring_regex(lines, pattern))

    def _rows(self, lines: Lines) -> pa.Array:
        """The well-formed rows, each with its line end."""
        array = lines.array()
        blank = rf'^(?:[ {re.escape(self.dialect.delimiter)}]|"")*\r?\n?$'
        plain = self._are_whole(array, self.dialect)
        plain &= ~arrays.to_mask(pc.match_substring_regex(array, blank))
        if plain.all():
            return as_strings(self.name, array, lines.numbers, self._on_malformed)
        texts = array.to_pylist()
        rows: list[bytes] = []
        starts: list[int] = []
        position = 0
        for start in chain(np.flatnonzero(~plain).tolist(), [lines.size]):
            if start < position:
                continue
            rows += texts[position:start]
            starts += range(position, start)
            if start < lines.size:
                row, position = self._irregular_row(lines, texts, start)
                if row:
                    rows.append(row)
                    starts.append(start)
        numbers = lines.numbers[starts]
        return as_strings(self.name, pa.array(rows, pa.binary()), numbers, self._on_malformed)

    def _irregular_row(
        self, lines: Lines, texts: list[bytes], start: int
    ) -> tuple[bytes | None, int]:
        """The row at line `start`, if it is a good one, and the line where the next begins."""
        width, line = len(self.names), lines.first + start
        rest = (texts[index].decode("latin-1") for index in range(start, len(texts)))
        reader = self.dialect.reader(rest)
        try:
            cells = next(reader)
        except csv.Error as error:
            reason = f"a quoted cell is not closed properly. {_QUOTE_HELP}"
            if "new-line" in str(error):
                reason = "a cell holds a carriage return, but is not quoted."
            elif "end of data" in str(error) and not self._reader.at_end:
                if lines.offsets[-1] - lines.offsets[start] <= MAX_ROW_BYTES:
                    self._reader.put_back(lines, start)
                    return None, lines.size + 1
                reason = f"a quoted cell is not closed within {MAX_ROW_BYTES >> 20} MiB."
            self._on_malformed(MalformedRow(self.name, line, reason, texts[start]))
            return None, start + 1
        stop = start + reader.line_num
        row = b"".join(texts[start:stop])
        if len(row) > MAX_ROW_BYTES:
            raise too_large(f"{self.name}, line {line}")
        if not used_width(cells) and not (width == 1 and row.startswith(b'"')):
            self.blank_rows += 1
            return None, stop
        if len(cells) < width or any(cells[width:]):
            reason = (
                f"the row has {len(cells)} cell(s) and the table has {width} column(s), "
                f"with {self.dialect.delimiter!r} as the delimiter."
            )
            self._on_malformed(MalformedRow(self.name, line, reason, row))
            return None, stop
        if len(cells) > width or self.dialect.spaced:
            tidy = self.dialect.delimiter.join(map(self.dialect.cell, cells[:width]))
            row = f"{tidy}\n".encode("latin-1")
        return row, stop

    def _parse(self, rows: pa.Array, names: Sequence[str]) -> pa.RecordBatch:
        # Arrow would take a BOM off the first row, so a blank line goes before it.
        data = b"\n" + arrays.joined(rows)
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                column_names=self.names, block_size=len(data) + 1, use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.dialect.delimiter,
                quote_char='"' if self.dialect.quotes else False,
                newlines_in_values=True,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=self.schema, include_columns=names, check_utf8=False
            ),
        )
        (batch,) = table.combine_chunks().to_batches()
        return batch


class DelimitedWriter(LineWriter):
    def __init__(self, source: Table, target: Format, added: pa.Schema, selecting: bool) -> None:
        super().__init__(source, target, added, selecting)
        same = source.kind == target.kind
        self._original = source if same and isinstance(source, DelimitedTable) else None
        self._newline = self._original.newline if self._original else "\n"
        self.copies_rows = same and set(added.names).isdisjoint(source.names)

    @property
    def _dialect(self) -> Dialect:
        if self._original:
            return self._original.dialect  # its quoting may be settled while it is read
        return Dialect("," if self.target.kind == "csv" else "\t")

    @property
    def layout(self) -> object:
        return super().layout, self._dialect.delimiter

    @property
    def quotes(self) -> bool | None:
        return None if self._original and self._original.quoting_unknown else self._dialect.quotes

    def header(self) -> bytes:
        bom = "\ufeff" if self._original and self._original.needs_bom else ""
        names = self.source.schema.names
        new = [name for name in self.added.names if name not in names]
        if self._original:
            if self._original.header is None:
                return bom.encode()
            names = self._original.header
        cells = self._cells(arrays.from_strings([*names, *new]), guard=not self._original)
        return (bom + self._dialect.delimiter.join(cells.to_pylist()) + self._newline).encode()

    def lines(self, chunk: Chunk, added: pa.RecordBatch) -> pa.Array:
        cells = [chunk.verbatim] if self.copies_rows else []
        batch = added if self.copies_rows else with_columns(chunk.batch, added)
        for name, column in zip(batch.schema.names, batch.columns, strict=True):
            if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
                cells.append(pc.coalesce(as_text(column), arrays.scalar("")))
            else:
                guard = not self._original or name in added.schema.names
                cells.append(self._cells(as_text(column), guard))
        rows = pc.binary_join_element_wise(*cells, arrays.scalar(self._dialect.delimiter))
        return concatenate(rows, self._newline)

    def _cells(self, texts: pa.Array, guard: bool) -> pa.Array:
        texts = pc.coalesce(texts, arrays.scalar(""))
        if guard and pc.any(formulas := pc.match_substring_regex(texts, _FORMULA)).as_py():
            formulas = pc.and_not(formulas, pc.match_substring_regex(texts, _NUMBER))
            texts = pc.if_else(formulas, concatenate("'", texts), texts)
            self.guarded.append(formulas.true_count)  # threads may append, but not add
        if not self._dialect.quotes:
            return texts
        special = pc.match_substring_regex(texts, f'["\r\n{re.escape(self._dialect.delimiter)}]')
        if not pc.any(special).as_py():
            return texts
        quoted = concatenate('"', pc.replace_substring(texts, '"', '""'), '"')
        return pc.if_else(special, quoted, texts)
