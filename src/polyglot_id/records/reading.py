"""Records from files: any table, OpenAlex's snapshot, or saved pages of its API."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterator, Mapping

from polyglot_id.records.columns import USUAL_NAMES
from polyglot_id.records.fields import Columns, Records
from polyglot_id.tables import ReadOptions, find_files, open_table


def read_records(
    source: str | os.PathLike[str],
    columns: Mapping[str, str | None] | None = None,
    options: ReadOptions | None = None,
) -> Records:
    """The records of a file, a folder or a glob."""
    return Records.concat([part.records(columns) for part in read_parts(source, columns, options)])


def read_parts(
    source: str | os.PathLike[str],
    columns: Mapping[str, str | None] | None,
    options: ReadOptions | None,
) -> Iterator[Columns]:
    options = options or ReadOptions()
    options = dataclasses.replace(
        options,
        default_format=options.default_format or "jsonl",  # the snapshot's files are part_000.gz
        columns=(*filter(None, (columns or {}).values()), *USUAL_NAMES["title"], *options.columns),
    )
    for file in find_files([source]):
        with open_table(file.path, options) as table:
            # Asking for columns spares JSON Lines the pass that finds their types.
            for chunk in table.chunks(lambda names: names):
                part = Columns.of(chunk.batch)
                if "meta" in part.names and "results" in part.names:
                    pages = part.values("results")
                    part = Columns.of([work for page in pages for work in page or ()])
                yield part
