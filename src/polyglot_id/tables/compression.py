"""gzip and zstd, around the formats that are a stream of lines."""

from __future__ import annotations

from contextlib import suppress
from types import SimpleNamespace
from typing import BinaryIO, cast

import pyarrow as pa
from isal import igzip
from isal.igzip_lib import IsalError

from polyglot_id.errors import DataError
from polyglot_id.tables.writer import Sink

READ_ERRORS = (OSError, EOFError, cast(type[Exception], IsalError))  # its stub is wrong


def decompressed(file: pa.NativeFile, compression: str | None) -> pa.NativeFile:
    if compression == "gzip":  # Arrow's is slower, and refuses the zeros that may pad a file
        return pa.PythonFile(igzip.open(file), "r")
    return pa.input_stream(file, compression=compression)


def read_from(name: str, stream: pa.NativeFile, size: int) -> bytes:
    try:
        data: bytes = stream.read(size)
    except READ_ERRORS as error:
        raise unreadable(name, error) from error
    return data


def unreadable(name: str, error: Exception) -> DataError:
    """Why reading a stream failed."""
    if "Frame requires too much memory" in str(error):  # Arrow has no option to allow it
        return DataError(
            f"{name} was packed with zstd --long, and a window over 128 MiB can't be read here. "
            "Unpack it with `zstd -d --long=31`, or pipe it in with `zstd -dc --long=31`."
        )
    return DataError(f"{name} is damaged or cut short: {error}")


def compressed_part(data: bytes | memoryview, compression: str | None) -> bytes | memoryview:
    """What the sink of `open_sink` takes.

    A gzip file may be a series of parts, so every thread can compress. So may a zstd file,
    but some of its readers stop silently after the first.
    """
    return igzip.compress(data, mtime=0) if compression == "gzip" else data


def open_sink(file: BinaryIO, compression: str | None) -> Sink:
    return _ZstdSink(file) if compression == "zstd" else _PlainSink(file)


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
