"""Texts as a backend that reads strings is given them, each with its script."""

from __future__ import annotations

from polyglot_id._text.batch import Batch
from polyglot_id._text.clean import clean, clean_one
from polyglot_id._text.han import han_script

# Not Cherokee: its usual letters count as capitals, and no model knows the small ones.
_CASED_SCRIPTS = frozenset(["Latn", "Cyrl", "Grek", "Armn", "Geor", "Adlm"])


def prepare(batch: Batch) -> tuple[list[str], list[str | None]]:
    """A text with no letters has the script None."""
    prepared = list(map(_finish, *clean(batch)))
    return [text for text, _ in prepared], [script for _, script in prepared]


def prepare_one(text: str) -> tuple[str, str | None]:
    return _finish(*clean_one(text))


def _finish(text: str, script: str | None) -> tuple[str, str | None]:
    if script == "Hani":
        return text, han_script(text)
    # Models that learnt from ordinary prose are confidently wrong on ALL CAPS, which may keep ß.
    if script in _CASED_SCRIPTS and (text.replace("ß", "") if "ß" in text else text).isupper():
        if "İ" in text:  # Turkish and Azerbaijani, where I is the capital of ı
            text = text.replace("İ", "i").replace("I", "ı")
        return text.lower(), script
    return text, script
