"""The row of a sheet that holds the names of its columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from statistics import median_low

from polyglot_id.tables.columns import TEXT_COLUMNS, fold

SAMPLE_ROWS = 100
"""How many rows are looked at to find the header."""

_MOST_TITLE_ROWS = 30

Row = Sequence[str]


def used_width(row: Row) -> int:
    """The number of cells up to the last that holds something."""
    return next((width for width in range(len(row), 0, -1) if row[width - 1].strip()), 0)


def filled_rows(rows: Sequence[Row]) -> int:
    return sum(bool(used_width(row)) for row in rows)


def names_any(row: Row, wanted: Collection[str]) -> bool:
    """Whether a cell has one of the `wanted` names, or with none wanted, a usual one."""
    return not set(map(fold, row)).isdisjoint(map(fold, wanted or TEXT_COLUMNS))


def find_header(rows: Sequence[Row], wanted: Collection[str]) -> int:
    """The index of the header among a table's first rows, which may start with a title."""
    widths = list(map(used_width, rows))
    filled = [index for index, width in enumerate(widths) if width]
    if not filled:
        return 0
    usual_width = median_low(widths[index] for index in filled[len(filled) // 2 :])
    top = [index for index in filled[:_MOST_TITLE_ROWS] if widths[index] >= min(usual_width, 2)]
    wide = [index for index in top if widths[index] >= usual_width]
    named = next((i for i in top if names_any(rows[i], wanted)), None)
    if named is None:
        return wide[0] if wide else filled[0]
    # A cell of data can read "text" too, so a full row above it must look like a title.
    for index in wide if usual_width > 1 else ():
        is_title = len(rows[index][0].split()) > 2 or not all(rows[index][1 : widths[index]])
        if index < named and not is_title and all(widths[index:named]):
            return index
    return named


def column_names(header: Row) -> list[str]:
    """Distinct names for the cells of a header: an empty or repeated one gets its position."""
    counts = Counter(header)
    names: list[str] = []
    for position, cell in enumerate(header, 1):
        name = cell
        if not cell or counts[cell] > 1:
            name = f"{cell or 'column'}_{position}"
            while name in counts:
                name += "_"
        names.append(name)
    return names
