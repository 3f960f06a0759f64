"""Markdown's code: between backticks on a line, or in a fence of backticks or tildes."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import is_among, is_either
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.ascii import (
    BACKTICK,
    COLON,
    NEWLINE,
    RETURN,
    TAB,
    byte_at,
    is_letter,
    is_lower,
    is_wide,
    line_end,
    name_at,
    run_end,
)
from polyglot_id._text.kernel.bytewise import SPACE, finder

_FENCE = 3  # marks in a row
_NESTED = 4  # a fence that is indented this much more than the open one is part of the code
_is_indent = is_among(b" \t>")
_next_mark, _next_backtick, _next_on_line = finder(b"`~"), finder(b"`"), finder(b"`\n")


@inlined
def _indent_of(text: Bytes, at: int) -> int:
    """The columns before `at`, or -1 if its line has text before it."""
    columns = 0
    while _is_indent(byte_at(text, at - 1)):
        at, columns = at - 1, columns + (_NESTED if text[at - 1] == TAB else 1)
    return columns if byte_at(text, at - 1) == NEWLINE else -1


@inlined
def _ends_line(text: Bytes, at: int) -> bool:
    return is_either(byte_at(text, run_end(text, at, SPACE)), NEWLINE, RETURN)


@compiled_once
def _fence_end(text: Bytes, at: int, opened: int) -> int:
    """The end of the marks that close the fence that opens a line at `at`, or -1."""
    indent, close = _indent_of(text, at), _next_mark(text, opened)
    while close < len(text):
        end = run_end(text, close, text[close])
        if text[close] == text[at] and end - close >= opened - at:
            closing_indent = _indent_of(text, close)
            is_attached = closing_indent < 0 and text[close - 1] > SPACE and _ends_line(text, end)
            if is_attached or 0 <= closing_indent < indent + _NESTED:
                return end
        close = _next_mark(text, end)
    return -1


@inlined
def _loose_fence_end(text: Bytes, opened: int) -> int:
    """In chat, a fence may open and close anywhere on a line."""
    close = _next_backtick(text, opened)
    while close < len(text) and run_end(text, close, BACKTICK) - close < _FENCE:
        close = _next_backtick(text, close + 1)
    return run_end(text, close, BACKTICK) if close < len(text) else -1


@inlined
def _inline_code_end(text: Bytes, at: int, opened: int, close: int) -> int:
    """In don`t and п`ять a backtick is an apostrophe. Around words beyond ASCII it is a quote."""
    end = run_end(text, close, BACKTICK)
    before, after = byte_at(text, at - 1), byte_at(text, end)
    # Scripts of three bytes a letter run up against code with no space.
    follows_letter = is_letter(before) or 0xC3 <= byte_at(text, at - 2) < 0xE0
    if end - close != opened - at or follows_letter or is_letter(after) or 0xC3 <= after < 0xE0:
        return at
    if (text[opened] == SPACE) != (text[close - 1] == SPACE):
        return at
    for place in range(opened, close):
        if is_wide(text[place]):
            return at
    return end


@inlined
def backticks_end(text: Bytes, at: int, keeps_code: bool) -> int:
    """The end of the code that the backticks at `at` open, or else `at`."""
    opened = run_end(text, at, BACKTICK)
    close = _next_on_line(text, opened)
    if opened - at < _FENCE:
        return at if keeps_code else _inline_code_end(text, at, opened, close)
    named = name_at(text, opened)[1]
    if keeps_code:
        return named if _ends_line(text, named) else opened
    if byte_at(text, close) == NEWLINE:
        if _indent_of(text, at) >= 0:
            end = _fence_end(text, at, opened)
            return end if end >= 0 else len(text)  # the text was cut off
        if named == opened and byte_at(text, opened) == SPACE and not _ends_line(text, opened):
            return at  # the marks are only mentioned
    return max(_loose_fence_end(text, opened), at)


@inlined
def tildes_end(text: Bytes, at: int, keeps_code: bool) -> int:
    """Likewise. Tildes also underline titles, part paragraphs and decorate greetings."""
    opened = run_end(text, at, text[at])
    if opened - at < _FENCE or _indent_of(text, at) < 0:
        return at
    name = run_end(text, opened, SPACE)
    named = name_at(text, name)[1]
    is_named = is_lower(byte_at(text, name))
    if not _ends_line(text, named) or (named > name and not is_named):
        return at
    if keeps_code:
        return named
    if is_named:
        end = _fence_end(text, at, opened)
        return end if end >= 0 else len(text)
    above = byte_at(text, at - 2 - (byte_at(text, at - 2) == RETURN))
    has_code_below = not is_either(byte_at(text, line_end(text, at) + 1), NEWLINE, RETURN)
    is_set_off = byte_at(text, at - 1) == NEWLINE and is_either(above, NEWLINE, COLON)
    is_fence = opened - at == _FENCE and is_set_off and has_code_below
    return max(_fence_end(text, at, opened), at) if is_fence else at
