"""How a CSV or TSV file is laid out: its delimiter, its quoting and where its header is."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from statistics import mode
from typing import TYPE_CHECKING, NamedTuple

from polyglot_id.tables.header import SAMPLE_ROWS, filled_rows, find_header, names_any, used_width
from polyglot_id.tables.lines import Lines
from polyglot_id.tables.table import MAX_ROW_BYTES, ReadOptions

if TYPE_CHECKING:
    from _csv import Reader

_DELIMITERS = {"csv": ",;\t|", "tsv": "\t,;|"}


class Dialect(NamedTuple):
    delimiter: str
    quotes: bool = True
    spaced: bool = False
    """Whether a space follows each delimiter."""

    def reader(self, lines: Iterable[str], strict: bool = True) -> Reader:
        csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_BYTES))
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quotes else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=strict,
        )

    def cell(self, text: str) -> str:
        """`text` as a cell of this dialect."""
        if self.quotes and any(special in text for special in f'"\r\n{self.delimiter}'):
            return '"' + text.replace('"', '""') + '"'
        return text

    def line_pattern(self, width: int) -> str:
        """Matches a line that is a whole row of `width` cells, as a spreadsheet writes it."""
        delimiter = re.escape(self.delimiter)
        cell = rf"[^\r\n{delimiter}]*"
        if self.quotes:
            cell = rf'(?:"(?:[^"]|"")*"|[^"\r\n{delimiter}]*)'
        return rf"^{cell}(?:{delimiter}{cell}){{{width - 1}}}\r?\n?$"


class Layout(NamedTuple):
    dialect: Dialect
    header: list[str]
    title_lines: int
    """How many lines above the header hold something."""
    first_row: int
    """The index of the line below the header."""


def find_layout(lines: Lines, kind: str, options: ReadOptions) -> Layout:
    """Try each delimiter on the first rows, and keep the one that makes the best table."""
    quotes = options.quotes is not False
    tried = []
    for delimiter in options.delimiter or _DELIMITERS[kind]:
        # A stray quote in a TSV file would swallow the rows that are needed to judge it.
        unsure = delimiter == "\t" and options.quotes is None
        for each in (True, False) if unsure else (quotes,):
            tried.append(_try(lines, Dialect(delimiter, each), options))
    _, layout = max(tried, key=lambda scored: scored[0])
    if len(layout.header) > 1 and all(cell.startswith(" ") for cell in layout.header[1:]):
        _, layout = _try(lines, layout.dialect._replace(spaced=True), options)
    return layout


def _sample(lines: Lines, dialect: Dialect) -> Iterator[tuple[list[str], int]]:
    reader = dialect.reader(lines.strings(), strict=False)
    with suppress(csv.Error):  # reading reports it, with its line
        for row in islice(reader, SAMPLE_ROWS):
            yield row, reader.line_num


def _try(lines: Lines, dialect: Dialect, options: ReadOptions) -> tuple[tuple[float, ...], Layout]:
    sample = list(_sample(lines, dialect))
    rows = [row for row, _ in sample]
    if not filled_rows(rows):
        return (), Layout(dialect, [], 0, 0)
    if options.header:
        at = find_header(rows, options.columns)
        header, first_row = sample[at]
        body = rows[at + 1 :]
    else:
        at, header, first_row, body = 0, [], 0, rows
    widths = [len(row) for row in body if used_width(row)] or [len(header)]
    if options.header:
        header = header[: max(used_width(header), mode(widths))]
    else:
        header = [""] * mode(widths)
    fit = widths.count(len(header)) / len(widths)
    named = names_any(header, options.columns)
    score = (named, len(header) > 1 and fit >= 0.5, fit, len(header))
    return score, Layout(dialect, header, filled_rows(rows[:at]), first_row)
