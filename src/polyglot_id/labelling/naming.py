"""The names of the added columns, which never take the place of a user's own unasked."""

from __future__ import annotations

from collections.abc import Collection

import pyarrow as pa

from polyglot_id.errors import DataError
from polyglot_id.labelling.settings import Settings
from polyglot_id.tables.columns import fold

USUAL_NAME = "language"
_SECOND_NAME = "detected_language"


def added_schema(names: Collection[str], settings: Settings) -> pa.Schema:
    """The columns to add to a table that has `names`. Databases ignore case, so this does."""
    taken = {fold(name): name for name in names}
    suffixes = settings.suffixes
    stem = settings.output_column or USUAL_NAME
    is_taken = any(fold(stem + suffix) in taken for suffix in suffixes)
    if is_taken and not (settings.output_column or settings.overwrite_column):
        stem = _SECOND_NAME
    added = pa.schema(
        (taken.get(fold(stem + end), stem + end), kind) for end, kind in suffixes.items()
    )
    check_unused(names, added, settings)
    return added


def check_unused(names: Collection[str], added: pa.Schema, settings: Settings) -> None:
    used = [name for name in added.names if name in names]
    if used and not settings.overwrite_column:
        raise DataError(
            f"There is a column {used[0]!r} already. Choose another name with --output-column, "
            "or replace it with --overwrite-column."
        )
