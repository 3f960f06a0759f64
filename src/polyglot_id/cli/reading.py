"""The options that say how to read a table, shared by the commands."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import click

from polyglot_id.errors import MissingExtraError


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and call `command` with the `reading` that they describe."""

    @click.option(
        "--input-format",
        metavar="FORMAT",
        help="txt, csv, tsv, jsonl, parquet, xlsx or warc; add .gz or .zst. Default: by suffix.",
    )
    @click.option("--encoding", default="utf-8", show_default=True, help="The input's encoding.")
    @click.option("--delimiter", metavar="CHARACTER", help="Default: as the file shows.")
    @click.option("--quotes/--no-quotes", default=None, help='Whether " encloses cells.')
    @click.option("--no-header", is_flag=True, help="Name the columns column_1, column_2...")
    @click.option("--sheet", help="The sheet of a workbook.")
    @functools.wraps(command)
    def with_reading(
        input_format: str | None,
        encoding: str,
        delimiter: str | None,
        quotes: bool | None,
        no_header: bool,
        sheet: str | None,
        **others: Any,
    ) -> None:
        try:
            from polyglot_id.tables import ReadOptions
        except MissingExtraError:  # a command that goes on to read a table will say so
            command(reading=None, **others)
            return
        reading = ReadOptions(
            format=input_format,
            encoding=encoding,
            delimiter="\t" if delimiter in ("\\t", "tab") else delimiter,
            quotes=quotes,
            header=not no_header,
            sheet=sheet,
        )
        command(reading=reading, **others)

    return with_reading
