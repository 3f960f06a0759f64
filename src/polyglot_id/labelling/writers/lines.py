"""The formats that are a stream of lines, and their compression."""

from __future__ import annotations

import gzip
from abc import abstractmethod
from typing import Any, BinaryIO

import pyarrow as pa

from polyglot_id import arrays
from polyglot_id.labelling.writers.base import Sink, Writer
from polyglot_id.labelling.writers.values import rounded
from polyglot_id.tables import Chunk

_GZIP_LEVEL = 4


class LineWriter(Writer):
    def header(self) -> bytes:
        return b""

    @abstractmethod
    def lines(self, chunk: Chunk, added: pa.RecordBatch) -> pa.Array | bytes:
        """The rows, each with its line end."""

    def encode(self, chunk: Chunk, added: pa.RecordBatch) -> Any:
        lines = self.lines(chunk, rounded(added))
        return self._compress(lines if isinstance(lines, bytes) else arrays.joined(lines))

    def _compress(self, data: bytes | memoryview) -> Any:
        # Both formats let a file be a series of parts, so every thread can compress.
        if self.target.compression == "gzip":
            return gzip.compress(data, _GZIP_LEVEL, mtime=0)
        if self.target.compression == "zstd":
            return pa.compress(data, "zstd")
        return data

    def open(self, file: BinaryIO) -> Sink:
        return _LineSink(file, self._compress(self.header()), has_header=bool(self.header()))


class _LineSink(Sink):
    def __init__(self, file: BinaryIO, start: bytes, has_header: bool) -> None:
        self._file = file
        # With no header, the empty part is needed only to make a file with no rows valid.
        self._last = b"" if has_header else start
        if has_header:
            file.write(start)

    def write(self, encoded: bytes) -> None:
        self._last = b""
        self._file.write(encoded)
        self._file.flush()

    def finish(self) -> None:
        self._file.write(self._last)
