"""Text lines: `language`, `confidence` and the text, or the text alone when selecting."""

from __future__ import annotations

import pyarrow as pa
import pyarrow.compute as pc

from polyglot_id._core import arrays
from polyglot_id.errors import DataError
from polyglot_id.labelling.writers.base import concatenate
from polyglot_id.labelling.writers.lines import LineWriter
from polyglot_id.labelling.writers.values import as_text
from polyglot_id.tables import Chunk, Format, Table

_FIX = "Write CSV, TSV, JSON Lines, Parquet or xlsx instead."


class TextWriter(LineWriter):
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
        return concatenate(*(p for label in labels for p in (as_text(label), "\t")), texts, "\n")
