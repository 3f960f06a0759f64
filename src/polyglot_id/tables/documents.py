"""HTML, Markdown and text files as a table with a row for each file."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

import pyarrow as pa
from w3lib.encoding import html_body_declared_encoding, read_bom, to_unicode

from polyglot_id.tables.compression import read_from
from polyglot_id.tables.pages import TEXT, Page, PageTable, has_many_zeros, is_plain_utf8
from polyglot_id.tables.streams import ENCODING_HELP, codec_name
from polyglot_id.tables.table import (
    MAX_ROW_BYTES,
    MalformedRow,
    OnMalformed,
    read_row,
    too_large,
)


class Document(NamedTuple):
    name: str
    open: Callable[[], AbstractContextManager[pa.NativeFile]]


class DocumentTable(PageTable):
    kind = "document"

    def __init__(
        self, documents: Sequence[Document], encoding: str, on_malformed: OnMalformed
    ) -> None:
        others = len(documents) - 1
        super().__init__(documents[0].name + f" and {others:,} more" * bool(others))
        self.names = ["path", TEXT]
        self._documents = documents
        self._encoding = codec_name(encoding)
        self._on_malformed = on_malformed
        self._done = 0
        self.share_read = lambda: self._done / len(documents)

    def pages(self) -> Iterator[Page]:
        for name, open_stream in self._documents:
            with open_stream() as stream:
                data = read_row(lambda size: read_from(name, stream, size))  # noqa: B023
            if len(data) > MAX_ROW_BYTES:
                raise too_large(name)
            self._done += 1
            try:
                text = _as_utf8(data, self._encoding)
            except UnicodeError as error:
                line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
                reason = f"it is not {self._encoding.upper()} text. {ENCODING_HELP}"
                self._on_malformed(MalformedRow(name, line, reason, data))
            else:
                yield name.encode(errors="backslashreplace"), text


def _as_utf8(data: bytes, usual: str) -> bytes:
    """`usual` is the encoding of a file that is not UTF-8 and does not say what it is."""
    if is_plain_utf8(data):
        return data.removeprefix(codecs.BOM_UTF8)
    marked, _ = read_bom(data)
    if marked and usual != "utf-32":  # whose mark starts as UTF-16's does
        text = data.decode(marked)
    elif (declared := html_body_declared_encoding(data)) and declared != "utf-8":
        text = to_unicode(data, declared)
    else:
        text = data.decode(usual)
    if has_many_zeros(encoded := text.removeprefix("\ufeff").encode()):
        raise UnicodeError
    return encoded
