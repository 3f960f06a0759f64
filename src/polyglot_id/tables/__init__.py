"""Tables as Arrow: text lines, CSV, TSV, JSON, Parquet, xlsx, web archives and documents.

Each format has a module, with its reader beside its writer.
"""

from polyglot_id.errors import needs_extra

with needs_extra("files"):
    from polyglot_id.tables.columns import TEXT_COLUMNS, find_column
    from polyglot_id.tables.formats import Format, InputFile, find_files, find_format
    from polyglot_id.tables.opening import open_table, read_table
    from polyglot_id.tables.table import Chunk, MalformedRow, ReadOptions, Table

__all__ = [
    "TEXT_COLUMNS",
    "Chunk",
    "Format",
    "InputFile",
    "MalformedRow",
    "ReadOptions",
    "Table",
    "find_column",
    "find_files",
    "find_format",
    "open_table",
    "read_table",
]
