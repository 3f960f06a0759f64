"""The nested fields of an OpenAlex work, whether parsed or still JSON text."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from polyglot_id.errors import needs_extra

_PLACES_A_WORD = 4  # only later places are sorted; of 50 abstracts, the most needed 2.5
_START_OF_AN_OBJECT = re.compile(r'\s*\{\s*(?:"|$)')


class DamagedFieldError(ValueError):
    """Text that starts as a JSON object, but is cut short or otherwise broken."""


def abstract_text(index: Any) -> str | None:
    """The text of an `abstract_inverted_index`, which gives each word's positions.

    >>> abstract_text({"to": [0, 4], "be": [1, 5], "or": [2], "not": [3]})
    'to be or not to be'
    """
    index = _parsed(index) or {}
    if isinstance(index, list):  # Arrow gives a map as pairs, and Polars 1 as structs
        pairs: list[Any] = [pair.values() if isinstance(pair, dict) else pair for pair in index]
        index = dict(pairs)
    if isinstance(index.get("InvertedIndex"), dict):  # the form in early snapshots
        index = index["InvertedIndex"]
    words = [""] * (_PLACES_A_WORD * len(index))
    beyond = []
    for word, places in index.items():
        for place in () if places is None else places:  # pandas gives NumPy arrays
            try:
                words[place] = word
            except IndexError:
                beyond.append((place, word))
    return " ".join([*filter(None, words), *(word for _, word in sorted(beyond))]) or None


def source_name(location: Any) -> str | None:
    """The name of the journal, or other source, in a `primary_location`."""
    source = (_parsed(location) or {}).get("source") or {}
    name: str | None = source.get("display_name")
    return name


def _parsed(value: Any) -> Any:
    if isinstance(value, float):  # NaN, a dataframe's missing value
        return None
    if not isinstance(value, str):
        return value
    try:
        return _json_decoder()(value.strip().encode(errors="replace") or b"null")
    except ValueError as error:
        if _START_OF_AN_OBJECT.match(value):
            raise DamagedFieldError from error
        raise


@cache
def _json_decoder() -> Callable[[bytes], Any]:
    with needs_extra("files"):
        from polyglot_id.tables.json_values import decode_json
    return decode_json
