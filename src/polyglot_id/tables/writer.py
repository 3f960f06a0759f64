"""What the writers of all formats share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from polyglot_id._core import arrays
from polyglot_id.tables.formats import Format
from polyglot_id.tables.table import Chunk, Table


class Sink(ABC):
    """An output that takes encoded rows in order. It leaves its file open."""

    buffered = 0
    """The bytes that `flush` would free."""

    @abstractmethod
    def write(self, encoded: Any) -> None: ...

    def flush(self) -> None:  # noqa: B027
        pass

    @abstractmethod
    def finish(self) -> None: ...

    def abandon(self) -> None:  # noqa: B027
        pass


class Writer(ABC):
    """Writes the rows of `source`. An added column replaces one of the same name.

    `selecting` says that rows are being chosen or sorted by language.
    """

    copies_rows = False
    """Whether it writes `Chunk.verbatim`, and so needs no parsed column."""

    def __init__(self, source: Table, target: Format, added: pa.Schema, selecting: bool) -> None:
        self.source = source
        self.target = target
        self.added = added
        self.selecting = selecting
        self.guarded: list[int] = []
        """Counts of the cells that were changed so as not to run as formulas."""

    @property
    def layout(self) -> object:
        """Equal for writers whose rows can go in one file."""
        return self.source.schema.names, self.added.names

    @property
    def quotes(self) -> bool | None:
        """Whether quotes enclose cells in the rows written so far. None if either would do."""
        return None

    @abstractmethod
    def encode(self, chunk: Chunk, added: pa.RecordBatch) -> Any:
        """What a sink takes. Several threads may call this at once."""

    @abstractmethod
    def open(self, file: BinaryIO) -> Sink: ...

    def open_among_many(self, file: BinaryIO) -> Sink:
        """A sink that holds no other file open. It is given at least one row."""
        return self.open(file)


def with_columns(batch: pa.RecordBatch, added: pa.RecordBatch) -> pa.RecordBatch:
    for field, column in zip(added.schema, added.columns, strict=True):
        if field.name in batch.schema.names:
            batch = batch.set_column(batch.schema.names.index(field.name), field, column)
        else:
            batch = batch.append_column(field, column)
    return batch


def concatenate(*parts: pa.Array | str) -> pa.Array:
    """Join strings and columns of strings, row by row."""
    values = [arrays.scalar(part) if isinstance(part, str) else part for part in parts]
    return pc.binary_join_element_wise(*values, arrays.scalar(""))
