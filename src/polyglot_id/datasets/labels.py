"""What a label in users' data stands for: a language, a class of their own, or neither."""

from __future__ import annotations

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from polyglot_id.languages import UNDETERMINED, Tag, find_tag

LABEL_PREFIX = "__label__"
# ISO 639's four codes for special situations, and how exports write a missing value.
_NO_LANGUAGE = {UNDETERMINED, "mis", "mul", "zxx", "n/a", "none", "null", "unknown"}
_SEPARATOR = re.compile(r"[^\w\s-]+| and ")
_BARE_CODES = re.compile(r"([a-z]{3})+|[a-z]{2,3}( +[a-z]{2,3})+")  # MARC once wrote "engfre"


@lru_cache(maxsize=4096)
def tidy(label: str) -> str:
    """A stray period or full-width letters must not make a language of their own."""
    label = label.strip().removeprefix(LABEL_PREFIX)
    plain = unicodedata.normalize("NFKC", label).strip(".,;:\"'")
    return plain if find_tag(plain) else label


def label_tag(label: str) -> Tag:
    """A label in our spelling. One that is no known language stays as it is."""
    return find_tag(label) or Tag(label)


def is_plainly_a_language(name: str) -> bool:
    """Most short words, such as `dev`, `val` and `raw`, are the code of some rare language."""
    tag = find_tag(name)
    return tag is not None and (len(tag.language) == 2 or len(name) > 3)


def names_one_language(label: str) -> bool:
    """False for a label that gives no language or several. A user's own label gives one.

    >>> [names_one_language(label) for label in ("ger", "my dialect", "zxx", "|||", "eng; fre")]
    [True, True, False, False, False]
    """
    if tag := find_tag(label):
        return tag.language not in _NO_LANGUAGE
    folded = label.casefold()
    if folded in _NO_LANGUAGE or not any(map(str.isalnum, folded)):
        return False
    parts = _SEPARATOR.split(folded)
    if _BARE_CODES.fullmatch(folded):
        codes = re.findall("[a-z]{2,3}", folded)
        parts = codes if all(map(is_plainly_a_language, codes)) else parts
    return len({tag.language for tag in map(find_tag, parts) if tag}) < 2


def rows_of_one_language(labels: Sequence[str], noun: str) -> list[int]:
    """The rows that can be learnt or scored, with a warning of any others that have a label."""
    others = {name: n for name, n in Counter(labels).most_common() if not names_one_language(name)}
    if named := [f"{name!r} ({count:,})" for name, count in others.items() if name]:
        total = sum(count for name, count in others.items() if name)
        warnings.warn(
            f"Left out {total:,} {noun} whose label is not one language: "
            f"{', '.join(named[:10])}{', ...' * (len(named) > 10)}.",
            stacklevel=3,
        )
    return [row for row, label in enumerate(labels) if label not in others]
