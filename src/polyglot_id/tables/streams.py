"""A file of text in any encoding, read as UTF-8."""

from __future__ import annotations

import codecs

import pyarrow as pa

from polyglot_id.errors import DataError
from polyglot_id.tables.compression import read_from
from polyglot_id.tables.table import CHUNK_BYTES

ENCODING_HELP = (
    "Pass the file's encoding, such as --encoding cp1252 (Western Windows) or --encoding utf-16."
)


def codec_name(encoding: str) -> str:
    try:
        "a".encode(encoding)  # refuses codecs that are not for text
        return codecs.lookup(encoding).name.removesuffix("-sig")
    except LookupError:
        raise DataError(f"Unknown encoding {encoding!r}. {ENCODING_HELP}") from None


class TextStream:
    """`start` is its first block, without a BOM, and `read` gives the others."""

    def __init__(self, name: str, stream: pa.NativeFile, encoding: str) -> None:
        self.name = name
        self._encoding = codec_name(encoding)
        self._stream = pa.transcoding_input_stream(stream, self._encoding, "utf-8")
        first = self.read()
        self.start = first.removeprefix(codecs.BOM_UTF8)
        self.needs_bom = self._encoding != "utf-8" or len(self.start) < len(first)
        """Whether a spreadsheet would need a BOM to read a UTF-8 copy as it read this file."""
        if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or 0 in first[:2]:
            raise self._undecodable()

    def _undecodable(self) -> DataError:
        return DataError(f"{self.name} is not {self._encoding.upper()} text. {ENCODING_HELP}")

    def read(self, least: int = 0) -> bytes:
        try:
            return read_from(self.name, self._stream, max(CHUNK_BYTES, least))
        except UnicodeError as error:
            raise self._undecodable() from error
