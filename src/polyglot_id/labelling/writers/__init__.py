"""Write a table's rows again with columns added, in its own format or in another."""

from __future__ import annotations

import pkgutil

import pyarrow as pa

from polyglot_id.errors import needs_extra
from polyglot_id.labelling.writers.base import Sink, Writer
from polyglot_id.tables import Format, Table

__all__ = ["Sink", "Writer", "create_writer"]

_WRITERS = {
    "txt": "text:TextWriter",
    "csv": "delimited:DelimitedWriter",
    "tsv": "delimited:DelimitedWriter",
    "jsonl": "jsonl:JsonLinesWriter",
    "parquet": "parquet:ParquetWriter",
    "xlsx": "xlsx:WorkbookWriter",
}


def create_writer(source: Table, target: Format, added: pa.Schema, selecting: bool) -> Writer:
    with needs_extra("files"):
        kind: type[Writer] = pkgutil.resolve_name(f"{__name__}.{_WRITERS[target.kind]}")
    return kind(source, target, added, selecting)
