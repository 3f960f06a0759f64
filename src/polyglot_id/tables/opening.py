"""Open a file of any format as a `Table`, and find the writer of a format."""

from __future__ import annotations

import os
import pkgutil
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from polyglot_id.errors import DataError, needs_extra
from polyglot_id.tables.compression import decompressed
from polyglot_id.tables.formats import (
    STANDARD_STREAM,
    Format,
    as_document,
    find_format,
    is_document,
)
from polyglot_id.tables.lines import LineReader
from polyglot_id.tables.streams import TextStream
from polyglot_id.tables.table import OnMalformed, ReadOptions, Table, refuse
from polyglot_id.tables.text import TextTable
from polyglot_id.tables.writer import Writer

_DEFAULTS = ReadOptions()
_WRITERS = {
    "txt": "text:TextWriter",
    "csv": "delimited:DelimitedWriter",
    "tsv": "delimited:DelimitedWriter",
    "jsonl": "jsonl:JsonLinesWriter",
    "parquet": "parquet:ParquetWriter",
    "xlsx": "xlsx:WorkbookWriter",
}


def input_format(path: str | os.PathLike[str], options: ReadOptions) -> Format:
    if options.documents:
        return as_document(Path(path))
    default = options.default_format or ("txt" if str(path) == STANDARD_STREAM else None)
    if found := find_format(path, options.format, default):
        return found
    if is_document(Path(path)):
        return as_document(Path(path))
    raise DataError(
        f"The suffix of {path} names no format that can be read. "
        "Pass --input-format txt, csv, tsv, jsonl, parquet, xlsx or warc, "
        "or --documents if the file is one text."
    )


class _Source:
    """The bytes of a file or a pipe."""

    def __init__(self, path: Path, stack: ExitStack, rereadable: bool) -> None:
        self.name = "standard input" if str(path) == STANDARD_STREAM else str(path)
        self._stack = stack
        self._path = path
        self._files: list[pa.NativeFile] = []
        self._pipe: BinaryIO | None = None
        if str(path) == STANDARD_STREAM:
            self._pipe = sys.stdin.buffer
        elif not path.is_file():
            self._pipe = stack.enter_context(path.open("rb"))
        if self._pipe and rereadable:
            self._path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "input"
            with self._path.open("wb") as copy:
                shutil.copyfileobj(self._pipe, copy)
            self._pipe = None

    def open(self) -> pa.NativeFile:
        if self._pipe:
            return pa.PythonFile(self._pipe, "r")
        self._files.append(self._stack.enter_context(pa.OSFile(os.fsencode(self._path))))
        return self._files[-1]

    def share_read(self) -> float:
        file = self._files[0] if self._files else None
        return file.tell() / file.size() if file and not file.closed and file.size() else 0.0

    def open_python(self) -> BinaryIO:
        return self._stack.enter_context(self._path.open("rb"))


@contextmanager
def open_table(
    path: str | os.PathLike[str],
    options: ReadOptions = _DEFAULTS,
    on_malformed: OnMalformed = refuse,
    *,
    needs_schema: bool = True,
) -> Iterator[Table]:
    """Open a file, or standard input for "-".

    A malformed row raises `DataError`, unless `on_malformed` takes it. JSON Lines from a pipe
    is copied to a temporary file, unless the caller won't need the schema.
    """
    found = input_format(path, options)
    if found.kind == "document":
        yield open_documents({Path(path): os.fspath(path)}, options, on_malformed)
        return
    with ExitStack() as stack:
        rereadable = found.is_binary or (found.kind == "jsonl" and needs_schema)
        source = _Source(Path(path), stack, rereadable)
        with needs_extra("files"):
            table = _open(source, found, options, on_malformed)
        if not found.is_binary:
            table.share_read = source.share_read
        yield table


def open_documents(
    names: Mapping[Path, str], options: ReadOptions, on_malformed: OnMalformed
) -> Table:
    """A table with a row for each file, which holds its name in `names` and its text."""
    with needs_extra("files"):
        from polyglot_id.tables.documents import Document, DocumentTable

    @contextmanager
    def opened(path: Path) -> Iterator[pa.NativeFile]:
        with ExitStack() as stack:
            file = _Source(path, stack, rereadable=False).open()
            yield decompressed(file, input_format(path, options).compression)

    documents = [Document(name, partial(opened, path)) for path, name in names.items()]
    return DocumentTable(documents, options.encoding, on_malformed)


def _open(source: _Source, found: Format, options: ReadOptions, on_malformed: OnMalformed) -> Table:
    def text() -> TextStream:
        stream = decompressed(source.open(), found.compression)
        return TextStream(source.name, stream, options.encoding)

    # Each format's library is slow to import, so only the one in use is.
    if found.kind == "parquet":
        from polyglot_id.tables.parquet import ParquetTable

        return ParquetTable(source.name, source.open())
    if found.kind == "xlsx":
        from polyglot_id.tables.xlsx import WorkbookTable

        return WorkbookTable(source.name, source.open_python(), options, on_malformed)
    if found.kind == "jsonl":
        from polyglot_id.tables.jsonl import JsonLinesTable

        return JsonLinesTable(text, on_malformed)
    if found.kind == "warc":
        from polyglot_id.tables.warc import WarcTable

        stream = decompressed(source.open(), found.compression)
        return WarcTable(source.name, stream, options.encoding, on_malformed)
    if found.kind == "txt":
        return TextTable(LineReader(text()), on_malformed)
    from polyglot_id.tables.delimited import DelimitedTable

    return DelimitedTable(LineReader(text()), found.kind, options, on_malformed)


def read_table(path: str | os.PathLike[str], options: ReadOptions = _DEFAULTS) -> pa.Table:
    """All the rows of a file."""
    with open_table(path, options) as table:
        return pa.Table.from_batches(table.batches(), table.schema)


def create_writer(source: Table, target: Format, added: pa.Schema, selecting: bool) -> Writer:
    with needs_extra("files"):
        kind: type[Writer] = pkgutil.resolve_name(f"{__package__}.{_WRITERS[target.kind]}")
    return kind(source, target, added, selecting)
