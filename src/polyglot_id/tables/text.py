"""Text lines as a table of one column."""

from __future__ import annotations

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from polyglot_id._core import arrays
from polyglot_id.errors import DataError
from polyglot_id.tables.formats import Format
from polyglot_id.tables.lines import LineReader, LineWriter, as_strings, without_line_ends
from polyglot_id.tables.table import Chunk, OnMalformed, Projection, Table
from polyglot_id.tables.values import as_text
from polyglot_id.tables.writer import concatenate

_FIX = "Write CSV, TSV, JSON Lines, Parquet or xlsx instead."


class TextTable(Table):
    """One text on each line. A blank line is a row, so that line numbers stay as they are."""

    kind = "txt"

    def __init__(self, reader: LineReader, on_malformed: OnMalformed) -> None:
        super().__init__(reader.name)
        self.names = ["text"]
        self._reader = reader
        self._on_malformed = on_malformed

    def chunks(self, only: Projection | None = None) -> Iterator[Chunk]:
        for lines in self._reader:
            texts = as_strings(self.name, lines.array(), lines.numbers, self._on_malformed)
            yield Chunk(pa.record_batch([without_line_ends(texts)], self.names))


class TextWriter(LineWriter):
    """Writes the language, the confidence and the text, or the text alone when selecting."""

    def __init__(self, source: Table, target: Format, added: pa.Schema, selecting: bool) -> None:
        super().__init__(source, target, added, selecting)
        if len(source.schema) > 1:
            raise DataError(f"Text lines would lose the other columns of {source.name}. {_FIX}")

    @property
    def layout(self) -> object:
        return None

    def lines(self, chunk: Chunk, added: pa.RecordBatch) -> pa.Array:
        texts = pc.coalesce(as_text(chunk.batch.column(0)), arrays.scalar(""))
        if self.source.kind != "txt" and pc.any(pc.match_substring(texts, "\n")).as_py():
            raise DataError(f"A text in {self.source.name} has more than one line. {_FIX}")
        labels = [] if self.selecting else added.columns
        cells = [pc.coalesce(as_text(label), arrays.scalar("")) for label in labels]
        return concatenate(*(part for cell in cells for part in (cell, "\t")), texts, "\n")
