"""Language codes, their English names and the other ways to spell them.

The table is `data/languages.tsv`, which `scripts/make_language_table.py` writes.
"""

from __future__ import annotations

import re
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
_TAG = re.compile(r"([a-z]{2,3})((?:[-_][a-z0-9]{1,8})*)(?:\.[\w-]+)?", re.ASCII)


class Tag(NamedTuple):
    """A language code and, where one was given, an ISO 15924 script code."""

    language: str
    script: str | None = None


@cache
def _rows() -> list[list[str]]:
    table = Path(__file__).parent / "data" / "languages.tsv"
    return [line.split("\t") for line in table.read_text("utf-8").splitlines()[1:]]


@cache
def _names() -> dict[str, str]:
    return {code: name for code, name, _ in _rows()}


@cache
def _codes_by_spelling() -> dict[str, str]:
    spellings = [(other, code) for code, _, others in _rows() for other in others.split("|")]
    # Later entries win, so a code beats a language that is named the same: "Ga", "Mon".
    return {
        **{other.casefold(): code for other, code in spellings if other},
        **{name.casefold(): code for code, name in reversed(_names().items())},
        **{other: code for other, code in spellings if other.islower() and len(other) <= 3},
        **{code: code for code in _names()},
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
    if folded in _names():
        return Tag(folded)
    if code := _codes_by_spelling().get(folded):
        return Tag(code)
    match = _TAG.fullmatch(folded)
    if match is None or match[1] == folded or (tag := find_tag(match[1])) is None:
        return None
    subtags = re.split("[-_]", match[2])
    scripts = [subtag.title() for subtag in subtags if len(subtag) == 4 and subtag.isalpha()]
    if tag.language == "zh":
        scripts += filter(None, map(_CHINESE_SCRIPTS.get, subtags))
    return Tag(tag.language, *scripts[:1])


def parse_tag(spelling: str) -> Tag:
    """As `find_tag`, but an unknown language raises an error that names the near matches."""
    if not isinstance(spelling, str):
        raise TypeError(f"A language is a string such as 'en', not {spelling!r}.")
    if tag := find_tag(spelling):
        return tag
    raise unknown_name("language", spelling, _well_known_spellings())


def _well_known_spellings() -> list[str]:
    """Thousands of rare codes lie one letter from any typo, so suggestions leave them out."""
    return [word for code, name, others in _rows() if others for word in (code, name)]


def language_name(code: str) -> str:
    """The English name of a language, or the code itself if it has none."""
    return _names().get(code, code)


def covered_codes(code: str) -> tuple[str, ...]:
    """The codes that a user means by `code`: `no` also means `nb` and `nn`."""
    return (code, *_GROUPS.get(code, ()))


@lru_cache(maxsize=4096)
def is_spelling_of(spelling: str, language: str, script: str | None) -> bool:
    """Whether an answer is what `spelling` asks for. This is the rule of `Detection ==`.

    >>> [is_spelling_of(spelling, "zh", "Hans") for spelling in ("Chinese", "cmn_Hani", "zh-TW")]
    [True, True, False]
    """
    tag = find_tag(spelling)
    if tag is None or language not in covered_codes(tag.language):
        return False
    return tag.script is None or not _script_parts(tag.script).isdisjoint(_script_parts(script))


def _script_parts(script: str | None) -> set[str]:
    return set(_SCRIPT_PARTS.get(script, [script])) if script else set()


def written_script(language: str, script: _Script) -> _Script | str:
    """What to call `script` in a text of `language`: Japanese in Han characters is `Jpan`."""
    return "Jpan" if language == "ja" and script in ("Hani", *_HAN) else script
