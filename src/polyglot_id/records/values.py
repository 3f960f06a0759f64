"""Records that are Python objects: dicts, and whatever their fields hold."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from polyglot_id.errors import DataError
from polyglot_id.records.columns import FIELDS, INVERTED_INDEX, LOCATION, find_columns, plain_name
from polyglot_id.records.openalex import DamagedFieldError, abstract_text, source_name

Reader = Callable[[Any], Any]
_NESTED: dict[str, Reader] = {INVERTED_INDEX: abstract_text, LOCATION: source_name}
Record = list[str]
"""A title, an abstract and a journal name, trimmed. A missing one is empty."""


def read_dicts(
    rows: Sequence[dict[Any, Any]], columns: Mapping[str, str | None] | None, damaged: list[str]
) -> list[Record]:
    """Each broken field adds its name to `damaged`."""
    keys = rows[0] if len(rows) == 1 else dict.fromkeys(chain.from_iterable(rows))
    sources = _sources(tuple(keys), tuple(columns.items()) if columns else ())
    records = []
    for row in rows:
        record = ["", "", ""]
        for field, name, read in sources:
            text = field_text(name, read, row.get(name), damaged)
            if text and not record[field]:
                record[field] = text if text.isascii() else without_surrogates(text)
        records.append(record)
    return records


@lru_cache(maxsize=64)  # matching the names takes longer than answering a record
def _sources(
    keys: tuple[Any, ...], columns: tuple[tuple[str, str | None], ...]
) -> list[tuple[int, str, Reader | None]]:
    """The keys to read, each with the number of its field."""
    found = find_columns([key for key in keys if isinstance(key, str)], dict(columns))
    return [
        (number, name, nested_reader(name))
        for number, field in enumerate(FIELDS)
        for name in found[field]
    ]


def rows_of(data: Mapping[str, Any]) -> list[Any]:
    """A page of the OpenAlex API's results, a sequence for each column, or else one record."""
    if isinstance(data.get("results"), list):
        return list(data["results"])
    for value in data.values():
        if type(value) is str or not (isinstance(value, list | tuple) or np.ndim(value)):
            return [data]
    if len(set(map(len, data.values()))) > 1:
        raise DataError(f"The columns {', '.join(data)} must be of one length.")
    return [dict(zip(data, row, strict=True)) for row in zip(*data.values(), strict=True)]


def nested_reader(name: str) -> Reader | None:
    """What gets the text out of this column, if it is one of OpenAlex's nested ones."""
    return _NESTED.get(plain_name(name))


def field_text(name: str, read: Reader | None, value: Any, damaged: list[str]) -> str:
    """A value as trimmed text. A broken one is empty, and adds its column's name to `damaged`."""
    if read is None and type(value) is str:
        return value.strip()
    try:
        return (_flat_text(read(value) if read else value) or "").strip()
    except DamagedFieldError:
        damaged.append(name)
        return ""
    except (AttributeError, TypeError, ValueError) as error:
        expected = "JSON in OpenAlex's form" if read else "text"
        raise DataError(
            f"The column {name!r} must hold {expected}, not {repr(value)[:80]}. "
            "Correct that record, or name another column."
        ) from error


def without_surrogates(text: str) -> str:
    """Arrow can't hold a lone surrogate, so it becomes `?` in any record."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode(errors="replace").decode()
    return text


def _flat_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, int | float | np.number):  # the title "1984", or NaN for no title
        return str(value) if value == value else None
    # Crossref lists a work's titles, the main one first.
    if isinstance(value, list | tuple | np.ndarray):
        return _flat_text(value[0]) if len(value) else None
    raise TypeError
