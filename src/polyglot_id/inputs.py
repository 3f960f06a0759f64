"""Check what users pass as text, and cut it into batches."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

import numpy as np

from polyglot_id.text.batch import MAX_CHARACTERS, Batch, StringBatch, excerpt

BATCH_ROWS = 2048


def as_text(value: object, row: int | None = None) -> str:
    """`value` as a string. A missing value is the empty string."""
    if isinstance(value, str):
        return str.__str__(value)
    if value is None or (isinstance(value, float | np.floating) and math.isnan(value)):
        return ""
    where = "The text" if row is None else f"Row {row}"
    fix = "Decode it first" if isinstance(value, bytes | bytearray) else "Pass a str or None"
    raise TypeError(f"{where} is {type(value).__name__}, not str. {fix}.")


def batches(texts: Iterable[object]) -> Iterator[Batch]:
    """Read `texts` lazily, a batch at a time."""
    if isinstance(texts, str | bytes | bytearray | Mapping) or not isinstance(texts, Iterable):
        raise TypeError(
            f"Expected a list of texts, not one {type(texts).__name__}. "
            "Use detect() for a single text, or pass [text]."
        )
    return _string_batches(iter(texts))


def _string_batches(values: Iterator[object]) -> Iterator[Batch]:
    first_row = 0
    while rows := list(islice(values, BATCH_ROWS)):
        yield StringBatch(_checked(rows, first_row))
        first_row += len(rows)


def _checked(rows: list[object], first_row: int) -> list[str]:
    texts: list[str] = rows  # type: ignore[assignment]
    try:
        # One pass in C checks both type and length.
        if max(map(str.__len__, texts)) <= MAX_CHARACTERS:
            return texts
    except TypeError:
        pass
    return [excerpt(as_text(value, row)) for row, value in enumerate(rows, first_row)]
