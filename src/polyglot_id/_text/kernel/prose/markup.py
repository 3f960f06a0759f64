"""Blank whatever a pair of marks encloses as code or as a formula, and the marks of markup."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import is_among, is_either
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.ascii import (
    BACKSLASH,
    BACKTICK,
    CLOSE,
    CLOSE_BRACE,
    CLOSE_BRACKET,
    DOLLAR,
    LESS,
    NEWLINE,
    OPEN,
    OPEN_BRACE,
    OPEN_BRACKET,
    TILDE,
    blank,
    byte_at,
    is_alphanumeric,
    is_digit,
    is_letter,
    is_lower,
    line_end,
    name_at,
    packed,
    run_end,
)
from polyglot_id._text.kernel.bytewise import SPACE, finder
from polyglot_id._text.kernel.prose.tags import content_end, tag_end

_FENCE = 3  # marks in a row
_BEGIN, _END = packed("begin"), packed("end")
_holds_formula = is_among(
    map(packed, "equation align eqnarray gather multline displaymath verbatim lstlisting".split())
)
_is_indent = is_among(b" \t>")
_next_opening = finder(b"<`~$\\")
_next_backtick, _next_on_line = finder(b"`"), finder(b"`\n")
_next_dollar, _next_backslash = finder(b"$"), finder(b"\\")
_next_in_argument = finder(b"{}[]\\\n")


@inlined
def _starts_line(text: Bytes, at: int) -> bool:
    while _is_indent(byte_at(text, at - 1)):
        at -= 1
    return byte_at(text, at - 1) == NEWLINE


@inlined
def _fence_end(text: Bytes, at: int, size: int) -> int:
    """The end of the next line that opens with as many of the marks at `at`, or -1."""
    line = line_end(text, at) + 1
    while line < len(text):
        while _is_indent(byte_at(text, line)):
            line += 1
        if run_end(text, line, text[at]) - line >= size:
            return run_end(text, line, text[at])
        line = line_end(text, line) + 1
    return -1


@inlined
def _code_end(text: Bytes, at: int, opened: int) -> int:
    """Markdown's code, whose backticks run from `at` to `opened`. In don`t one is an apostrophe."""
    size, close = opened - at, _next_on_line(text, opened)
    if size >= _FENCE:
        if byte_at(text, close) == NEWLINE and _starts_line(text, at):
            end = _fence_end(text, at, size)
            if end >= 0:
                return end
        close = _next_backtick(text, opened)
        while close < len(text) and run_end(text, close, BACKTICK) - close < _FENCE:
            close = _next_backtick(text, close + 1)
        is_cut_off = close == len(text) and not _starts_line(text, at)
        return opened if is_cut_off else run_end(text, close, BACKTICK)
    end = run_end(text, close, BACKTICK)
    in_word = is_letter(byte_at(text, at - 1)) or is_letter(byte_at(text, end))
    return end if end - close == size and not in_word else at


@inlined
def _tilde_fence_end(text: Bytes, at: int, opened: int) -> int:
    """Tildes also underline titles and part paragraphs, but then have no text right below."""
    below, follows_gap = line_end(text, at) + 1, byte_at(text, at - 2) <= SPACE
    has_name = is_letter(byte_at(text, run_end(text, opened, SPACE)))
    if opened - at != _FENCE or byte_at(text, at - 1) != NEWLINE:
        return at
    is_fence = has_name or (follows_gap and byte_at(text, below) >= SPACE)
    return max(_fence_end(text, at, _FENCE), at) if is_fence else at


@inlined
def _formula_end(text: Bytes, at: int, opened: int) -> int:
    """TeX's dollars hug their formula, and prices have digits beside them."""
    close = _next_dollar(text, opened)
    end = run_end(text, close, DOLLAR)
    if opened - at > 2 or end - close != opened - at or is_alphanumeric(byte_at(text, at - 1)):
        return at
    hugs = byte_at(text, opened) > SPACE and text[close - 1] > SPACE
    is_inline = hugs and line_end(text[:close], at) == close
    is_price = is_digit(byte_at(text, end))
    return end if (is_inline or opened - at == 2) and not is_price else at


@inlined
def _bracketed_formula_end(text: Bytes, at: int, closing: int) -> int:
    close = _next_backslash(text, at + 2)
    while close < len(text) and not is_either(byte_at(text, close + 1), closing, text[at + 1]):
        close = _next_backslash(text, close + 2)
    return close + 2 if byte_at(text, close + 1) == closing else at


@inlined
def _environment_end(text: Bytes, at: int, name: int) -> int:
    """The next `\\end` of an environment, unless another of its kind begins first."""
    close = _next_backslash(text, at)
    while close < len(text):
        command, after = name_at(text, close + 1)
        if is_either(command, _BEGIN, _END) and name_at(text, after + 1)[0] == name:
            return close if command == _END else at
        close = _next_backslash(text, close + 1)
    return at


@inlined
def _command_end(text: Bytes, at: int) -> int:
    """A TeX command, with its options and those arguments that are names rather than prose."""
    following = byte_at(text, at + 1)
    if is_either(following, OPEN, OPEN_BRACKET):
        return _bracketed_formula_end(text, at, CLOSE if following == OPEN else CLOSE_BRACKET)
    command, end = name_at(text, at + 1)
    if command and byte_at(text, at - 1) == OPEN_BRACE:  # a setting, as in {\i1} or {\bf bold}
        while byte_at(text, end) > SPACE and not is_either(text[end], OPEN_BRACE, CLOSE_BRACE):
            end += 1
        text[at - 1] = SPACE
        return end + (byte_at(text, end) != NEWLINE)
    if command == 0 or not is_either(byte_at(text, end), OPEN_BRACE, OPEN_BRACKET):
        return at
    environment = name_at(text, end + 1)[0]
    if command == _BEGIN and _holds_formula(environment):
        return _environment_end(text, end, environment)
    while is_either(byte_at(text, end), OPEN_BRACE, OPEN_BRACKET):
        close = _next_in_argument(text, end + 1)
        is_prose = text[end] == OPEN_BRACE and not is_lower(byte_at(text, end + 1))
        for place in range(end, close):
            is_prose |= text[end] == OPEN_BRACE and (text[place] == SPACE or text[place] > TILDE)
        if is_prose or not is_either(byte_at(text, close), CLOSE_BRACE, CLOSE_BRACKET):
            if byte_at(text, close) == CLOSE_BRACE:
                text[close] = SPACE
            return end + 1
        end = close + 1
    return end


@compiled_once
def blank_markup(text: Bytes, keeps_code: bool) -> None:
    """With `keeps_code`, Markdown's code loses only its marks."""
    at = _next_opening(text, 0)
    while at < len(text):
        mark = text[at]
        opened = at + 1 if is_either(mark, LESS, BACKSLASH) else run_end(text, at, mark)
        if mark == LESS:
            end = tag_end(text, at)
            end = content_end(text, at, end) if end > at else at
        elif mark == BACKTICK and keeps_code:
            end = name_at(text, opened)[1] if opened - at >= _FENCE else at
        elif mark == BACKTICK:
            end = _code_end(text, at, opened)
        elif mark == TILDE:
            end = _tilde_fence_end(text, at, opened) if opened - at >= _FENCE else at
        else:
            end = _formula_end(text, at, opened) if mark == DOLLAR else _command_end(text, at)
        blank(text, at, end)
        at = _next_opening(text, max(end, opened))
