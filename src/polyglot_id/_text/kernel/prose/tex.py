"""TeX: formulas, and commands with the names that they are given."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import is_either
from polyglot_id._native.compiler.language import inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.ascii import (
    CLOSE,
    CLOSE_BRACE,
    CLOSE_BRACKET,
    DOLLAR,
    NEWLINE,
    OPEN,
    OPEN_BRACE,
    OPEN_BRACKET,
    STAR,
    TILDE,
    among_names,
    byte_at,
    is_alphanumeric,
    is_digit,
    is_lower,
    line_end,
    name_at,
    packed,
    run_end,
)
from polyglot_id._text.kernel.bytewise import SPACE, finder

_BEGIN, _END = packed("begin"), packed("end")
_LONGEST_PLAIN_FORMULA = 12  # bytes, with no sign of mathematics among them
_holds_formula = among_names(
    "equation align eqnarray gather multline displaymath verbatim lstlisting minted tikzpicture"
)
_next_dollar, _next_backslash = finder(b"$"), finder(b"\\")
_next_operator, _next_in_argument = finder(b"\\^_={+<"), finder(b"{}[]\\\n")


@inlined
def _is_formula(inside: Bytes) -> bool:
    return len(inside) <= _LONGEST_PLAIN_FORMULA or _next_operator(inside, 0) < len(inside)


@inlined
def dollars_end(text: Bytes, at: int) -> int:
    """The end of the formula that opens at `at`, or else `at`. Prices have digits beside them."""
    opened = run_end(text, at, DOLLAR)
    close = _next_dollar(text, opened)
    end, inside = run_end(text, close, DOLLAR), text[opened:close]
    if opened - at > 2 or end - close != opened - at or not _is_formula(inside):
        return at
    if is_alphanumeric(byte_at(text, at - 1)) or is_alphanumeric(byte_at(text, end)):
        return at
    hugs = text[opened] > SPACE and text[close - 1] > SPACE
    has_command = _next_backslash(inside, 0) < len(inside) and not is_digit(text[opened])
    is_inline = (hugs or has_command) and line_end(inside, 0) == len(inside)
    return end if is_inline or opened - at == 2 else at


@inlined
def _bracketed_formula_end(text: Bytes, at: int, closing: int) -> int:
    """Markdown also writes a plain bracket so."""
    close = _next_backslash(text, at + 2)
    while close < len(text) and not is_either(byte_at(text, close + 1), closing, text[at + 1]):
        close = _next_backslash(text, close + 2)
    is_closed = byte_at(text, close + 1) == closing
    return close + 2 if is_closed and _is_formula(text[at + 2 : close]) else at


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
def _arguments_end(text: Bytes, at: int) -> int:
    """Past the options and arguments at `at`, up to the first that is prose rather than a name."""
    while is_either(byte_at(text, at), OPEN_BRACE, OPEN_BRACKET):
        close = _next_in_argument(text, at + 1)
        is_prose = not is_lower(byte_at(text, at + 1))
        for place in range(at, close):
            is_prose |= text[place] == SPACE or text[place] > TILDE
        is_closed = is_either(byte_at(text, close), CLOSE_BRACE, CLOSE_BRACKET)
        if (is_prose and text[at] == OPEN_BRACE) or not is_closed:
            if byte_at(text, close) == CLOSE_BRACE:
                text[close] = SPACE  # or the last word would look like code
            return at + 1
        at = close + 1
    return at


@inlined
def command_end(text: Bytes, at: int) -> int:
    """The end of the command or formula that opens at the backslash at `at`, or else `at`."""
    following = byte_at(text, at + 1)
    if is_either(following, OPEN, OPEN_BRACKET):
        return _bracketed_formula_end(text, at, CLOSE if following == OPEN else CLOSE_BRACKET)
    command, end = name_at(text, at + 1)
    if command and byte_at(text, at - 1) == OPEN_BRACE:  # a setting, as in {\i1} or {\bf bold}
        while byte_at(text, end) > SPACE and not is_either(text[end], OPEN_BRACE, CLOSE_BRACE):
            end += 1
        text[at - 1] = SPACE
        return end + (byte_at(text, end) != NEWLINE)
    end += byte_at(text, end) == STAR
    if command == 0 or not is_either(byte_at(text, end), OPEN_BRACE, OPEN_BRACKET):
        return at
    environment = name_at(text, end + 1)[0]
    if command == _BEGIN and _holds_formula(environment):
        return _environment_end(text, end, environment)
    return _arguments_end(text, end)
