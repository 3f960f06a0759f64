"""Read a hint: a locale, a list of them or an `Accept-Language` header, from anyone."""

from __future__ import annotations

import re
from collections.abc import Collection
from itertools import islice
from typing import Any, NamedTuple

from polyglot_id.languages import answering_codes, find_tag

MOST_LANGUAGES = 8
LONGEST_HINT = 256
"""Characters after these are not read. A browser's header has its favourites first."""
MOST_ENTRIES = 24
# On single words, a right hint then removes three quarters of the errors, and a wrong one changes
# under 5% of the answers: see benchmarks/hints.py.
_FULL_ODDS = 45.0
_ENTRY = re.compile("[^,:]+")  # POSIX's LANGUAGE separates locales with colons
_QUALITY = re.compile(r";\s*q\s*=\s*([0-9]*\.?[0-9]+)", re.IGNORECASE)
HAN_FORMS = ("Hans", "Hant")


class Hint(NamedTuple):
    """What a request suggests about its text.

    Attributes:
        weights: Languages as the backend answers them, each with a weight above 0 and up to 1.
        chinese: `Hans` or `Hant`, for Chinese that is the same in both.
    """

    weights: tuple[tuple[str, float], ...] = ()
    chinese: str | None = None


NO_HINT = Hint()


def hint_odds(weight: float) -> float:
    """What a language's odds are multiplied by, if a hint gives it `weight`."""
    return float(_FULL_ODDS**weight)


def hint_text(hint: Any) -> str:
    """Any value as a header of bounded length. What can't be a hint is the empty string."""
    if isinstance(hint, str | bytes):
        return _clipped(hint)
    try:
        entries = islice(hint, MOST_ENTRIES)
        return _clipped(",".join([_clipped(x) for x in entries if isinstance(x, str | bytes)]))
    except Exception:  # a number, a missing value, or a collection that fails
        return ""


def _clipped(text: str | bytes) -> str:
    start = text[: LONGEST_HINT + 1]
    start = start if isinstance(start, str) else start.decode("latin-1")
    # A tag that was cut short could name another language.
    return start if len(start) <= LONGEST_HINT else start.rpartition(",")[0]


def parse_hint(hint: object, known: Collection[str]) -> Hint:
    """Read `hint` for a backend that answers with the codes `known`. It never raises.

    >>> parse_hint("zh-TW, no;q=0.5, *;q=0.1", {"zh", "nb", "nn", "en"})
    Hint(weights=(('zh', 1.0), ('nb', 0.5), ('nn', 0.5)), chinese='Hant')
    """
    entries = map(_entry, _ENTRY.findall(hint_text(hint))[:MOST_ENTRIES])
    wanted = sorted((entry for entry in entries if entry[1]), key=lambda entry: -entry[1])
    weights: dict[str, float] = {}
    for locale, weight in wanted:
        for code in _codes(locale, known):
            weights.setdefault(code, weight)
    chinese = _chinese([locale for locale, _ in wanted])
    return Hint(tuple(islice(weights.items(), MOST_LANGUAGES)), chinese)


def _entry(entry: str) -> tuple[str, float]:
    locale = entry.partition(";")[0].partition("@")[0].strip()  # de_DE@euro
    quality = _QUALITY.search(entry)
    return locale, round(min(float(quality[1]), 1.0), 3) if quality else 1.0


def _codes(locale: str, known: Collection[str]) -> list[str]:
    if locale in known:
        return [locale]
    tag = find_tag(locale)
    return answering_codes(tag.language, known) if tag else []


def _chinese(locales: list[str]) -> str | None:
    """The first locale that says so itself, such as `zh-TW`, or else a region, as in `en-TW`."""
    tags = list(filter(None, map(find_tag, locales)))
    regions = (re.sub("^[A-Za-z]+", "zh", locale) for locale in locales if find_tag(locale))
    tags += filter(None, map(find_tag, regions))
    return next((tag.script for tag in tags if tag.script in HAN_FORMS), None)
