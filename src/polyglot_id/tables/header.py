"""The row of a sheet that holds the names of its columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from statistics import median_low

from polyglot_id.tables.columns import TEXT_COLUMNS, fold

SAMPLE_ROWS = 100
"""How many rows are looked at to find the header."""

_MOST_TITLE_ROWS = 30
_MOST_WORDS_IN_A_NAME = 3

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
    # A cell of data can read "text" too, so the rows above it must plainly be a title.
    header, like_names = rows[named], _looks_like_names(rows[named], wanted)
    above = [index for index in wide if index < named and not _is_remark(rows[index], header)]
    if not above:
        # A header may lack the name of one column, as R writes it.
        is_below_header = named and widths[named - 1] >= max(widths[named] - 1, 2)
        return named - 1 if is_below_header and not (like_names or wanted) else named
    first, is_alone = rows[above[0]], len(above) == 1
    is_set_apart = not widths[named - 1] and all(widths[named + 1 : named + 2])
    is_marked = is_set_apart or (is_alone and _has_marks_of_a_title(first, header))
    if wanted:  # the user's word is a sign in itself, so one more is enough
        is_wordy = usual_width == 1 or len(first[0].split()) > 2
        is_title = is_marked or (is_alone and is_wordy and like_names)
    else:
        is_title = is_marked and is_alone and like_names
    return named if is_title else above[0]


def _is_remark(row: Row, header: Row) -> bool:
    """A lone cell above several names, a comment, or Excel's line about the delimiter."""
    return used_width(row) == 1 and (used_width(header) > 1 or row[0].startswith(("# ", "sep=")))


def _looks_like_names(row: Row, wanted: Collection[str]) -> bool:
    """Whether it has no number and no sentence, besides the names that were asked for."""
    return all(
        len(cell.split()) <= _MOST_WORDS_IN_A_NAME and not fold(cell)[:1].isdigit()
        for cell in row
        if not names_any([cell], wanted)
    )


def _has_marks_of_a_title(row: Row, header: Row) -> bool:
    """The commas of prose, or the gaps between headings over groups of columns."""
    return (_is_spaced(row) and not _is_spaced(header)) or not all(row[1 : used_width(row)])


def _is_spaced(row: Row) -> bool:
    return any(cell.startswith(" ") for cell in row[1:])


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
