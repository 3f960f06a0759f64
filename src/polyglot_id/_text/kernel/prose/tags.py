"""HTML and XML: tags, comments, and the elements that hold code."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import is_among
from polyglot_id._native.compiler.language import inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.ascii import (
    BANG,
    DASH,
    EQUALS,
    GREATER,
    LESS,
    QUOTE,
    SLASH,
    byte_at,
    name_at,
    packed,
)
from polyglot_id._text.kernel.bytewise import SPACE, finder

_runs_code = is_among(map(packed, ("script", "style")))
_shows_code = is_among(map(packed, ("code", "math", "svg")))
_opens_tag = is_among(b"/!?")
_is_code_sign = is_among(b"{=;(")
_next_in_tag, _next_quote = finder(b"<>= "), finder(b'"')
_next_less, _next_greater = finder(b"<"), finder(b">")
_CODE_WINDOW = 256


@inlined
def _comment_end(text: Bytes, at: int) -> int:
    end = _next_greater(text, at + 4)
    while end < len(text) and not text[end - 1] == text[end - 2] == DASH:
        end = _next_greater(text, end + 1)
    return min(end + 1, len(text))


@inlined
def tag_end(text: Bytes, at: int) -> int:
    """Where the tag or comment at the `<` at `at` ends; `at` if there is none."""
    first = byte_at(text, at + 1)
    if first == BANG and byte_at(text, at + 2) == byte_at(text, at + 3) == DASH:
        return _comment_end(text, at)
    name, end = name_at(text, at + 1)
    is_tag, has_spaces, has_value = _opens_tag(first), False, False
    if not (name or is_tag):
        return at
    end = _next_in_tag(text, end)
    while end < len(text) and text[end] != GREATER:
        if text[end] == LESS:
            return at
        is_tag, has_spaces = is_tag | (text[end] == EQUALS), has_spaces | (text[end] == SPACE)
        if text[end] == EQUALS and byte_at(text, end + 1) == QUOTE:
            end, has_value = _next_quote(text, end + 2), True
        end = _next_in_tag(text, end + 1)
    if end == len(text):  # a tag that is cut off needs an attribute to count
        return end if has_value else at
    # "<see you there>" is text.
    return end + 1 if is_tag or not has_spaces or text[end - 1] == SLASH else at


@inlined
def _looks_like_code(text: Bytes, at: int) -> bool:
    signs = 0
    for place in range(at, min(at + _CODE_WINDOW, len(text))):
        signs += _is_code_sign(text[place])
    return signs >= 2


@inlined
def content_end(text: Bytes, at: int, end: int) -> int:
    """For the tag from `at` to `end`: where its content ends if that is code, or else `end`.

    A script runs to its closing tag whatever it says, or to the end of a page that is cut off.
    """
    name = name_at(text, at + 1)[0]
    if not (_runs_code(name) or _shows_code(name)) or text[end - 2] == SLASH:
        return end
    is_running = _runs_code(name) and _looks_like_code(text, end)
    close = _next_less(text, end)
    while close < len(text):
        closes = byte_at(text, close + 1) == SLASH
        if name_at(text, close + 1 + closes)[0] == name and (closes or not is_running):
            # Otherwise the tag was only mentioned. Stopping here keeps the search linear.
            return close if closes else end
        close = _next_less(text, close + 1)
    return close if is_running else end
