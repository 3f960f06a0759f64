"""CSV and TSV. A row that came from such a file is copied as typed, with cells added."""

from __future__ import annotations

import re

import pyarrow as pa
import pyarrow.compute as pc

from polyglot_id._core import arrays
from polyglot_id.labelling.writers.base import concatenate, with_columns
from polyglot_id.labelling.writers.lines import LineWriter
from polyglot_id.labelling.writers.values import as_text
from polyglot_id.tables import Chunk, Format, Table
from polyglot_id.tables.delimited import DelimitedTable
from polyglot_id.tables.dialect import Dialect

_FORMULA = r"^(?:[\t\r]|\s*[=+\-@])"
_NUMBER = r"^[+-]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][+-]?\d+)?$"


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
        if not self._dialect.quotes:
            return texts
        special = pc.match_substring_regex(texts, f'["\r\n{re.escape(self._dialect.delimiter)}]')
        if not pc.any(special).as_py():
            return texts
        quoted = concatenate('"', pc.replace_substring(texts, '"', '""'), '"')
        return pc.if_else(special, quoted, texts)
