"""The formats that are a stream of lines, and their compression."""

from __future__ import annotations

import gzip
from abc import abstractmethod
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, BinaryIO

import pyarrow as pa

from polyglot_id._core import arrays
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
        # A gzip file may be a series of parts, so every thread can compress. So may a zstd
        # file, but some of its readers stop silently after the first.
        if self.target.compression == "gzip":
            return gzip.compress(data, _GZIP_LEVEL, mtime=0)
        return data

    def open(self, file: BinaryIO) -> Sink:
        sink = _ZstdSink(file) if self.target.compression == "zstd" else _PlainSink(file)
        sink.write(self._compress(self.header()))
        return sink


class _PlainSink(Sink):
    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def write(self, encoded: bytes) -> None:
        self._file.write(encoded)

    def finish(self) -> None:
        self._file.flush()


class _ZstdSink(Sink):
    def __init__(self, file: BinaryIO) -> None:
        # Arrow closes the file that it is given.
        kept_open = SimpleNamespace(write=file.write, close=file.flush, closed=False)
        self._stream = pa.CompressedOutputStream(pa.PythonFile(kept_open, "w"), "zstd")

    def write(self, encoded: bytes) -> None:
        self._stream.write(encoded)

    def finish(self) -> None:
        self._stream.close()

    def abandon(self) -> None:
        with suppress(OSError):
            self._stream.close()
