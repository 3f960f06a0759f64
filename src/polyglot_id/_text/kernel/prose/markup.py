"""Blank whatever a pair of marks encloses as code or as a formula, and the marks of markup."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import is_either
from polyglot_id._native.compiler.language import compiled_once
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.ascii import (
    BACKSLASH,
    BACKTICK,
    DOLLAR,
    LESS,
    TILDE,
    WAS_MARKUP,
    blank,
    run_end,
)
from polyglot_id._text.kernel.bytewise import finder
from polyglot_id._text.kernel.prose.fences import backticks_end, tildes_end
from polyglot_id._text.kernel.prose.tags import element_end
from polyglot_id._text.kernel.prose.tex import command_end, dollars_end

_next_opening = finder(b"<`~$\\")


@compiled_once
def blank_markup(text: Bytes, keeps_code: bool) -> None:
    """With `keeps_code`, what is shown as code loses only its marks."""
    at = _next_opening(text, 0)
    while at < len(text):
        mark = text[at]
        opened = at + 1 if is_either(mark, LESS, BACKSLASH) else run_end(text, at, mark)
        if mark == LESS:
            end = element_end(text, at, keeps_code)
        elif mark == BACKTICK:
            end = backticks_end(text, at, keeps_code)
        elif mark == TILDE:
            end = tildes_end(text, at, keeps_code)
        else:
            end = dollars_end(text, at) if mark == DOLLAR else command_end(text, at)
        if end > at:
            blank(text, at, end)
            text[at] = WAS_MARKUP
        at = _next_opening(text, max(end, opened))
