"""What the reader of each format gives."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polyglot_id._core import arrays
from polyglot_id.errors import DataError

MAX_ROW_BYTES = 32 << 20
CHUNK_BYTES = 2 << 20
_FIRST_READ_BYTES = 64 << 10


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None means "as the file shows".

    Args:
        format: `txt`, `csv`, `tsv`, `jsonl`, `parquet`, `xlsx`, `warc` or `html`, whatever the
            suffix says.
        default_format: The format of a file whose suffix names none.
        quotes: Whether `"` encloses cells, or is a character like any other.
        columns: Names that the user asked for. They tell the header from a title above it.
        documents: Whether each file is one text, as an HTML or Markdown file always is.
    """

    format: str | None = None
    default_format: str | None = None
    encoding: str = "utf-8"
    delimiter: str | None = None
    quotes: bool | None = None
    header: bool = True
    sheet: str | None = None
    columns: tuple[str, ...] = ()
    documents: bool = field(default=False, repr=False)  # see `labelling.Settings.description`


class MalformedRow(NamedTuple):
    file: str
    line: int
    reason: str
    row: bytes
    unit: str = "line"
    """What `line` counts."""


OnMalformed = Callable[[MalformedRow], None]
Projection = Callable[[Sequence[str]], Sequence[str]]
"""Picks, from the names of some rows' columns, those that are needed."""


def refuse(malformed: MalformedRow) -> None:
    raise DataError(f"{malformed.file}, {malformed.unit} {malformed.line}: {malformed.reason}")


def too_large(place: str) -> DataError:
    return DataError(f"{place}: the row is over the limit of {MAX_ROW_BYTES >> 20} MiB.")


def read_row(read: Callable[[int], bytes]) -> bytes:
    """All that there is to read, or enough of it to show that it is over the limit."""
    parts, size = [], 0
    while size <= MAX_ROW_BYTES and (part := read(max(size, _FIRST_READ_BYTES))):
        parts.append(part)
        size += len(part)
    return b"".join(parts)


class Chunk(NamedTuple):
    """Some rows of a table."""

    batch: pa.RecordBatch
    verbatim: Any = None
    """The same rows as the file has them, for a writer of the same format."""
    names: Collection[str] = ()
    """The keys of these rows, where rows can differ in their keys."""

    def take(self, rows: NDArray[np.intp]) -> Chunk:
        indices, verbatim = arrays.from_numpy(rows), self.verbatim
        if isinstance(verbatim, list):
            verbatim = [verbatim[row] for row in rows]
        elif verbatim is not None:
            verbatim = verbatim.take(indices)
        try:
            batch = self.batch.take(indices)
        except pa.ArrowNotImplementedError:  # Arrow can't take from its view types
            batch = pa.concat_batches([self.batch.slice(row, 1) for row in rows.tolist()])
        return Chunk(batch, verbatim, self.names)


class Table(ABC):
    """An open file, which can be read once."""

    kind: str
    names: list[str]
    """The columns. In JSON Lines, those of the first rows: `schema` has them all."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.notes: list[str] = []
        """What was left out in reading, to tell the user."""
        self.blank_rows = 0
        self.share_read: Callable[[], float] = lambda: 0.0

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([(name, pa.string()) for name in self.names])

    @abstractmethod
    def chunks(self, only: Projection | None = None) -> Iterator[Chunk]:
        """The rows in order. With `only`, a batch need hold only the columns that it picks."""

    def batches(self) -> Iterator[pa.RecordBatch]:
        return (chunk.batch for chunk in self.chunks())
