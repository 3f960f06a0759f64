"""Text lines as a table of one column."""

from __future__ import annotations

from collections.abc import Iterator

import pyarrow as pa

from polyglot_id.tables.lines import LineReader, as_strings, without_line_ends
from polyglot_id.tables.table import Chunk, OnMalformed, Projection, Table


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
