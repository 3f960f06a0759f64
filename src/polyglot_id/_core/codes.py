"""The forms that `codes=` gives a language in, and each language's name for itself."""

from __future__ import annotations

from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from polyglot_id.errors import unknown_name
from polyglot_id.languages import UNDETERMINED, find_tag, language_name

TABLE = Path(__file__).parents[1] / "data" / "codes.tsv"
USUAL_CODES = "bcp47"
CODES = (USUAL_CODES, "iso639-3", "marc", "flores", "langdetect")

_MISCELLANEOUS = "mis"
_FLORES_SCRIPTS = {"Hans": "Hani", "Hant": "Hani", "Kore": "Hang"}
_LANGDETECT_CHINESE = {"Hans": "zh-cn", "Hant": "zh-tw"}


class Forms(NamedTuple):
    """A line of the table, after the language's code. `scripts/make_code_table.py` writes it."""

    iso639_3: str = ""
    """Empty if it is the code itself."""
    marc: str = ""
    """Its own, or else its macrolanguage's."""
    flores: str = ""
    """Empty if it is the ISO 639-3 code."""
    langdetect: str = ""
    """Its macrolanguage, if langdetect has that."""
    scripts: str = ""
    """Those that it is known to be written in, separated by `|`."""
    native_name: str = ""


@cache
def _table() -> dict[str, Forms]:
    rows = (line.split("\t") for line in TABLE.read_text("utf-8").splitlines()[1:])
    return {code: Forms(*cells) for code, *cells in rows}


def checked_codes(codes: str | None) -> str | None:
    """A user's `codes=`, or None for the usual ones."""
    if codes is not None and codes not in CODES:
        raise unknown_name("form of codes", codes, CODES)
    return None if codes == USUAL_CODES else codes


@lru_cache(maxsize=8192)
def code_in(codes: str, language: str, script: str | None) -> str:
    """How the form `codes` writes a language in a script.

    >>> [code_in(codes, "zh", "Hant") for codes in CODES[1:]]
    ['zho', 'chi', 'cmn_Hani', 'zh-tw']
    """
    if language == UNDETERMINED:
        return language
    forms = _table().get(language, Forms())
    if codes == "marc":
        is_private = language_name(language) == language  # such as a label of the user's own
        return forms.marc or (language if is_private else _MISCELLANEOUS)
    if codes == "langdetect":
        if (forms.langdetect or language) == "zh":
            return _LANGDETECT_CHINESE.get(script or "", "zh-cn" if language == "zh" else language)
        return forms.langdetect or language
    code = forms.iso639_3 or language
    if codes == "flores":
        code = forms.flores or code
        return f"{code}_{_FLORES_SCRIPTS.get(script, script)}" if script else code
    return code


def codes_in(codes: str, language: str) -> set[str]:
    """How the form `codes` writes a language, in each script that it is known to have."""
    scripts = _table().get(language, Forms()).scripts.split("|")
    return {code_in(codes, language, script or None) for script in scripts}


def native_name(code: str) -> str:
    """What a language's speakers call it, or its English name if we don't know."""
    language = tag.language if (tag := find_tag(code)) else code
    return _table().get(language, Forms()).native_name or language_name(code)
