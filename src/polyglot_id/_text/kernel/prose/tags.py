"""HTML and XML: tags, comments, and the elements that hold code."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import is_among, is_either
from polyglot_id._native.compiler.language import inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.ascii import (
    APOSTROPHE,
    BANG,
    DASH,
    GREATER,
    LESS,
    OPEN,
    OPEN_BRACKET,
    QUOTE,
    SLASH,
    STAR,
    among_names,
    byte_at,
    is_letter,
    is_lower,
    is_wide,
    name_at,
    packed,
    run_end,
)
from polyglot_id._text.kernel.bytewise import SPACE, finder

_CDATA = packed("cdata")
_CODE_WINDOW = 256
_MOST_BARE_WORDS = 3  # before a tag's first attribute with a value
_runs_code = among_names("script style")
_shows_code = among_names("code kbd samp math svg")
_holds_words = among_names(
    "a b big button center dd del div dt em font h i ins label li mark option p pre q s small span "
    "strong sub sup td th title u"
)
_opens_tag = is_among(b"/!?")
_next_in_tag, _next_angle, _next_less = finder(b"<>= "), finder(b"<>"), finder(b"<")
_next_quote, _next_apostrophe = finder(b'"'), finder(b"'")
_next_code_sign = finder(b"{=(")


@inlined
def _is_in_sentence(text: Bytes, at: int) -> bool:
    """Whether a word and a space come just before `at`."""
    last = byte_at(text, at - 2)
    return byte_at(text, at - 1) == SPACE and (is_letter(last) or last > 0x7F)


@inlined
def _opens_comment(text: Bytes, at: int) -> bool:
    return byte_at(text, at + 1) == BANG and byte_at(text, at + 2) == byte_at(text, at + 3) == DASH


@inlined
def _comment_end(text: Bytes, at: int) -> int:
    """One that never closes was cut off, or else is only mentioned."""
    may_be_mention, end = _is_in_sentence(text, at), _next_angle(text, at + 4)
    while end < len(text):
        if text[end] == GREATER and text[end - 1] == text[end - 2] == DASH:
            return end + 1
        if may_be_mention and text[end] == LESS and _opens_comment(text, end):
            return at  # stopping at the next one keeps the search linear
        end = _next_angle(text, end + 1)
    return at if may_be_mention else end


@inlined
def _tag_end(text: Bytes, at: int) -> int:
    """Where the tag at `at` ends, or else `at`: `<see you there>` and `a<b` are text."""
    is_tag, has_value, spaces = _opens_tag(byte_at(text, at + 1)), False, 0
    name, end = name_at(text, at + 1 + is_tag)
    if not name:
        return at
    end = _next_in_tag(text, end)
    while end < len(text) and not is_either(text[end], LESS, GREATER):
        mark = byte_at(text, end + 1)
        if text[end] == SPACE:
            spaces += is_letter(mark) or is_wide(mark)
        elif is_either(mark, QUOTE, APOSTROPHE) and (is_tag or spaces <= 2 * _MOST_BARE_WORDS):
            end = _next_quote(text, end + 2) if mark == QUOTE else _next_apostrophe(text, end + 2)
            is_tag = has_value = True
        else:
            is_tag |= 0 < spaces <= _MOST_BARE_WORDS and text[end - 1] != SPACE
        end = _next_in_tag(text, end + 1)
    if byte_at(text, end) != GREATER:  # a tag that is cut off needs an attribute to count
        return end if has_value else at
    return end + 1 if is_tag or spaces == 0 or text[end - 1] == SLASH else at


@inlined
def _looks_like_code(text: Bytes, start: int) -> bool:
    window = text[start : min(start + _CODE_WINDOW, len(text))]
    first = 0
    while first < len(window) and window[first] <= SPACE:
        first += 1
    if byte_at(window, first) == SLASH and is_either(byte_at(window, first + 1), SLASH, STAR):
        return True
    signs, at = 0, _next_code_sign(window, 0)
    while at < len(window) and signs < 2:
        signs += window[at] != OPEN or byte_at(window, at - 1) > SPACE
        at = _next_code_sign(window, at + 1)
    return signs == 2


@inlined
def _code_end(text: Bytes, at: int, end: int, name: int) -> int:
    """Where the code after the tag from `at` to `end` ends, or `end` if the tag is only mentioned.

    A script runs to its closing tag whatever it says, or to the end of a page that is cut off.
    """
    is_running = _runs_code(name) and not _is_in_sentence(text, at) and _looks_like_code(text, end)
    close = _next_less(text, end)
    while close < len(text):
        closes = byte_at(text, close + 1) == SLASH
        if name_at(text, close + 1 + closes)[0] == name and (closes or not is_running):
            return close if closes else end  # stopping at the next one keeps the search linear
        close = _next_less(text, close + 1)
    return close if is_running else end


@inlined
def _setting_end(text: Bytes, end: int, name: int) -> int:
    """Past the one word in `<status>sent</status>`, if that is what follows `end`."""
    close = name_at(text, end)[1]
    is_closed = byte_at(text, close) == LESS and byte_at(text, close + 1) == SLASH
    is_setting = is_closed and is_lower(text[end]) and name_at(text, close + 2)[0] == name
    return close if is_setting else end


@inlined
def element_end(text: Bytes, at: int, keeps_code: bool) -> int:
    """The end of the markup that opens at the `<` at `at`, with any code that it holds, or `at`."""
    if _opens_comment(text, at):
        return _comment_end(text, at)
    if byte_at(text, at + 1) == BANG and byte_at(text, at + 2) == OPEN_BRACKET:
        name, end = name_at(text, at + 3)
        return run_end(text, end, OPEN_BRACKET) if name == _CDATA else at
    name, end = name_at(text, at + 1)[0], _tag_end(text, at)
    if end == at or not name or text[end - 2] == SLASH:
        return end
    if _runs_code(name) or (_shows_code(name) and not keeps_code):
        return _code_end(text, at, end, name)
    return end if keeps_code or _holds_words(name) else _setting_end(text, end, name)
