"""Tell simplified from traditional Han, for backends that answer just `zh`."""

from __future__ import annotations

from polyglot_id._native import library
from polyglot_id._text.characters import TABLE


def han_script(text: str) -> str:
    """`Hans` or `Hant`, by the first character that only one of them has. With none, `Hans`."""
    return "Hant" if library.is_traditional(TABLE, str.__str__(text)) else "Hans"
