"""Check what users pass as text, and cut it into batches.

A dataframe library is never imported here: its objects exist only if the user imported it.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Iterator, Mapping, Set
from importlib.util import find_spec
from itertools import chain, islice
from typing import Any

import numpy as np

from polyglot_id._native import library
from polyglot_id._text.batch import BATCH_ROWS, Batch, StringBatch, Utf8
from polyglot_id._text.limits import MAX_CHARACTERS

_CONVERTED_ROWS = 1 << 16


class Utf8Batch(Batch):
    """Texts that lie in a buffer."""

    def __init__(self, utf8: Utf8) -> None:
        self._utf8 = utf8

    def __len__(self) -> int:
        return len(self._utf8.starts)

    def strings(self) -> list[str]:
        data, starts, ends = self._utf8
        view = data.data
        bounds = zip(starts.tolist(), ends.tolist(), strict=True)
        return [str(view[start:end], "utf-8", "replace") for start, end in bounds]

    def utf8(self) -> Utf8:
        return self._utf8


class Utf8Texts:
    """Texts that `batches` takes without decoding them. They must be valid UTF-8."""

    def __init__(self, utf8: Utf8) -> None:
        self._utf8 = utf8

    def __len__(self) -> int:
        return len(self._utf8.starts)

    def __iter__(self) -> Iterator[str]:
        return iter(Utf8Batch(self._utf8).strings())

    def batches(self, size: int) -> Iterator[Batch]:
        data, starts, ends = self._utf8
        for first in range(0, len(self), size):
            rows = slice(first, first + size)
            yield Utf8Batch(with_excerpts(Utf8(data, starts[rows], ends[rows])))


def with_excerpts(texts: Utf8) -> Utf8:
    data, starts, ends = texts
    is_long = ends - starts > MAX_CHARACTERS  # a character takes one byte or more
    if not is_long.any():
        return texts
    view = data.data
    parts = [
        library.excerpt_utf8(view[start:end], MAX_CHARACTERS) if long else view[start:end]
        for start, end, long in zip(starts.tolist(), ends.tolist(), is_long.tolist(), strict=True)
    ]
    offsets = np.cumsum([0, *map(len, parts)], dtype=np.int64)
    return Utf8(np.frombuffer(b"".join(parts), np.uint8), offsets[:-1], offsets[1:])


def _is(value: object, library: str, *classes: str) -> bool:
    module = sys.modules.get(library)
    return any(isinstance(value, getattr(module, name, ())) for name in classes)


def _is_missing(value: object) -> bool:
    if value is None or (isinstance(value, float | np.floating) and math.isnan(value)):
        return True
    pandas = sys.modules.get("pandas")
    return pandas is not None and (value is pandas.NA or value is pandas.NaT)


def as_text(value: object, row: int | None = None) -> str:
    """`value` as a string. A missing value is the empty string."""
    if isinstance(value, str):
        return str.__str__(value)
    if _is_missing(value):
        return ""
    where = "The text" if row is None else f"Row {row}"
    fix = "Decode it first" if isinstance(value, bytes | bytearray) else "Pass a str or None"
    raise TypeError(f"{where} is {type(value).__name__}, not str. {fix}.")


def row_index(texts: Any) -> Any:
    """The index of a pandas series or dataframe, or None."""
    return (
        texts.index
        if type(texts) is not list and _is(texts, "pandas", "Series", "DataFrame")
        else None
    )


def batches(texts: Iterable[object], size: int = BATCH_ROWS) -> Iterator[Batch]:
    """Read `texts` lazily, `size` at a time."""
    if type(texts) is list:
        firsts = range(0, len(texts), size)
        return (_checked(texts[first : first + size], first) for first in firsts)
    if isinstance(texts, Utf8Texts):
        return texts.batches(size)
    _refuse_table(texts, "text")
    if isinstance(texts, str | bytes | bytearray | Mapping) or not isinstance(texts, Iterable):
        raise TypeError(
            f"Expected a list of texts, not one {type(texts).__name__}. "
            "Use detect() for a single text, or pass [text]."
        )
    if (chunks := _arrow_chunks(texts)) is not None:
        return _arrow_batches(chunks, size)
    return _string_batches(_values(texts, size), size)


def column_values(hints: Any) -> Iterator[object] | None:
    """The values of a column of hints, lazily. None if `hints` is a single hint."""
    _refuse_table(hints, "hint")
    is_single = isinstance(hints, str | bytes | Set | Mapping) or getattr(hints, "ndim", 1) == 0
    if is_single or not isinstance(hints, Iterable):
        return None
    if (chunks := _arrow_chunks(hints)) is None:
        return _values(hints, BATCH_ROWS)
    return chain.from_iterable(
        chunk.slice(start, BATCH_ROWS).to_pylist()
        for chunk in chunks
        for start in range(0, len(chunk), BATCH_ROWS)
    )


def _refuse_table(column: object, kind: str) -> None:
    """A dataframe would iterate over its column names."""
    if hasattr(type(column), "columns") or hasattr(type(column), "column_names"):
        raise TypeError(
            f"Expected one column of {kind}s, not a {type(column).__name__}. Pass table['{kind}']."
        )


def _arrow_chunks(texts: Any) -> Iterable[Any] | None:
    """The Arrow arrays that hold `texts`, if it is stored as Arrow."""
    if _is(texts, "pyarrow", "Array"):
        return [texts]
    if _is(texts, "pyarrow", "ChunkedArray"):
        return list(texts.chunks)
    if _is(texts, "pandas", "Series", "Index") and getattr(texts.dtype, "storage", "") == "pyarrow":
        return _arrow_chunks(texts.array.__arrow_array__())
    if _is(texts, "polars", "Series") and not texts.dtype.is_object() and find_spec("pyarrow"):
        starts = range(0, len(texts), _CONVERTED_ROWS)
        return (texts.slice(start, _CONVERTED_ROWS).to_arrow() for start in starts)
    return None


def _arrow_batches(chunks: Iterable[Any], size: int) -> Iterator[Batch]:
    from polyglot_id._core.inputs.arrow import ArrowBatch, holds_strings

    first_row = 0
    for chunk in chunks:
        for start in range(0, len(chunk), size):
            rows = chunk.slice(start, size)
            if holds_strings(rows.type):
                yield ArrowBatch(rows)
            else:
                yield _checked(rows.to_pylist(), first_row)
            first_row += len(rows)


def _values(texts: Any, size: int) -> Iterator[object]:
    if _is(texts, "pandas", "Series", "Index"):
        texts = texts.to_numpy(object)
    if isinstance(texts, np.ndarray):  # iterating would make a NumPy scalar of each row
        starts = range(0, len(texts), size)
        return chain.from_iterable(texts[start : start + size].tolist() for start in starts)
    values: Iterator[object] = iter(texts)
    return values


def _string_batches(values: Iterator[object], size: int) -> Iterator[Batch]:
    first_row = 0
    while rows := list(islice(values, size)):
        yield _checked(rows, first_row)
        first_row += len(rows)


def _checked(rows: list[object], first_row: int) -> StringBatch:
    return StringBatch.if_plain(rows) or StringBatch(
        [as_text(value, row) for row, value in enumerate(rows, first_row)]
    )
