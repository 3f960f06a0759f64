"""What the formats that are a stream of lines share. They are read in blocks of numbered lines."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from polyglot_id._core import arrays
from polyglot_id._core.utf8 import first_fault
from polyglot_id.tables.compression import compressed_part, open_sink
from polyglot_id.tables.streams import ENCODING_HELP, TextStream
from polyglot_id.tables.table import (
    MAX_ROW_BYTES,
    Chunk,
    MalformedRow,
    OnMalformed,
    too_large,
)
from polyglot_id.tables.values import rounded
from polyglot_id.tables.writer import Sink, Writer


class Lines(NamedTuple):
    """Line `first + i` is `data[offsets[i]:offsets[i + 1]]`, with its line end."""

    data: bytes
    offsets: NDArray[np.int32]
    first: int
    places: NDArray[np.int64] | None = None
    """Their numbers in the file, if those don't count up from `first`."""

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    @property
    def numbers(self) -> NDArray[np.int64]:
        return np.arange(self.size) + self.first if self.places is None else self.places

    def array(self) -> pa.Array:
        buffers = [None, pa.py_buffer(self.offsets), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(pa.binary(), self.size, buffers)

    def between(self, start: int, stop: int) -> bytes:
        return self.data[self.offsets[start] : self.offsets[stop]]

    def strings(self) -> Iterator[str]:
        for index in range(self.size):
            yield self.between(index, index + 1).decode("utf-8", "surrogateescape")


class LineReader:
    """Reads whole lines, as UTF-8."""

    def __init__(self, stream: TextStream) -> None:
        self.name = stream.name
        self.needs_bom = stream.needs_bom
        self._stream = stream
        self._pending = start = stream.start
        self._next_line = 1
        self.at_end = not start
        # Elsewhere a lone CR is part of the text, and breaking there would shift the rows.
        self.newline = "\r" if b"\n" not in start and b"\r" in start[:-1] else "\n"

    def __iter__(self) -> Iterator[Lines]:
        newline = self.newline.encode()
        while not self.at_end:
            # An unfinished row is scanned again with each read, so the reads double.
            more = self._stream.read(min(len(self._pending), MAX_ROW_BYTES // 2))
            data, self.at_end = self._pending + more, not more
            if self.at_end and data and not data.endswith(newline):
                data += newline
            ends = np.flatnonzero(np.frombuffer(data, np.uint8) == newline[0]) + 1
            offsets = np.concatenate([[0], ends]).astype(np.int32)
            sizes = np.diff(offsets, append=len(data))
            if sizes.max() > MAX_ROW_BYTES:
                raise too_large(f"{self.name}, line {self._next_line + sizes.argmax()}")
            self._pending = data[offsets[-1] :]
            lines = Lines(data, offsets, self._next_line)
            self._next_line += lines.size
            if lines.size:
                yield lines

    def put_back(self, lines: Lines, start: int) -> None:
        """Give the last block again from `start` on, with more lines after it."""
        self._pending = lines.between(start, lines.size) + self._pending
        self._next_line = lines.first + start
        self.at_end = False


def check_utf8(name: str, line: int, row: bytes) -> MalformedRow | None:
    if first_fault(row) is None:
        return None
    return MalformedRow(name, line, f"the text is not UTF-8. {ENCODING_HELP}", row)


def as_strings(
    name: str, rows: pa.Array, numbers: NDArray[np.integer], on_malformed: OnMalformed
) -> pa.Array:
    """The rows that are UTF-8, as strings."""
    if first_fault(arrays.joined(rows)) is None:  # no character spans two: each has its line end
        return rows.view(pa.string())
    kept = []
    for line, row in zip(numbers.tolist(), rows.to_pylist(), strict=True):
        if malformed := check_utf8(name, line, row):
            on_malformed(malformed)
        else:
            kept.append(row)
    return pa.array(kept, pa.string())


def without_line_ends(rows: pa.Array) -> pa.Array:
    return pc.ascii_rtrim(rows, "\r\n")


class LineWriter(Writer):
    def header(self) -> bytes:
        return b""

    @abstractmethod
    def lines(self, chunk: Chunk, added: pa.RecordBatch) -> pa.Array:
        """The rows, each with its line end."""

    def encode(self, chunk: Chunk, added: pa.RecordBatch) -> Any:
        return compressed_part(self.joined(chunk, added), self.target.compression)

    def joined(self, chunk: Chunk, added: pa.RecordBatch) -> memoryview:
        return arrays.joined(self.lines(chunk, rounded(added)))

    def open(self, file: BinaryIO) -> Sink:
        sink = open_sink(file, self.target.compression)
        sink.write(compressed_part(self.header(), self.target.compression))
        return sink
