"""The nested fields of an OpenAlex work, whether parsed or still JSON text."""

from __future__ import annotations

import json
from typing import Any

import msgspec


def abstract_text(index: Any) -> str | None:
    """The text of an `abstract_inverted_index`, which gives each word's positions.

    >>> abstract_text({"to": [0, 4], "be": [1, 5], "or": [2], "not": [3]})
    'to be or not to be'
    """
    index = _parsed(index) or {}
    if isinstance(index, list):  # Arrow gives a map as pairs
        index = dict(index)
    if isinstance(index.get("InvertedIndex"), dict):  # the form in early snapshots
        index = index["InvertedIndex"]
    words = {place: word for word, places in index.items() for place in places or ()}
    return " ".join(map(words.__getitem__, sorted(words))) or None


def source_name(location: Any) -> str | None:
    """The name of the journal, or other source, in a `primary_location`."""
    source = (_parsed(location) or {}).get("source") or {}
    name: str | None = source.get("display_name")
    return name


def _parsed(value: Any) -> Any:
    if isinstance(value, float):  # NaN, a dataframe's missing value
        return None
    if isinstance(value, str):
        try:
            return msgspec.json.decode(value)
        except ValueError:  # a blank cell, or the half of a surrogate pair that msgspec refuses
            return json.loads(value.strip() or "null")
    return value
