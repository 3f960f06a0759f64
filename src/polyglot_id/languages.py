"""Language codes, their English names and the other ways to spell them.

The table is `data/languages.tsv`, which `scripts/make_language_table.py` writes.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from polyglot_id.errors import unknown_name

UNDETERMINED = "und"
"""The code for no language."""

_Script = TypeVar("_Script", bound=str | None)

# Codes that users and detectors give to a group of languages that we tell apart.
_GROUPS = {"no": ("nb", "nn"), "sh": ("bs", "hr", "sr", "cnr")}
_HAN = ("Hans", "Hant")
# ISO 15924 codes that stand for several scripts, or for a style of one.
_SCRIPT_PARTS = {
    "Hani": _HAN,
    "Hrkt": ("Hira", "Kana"),
    "Jpan": ("Hira", "Kana", *_HAN),
    "Kore": ("Hang", *_HAN),
    "Aran": ("Arab",),
    "Cyrs": ("Cyrl",),
    **dict.fromkeys(("Latf", "Latg"), ("Latn",)),
    **dict.fromkeys(("Syre", "Syrj", "Syrn"), ("Syrc",)),
}
# Chinese locales name their script by a region. Elsewhere a region is no safe guide to it.
_CHINESE_SCRIPTS = {
    **dict.fromkeys(("cn", "sg", "my", "chs"), "Hans"),
    **dict.fromkeys(("tw", "hk", "mo", "cht"), "Hant"),
}
# Subtags, and then a locale's encoding, as in de_DE.UTF-8.
_TAG = r"(?a)([a-z]{1,3}(?:[-_][a-z0-9]{1,8})*)(?:\.[\w-]+)?"


class Tag(NamedTuple):
    """A language code and, where one was given, an ISO 15924 script code."""

    language: str
    script: str | None = None


class _Row(NamedTuple):
    """A line of the table. Lists are separated by `|`."""

    code: str
    name: str
    spellings: str = ""
    wider: str = ""
    """What a model may call it if it doesn't tell it from its relatives: `ar` for `apc`."""
    members: str = ""
    """What a code such as `qu` stands for. `ar` has none: it means Standard Arabic."""


@cache
def _lines() -> dict[str, str]:
    table = Path(__file__).parent / "data" / "languages.tsv"
    return dict(line.split("\t", 1) for line in table.read_text("utf-8").splitlines()[1:])


def _row(code: str) -> _Row:
    return _Row(code, *_lines().get(code, code).split("\t"))


def _items(cell: str) -> list[str]:
    return cell.split("|") if cell else []


@cache
def _codes_by_spelling() -> dict[str, str]:
    return {
        spelling.casefold(): row.code
        for row in map(_row, _lines())
        for spelling in (row.code, row.name, *_items(row.spellings))
    }


@lru_cache(maxsize=4096)
def find_tag(spelling: str) -> Tag | None:
    """Read a language as people write it, or return None if it is not one.

    >>> [find_tag(spelling).language for spelling in ("deu", "DE", "de-AT", "German", "iw")]
    ['de', 'de', 'de', 'de', 'he']
    >>> find_tag("srp_Latn")
    Tag(language='sr', script='Latn')
    """
    folded = spelling.strip().casefold()
    if folded in _lines():
        return Tag(folded)
    codes = _codes_by_spelling()
    if folded in codes:
        return Tag(codes[folded])
    match = re.fullmatch(_TAG, folded)
    subtags = re.split("[-_]", match[1]) if match else []
    # The language may take up to three subtags: zh-yue is Cantonese, and zh-min-nan is Min Nan.
    language = next(filter(None, (codes.get("-".join(subtags[:n])) for n in (3, 2, 1))), None)
    if language is None:
        return None
    scripts = [subtag.title() for subtag in subtags if len(subtag) == 4 and subtag.isalpha()]
    if language == "zh":
        scripts += filter(None, map(_CHINESE_SCRIPTS.get, subtags))
    return Tag(language, *scripts[:1])


def parse_tag(spelling: str) -> Tag:
    """As `find_tag`, but an unknown language raises an error that names the near matches."""
    if not isinstance(spelling, str):
        raise TypeError(f"A language is a string such as 'en', not {spelling!r}.")
    if tag := find_tag(spelling):
        return tag
    raise unknown_name("language", spelling, _well_known_spellings())


def _well_known_spellings() -> list[str]:
    """Thousands of rare codes lie one letter from any typo, so suggestions leave them out."""
    rows = [row for row in map(_row, _lines()) if any(map(str.isalpha, _items(row.spellings)))]
    return [word for row in rows for word in (row.code, row.name)]


def language_name(code: str) -> str:
    """The English name of a language in any spelling, or the code itself if it has none."""
    if code not in _lines() and (tag := find_tag(code)):
        code = tag.language
    return _row(code).name


def covered_codes(code: str) -> tuple[str, ...]:
    """The codes that a user means by `code`: `no` also means `nb` and `nn`."""
    return (code, *(_GROUPS.get(code) or _items(_row(code).members)))


def answering_codes(code: str, known: Collection[str]) -> list[str]:
    """Which of a model's codes, `known`, it gives to text in the language `code`.

    >>> answering_codes("apc", ["ar", "en"]), answering_codes("apc", ["apc", "ar"])
    (['ar'], ['apc'])
    """
    return (
        [covered for covered in covered_codes(code) if covered in known]
        or [wider for wider in _items(_row(code).wider) if wider in known]
        or [other for other in _narrower_codes().get(code, ()) if other in known]
    )


@cache
def _narrower_codes() -> dict[str, list[str]]:
    narrower: dict[str, list[str]] = {}
    for row in (_row(code) for code, line in _lines().items() if line.count("\t") > 1):
        narrower.setdefault(row.wider, []).append(row.code)
    return narrower


@lru_cache(maxsize=4096)
def is_spelling_of(spelling: str, language: str, script: str | None) -> bool:
    """Whether an answer is what `spelling` asks for. This is the rule of `Detection ==`.

    >>> [is_spelling_of(spelling, "zh", "Hans") for spelling in ("Chinese", "cmn_Hani", "zh-TW")]
    [True, True, False]
    """
    tag = find_tag(spelling)
    if tag is None or not (
        language in covered_codes(tag.language) or tag.language in _items(_row(language).members)
    ):
        return False
    return tag.script is None or not _script_parts(tag.script).isdisjoint(_script_parts(script))


def _script_parts(script: str | None) -> set[str]:
    return set(_SCRIPT_PARTS.get(script, [script])) if script else set()


def written_script(language: str, script: _Script) -> _Script | str:
    """What to call `script` in a text of `language`: Japanese in Han characters is `Jpan`."""
    return "Jpan" if language == "ja" and script in ("Hani", *_HAN) else script
