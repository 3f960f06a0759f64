"""gzip and zstd, around the formats that are a stream of lines."""

from __future__ import annotations

import gzip
import io
import zlib
from contextlib import suppress
from types import SimpleNamespace
from typing import BinaryIO

import pyarrow as pa

from polyglot_id.errors import DataError
from polyglot_id.tables.writer import Sink

_GZIP_LEVEL = 4
_PACKED_BYTES = 128 << 10


def decompressed(file: pa.NativeFile, compression: str | None) -> pa.NativeFile:
    if compression == "gzip":
        return pa.PythonFile(_GzipReader(file), "r")
    return pa.input_stream(file, compression=compression)


def unreadable(name: str, error: Exception) -> DataError:
    """Why reading a stream failed."""
    if "Frame requires too much memory" in str(error):  # Arrow has no option to allow it
        return DataError(
            f"{name} was packed with zstd --long, and a window over 128 MiB can't be read here. "
            "Unpack it with `zstd -d --long=31`, or pipe it in with `zstd -dc --long=31`."
        )
    return DataError(f"{name} is damaged or cut short: {error}")


class _GzipReader(io.RawIOBase):
    """Arrow refuses the zeros that may pad a file, and the `gzip` module takes 40% longer."""

    def __init__(self, file: pa.NativeFile) -> None:
        self._file = file
        self._packed = b""
        self._member: zlib._Decompress | None = None
        self._is_after_a_member = False

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        parts = []
        while size > 0:
            self._packed = self._packed or self._file.read(_PACKED_BYTES)
            if not self._packed:
                if self._member:
                    raise OSError("it ends before its checksum.")
                break
            if self._is_after_a_member:
                self._packed = self._packed.lstrip(b"\0")
            if self._packed:
                parts.append(self._inflate(size))
                size -= len(parts[-1])
        return b"".join(parts)

    def _inflate(self, most: int) -> bytes:
        self._member = self._member or zlib.decompressobj(zlib.MAX_WBITS | 32)  # with a header
        try:
            data = self._member.decompress(self._packed, most)
        except zlib.error as error:
            raise OSError(error) from error
        self._packed = self._member.unconsumed_tail
        self._is_after_a_member = self._member.eof
        if self._is_after_a_member:
            self._packed, self._member = self._member.unused_data, None
        return data


def compressed_part(data: bytes | memoryview, compression: str | None) -> bytes | memoryview:
    """What the sink of `open_sink` takes.

    A gzip file may be a series of parts, so every thread can compress. So may a zstd file,
    but some of its readers stop silently after the first.
    """
    return gzip.compress(data, _GZIP_LEVEL, mtime=0) if compression == "gzip" else data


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
