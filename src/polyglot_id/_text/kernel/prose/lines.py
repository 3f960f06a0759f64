"""Blank the lines that are code, and all but the prose of those that are records.

Each word of a line looks harmless alone. It is the company that tells.
"""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import is_among, is_either
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.ascii import (
    APOSTROPHE,
    BACKSLASH,
    CLOSE_BRACKET,
    COLON,
    DASH,
    DELETED,
    EQUALS,
    GREATER,
    OPEN_BRACE,
    OPEN_BRACKET,
    QUOTE,
    SLASH,
    UNDERSCORE,
    blank,
    byte_at,
    is_alphanumeric,
    is_letter,
    is_lower,
    line_end,
    run_end,
)
from polyglot_id._text.kernel.bytewise import SPACE, finder

_LONGEST_NAME = 40
_is_in_name = is_among(b"-_.")
_is_operator = is_among(b"={}")
_opens_call = is_among(b"([")
_ends_statement = is_among(b"{;:")
_ends_sentence = is_among(b".!?")
_ends_cell = is_among(b",;|\t")
_opens_link = is_among(b"@#")
_leads_string = is_among(b"{[(,:=")
_follows_string = is_among(b"}]),:;\r\n")
_is_escaped_space = is_among(b'nrt"')
_next_sign = finder(b"={}_([:>")


@inlined
def _trimmed(text: Bytes, start: int, end: int) -> Bytes:
    while start < end and text[start] <= SPACE:
        start += 1
    while start < end and text[end - 1] <= SPACE:
        end -= 1
    return text[start:end]


@compiled_once
def _count_tokens(line: Bytes) -> tuple[int, int, bool]:
    """How many tokens are words, how many are code, and whether any is beyond ASCII."""
    words = code = 0
    has_letter = is_code = is_link = is_wide = False
    for at in range(len(line) + 1):
        byte, before, after = byte_at(line, at), byte_at(line, at - 1), byte_at(line, at + 1)
        if byte <= SPACE:
            words += has_letter and not (is_code or is_link)
            code += is_code and not is_link
            has_letter = is_code = is_link = False
        elif is_letter(byte) or byte >= DELETED:
            has_letter, is_wide = True, is_wide | (byte >= DELETED)
        else:
            joins = is_letter(before) and is_alphanumeric(after)
            is_link |= _opens_link(byte) or (byte == COLON and after == SLASH)
            is_code |= _is_operator(byte) or (joins and is_either(byte, UNDERSCORE, COLON))
            is_code |= (_opens_call(byte) and is_letter(before)) or (
                before == DASH and byte == GREATER
            )
    return words, code, is_wide


@inlined
def _name_end(line: Bytes) -> int:
    """Where the value starts, if a line opens as `Name: value` or `name = value` does. Else 0."""
    if not is_letter(byte_at(line, 0)):
        return 0
    at = 1
    while at < min(len(line), _LONGEST_NAME) and (
        is_alphanumeric(line[at]) or _is_in_name(line[at])
    ):
        at += 1
    sign = run_end(line, at, SPACE)
    is_field = byte_at(line, at) == COLON and byte_at(line, at + 1) <= SPACE
    return sign + 1 if is_field or byte_at(line, sign) == EQUALS else 0


@inlined
def _is_prose(value: Bytes, fewest_words: int) -> bool:
    words, code, is_wide = _count_tokens(value)
    is_sentence = _ends_sentence(byte_at(value, len(value) - 1))
    return is_wide or (words > 2 * code and (words >= fewest_words or is_sentence))


@inlined
def _keep_prose_cells(values: Bytes, fewest_words: int) -> None:
    start = 0
    for at in range(len(values) + 1):
        if at == len(values) or _ends_cell(values[at]):
            if not _is_prose(values[start:at], fewest_words):
                blank(values, start, at)
            start = at + 1


@inlined
def _string_end(line: Bytes, at: int) -> int:
    """The closing quote of the string that opens at `at`, or the line's end. Escapes go blank."""
    quote, at = line[at], at + 1
    while at < len(line):
        if line[at] == BACKSLASH and _is_escaped_space(byte_at(line, at + 1)):
            blank(line, at, at + 2)
        elif line[at] == quote and (quote == QUOTE or _follows_string(byte_at(line, at + 1))):
            break
        at += 1
    return at


@inlined
def _keep_prose_strings(line: Bytes, fewest_words: int) -> None:
    """Blank a line but for the quoted strings that are prose, and are not the names of fields."""
    at = start = 0
    previous = OPEN_BRACE
    while at < len(line):
        if line[at] == QUOTE or (line[at] == APOSTROPHE and _leads_string(previous)):
            end = _string_end(line, at)
            is_name = end + 1 < len(line) and byte_at(line, run_end(line, end + 1, SPACE)) == COLON
            if not is_name and _is_prose(line[at + 1 : end], fewest_words):
                blank(line, start, at + 1)
                start = end
            at, previous = end, QUOTE
        elif line[at] > SPACE:
            previous = line[at]
        at += 1
    blank(line, start, len(line))


@inlined
def _is_record(line: Bytes, is_in_block: bool) -> bool:
    """Whether it has fields as JSON writes them, or several as a log does."""
    names = settings = 0
    at = _next_sign(line, 0)
    while at < len(line):
        before = byte_at(line, at - 1)
        names += line[at] == COLON and is_either(before, QUOTE, APOSTROPHE)
        settings += line[at] == EQUALS and is_letter(before) and byte_at(line, at + 1) > SPACE
        at = _next_sign(line, at + 1)
    first = byte_at(line, 0)
    if names and (is_either(first, OPEN_BRACE, OPEN_BRACKET) or (first == QUOTE and is_in_block)):
        return True
    if settings < 2:
        return False
    words, code, is_wide = _count_tokens(line)
    return (
        code >= 2 and not is_wide and words <= 3 * code and not _ends_sentence(line[len(line) - 1])
    )


@inlined
def _is_code(line: Bytes, continues_code: bool) -> bool:
    last, opens_sentence = line[len(line) - 1], is_letter(line[0]) and not is_lower(line[0])
    continues_code &= not (opens_sentence or _ends_sentence(last))
    if not continues_code and _next_sign(line, 0) == len(line):
        return False
    words, code, is_wide = _count_tokens(line)
    is_statement = code > 0 and _ends_statement(last) and not opens_sentence
    is_dense = code > 0 and 2 * code >= words and not _ends_sentence(last)
    return not is_wide and (continues_code or is_statement or is_dense)


@compiled_once
def blank_code_lines(text: Bytes, fewest_words: int) -> None:
    """A value with fewer than `fewest_words` of ASCII is taken for a name or a setting."""
    text = _trimmed(text, 0, len(text))
    has_lines, start = line_end(text, 0) < len(text), 0
    after_field = after_code = in_braces = False
    while start < len(text):
        end = line_end(text, start)
        line, is_indented = _trimmed(text, start, end), text[start] <= SPACE
        below = text[min(end + 1, len(text)) : min(end + 1 + 2 * _LONGEST_NAME, len(text))]
        before_field = _name_end(_trimmed(below, 0, line_end(below, 0))) > 0
        value = _name_end(line) if after_field or before_field else 0
        is_heading = byte_at(line, 0) == OPEN_BRACKET and line[len(line) - 1] == CLOSE_BRACKET
        is_code = len(line) > 0 and value == 0
        in_braces |= byte_at(line, len(line) - 1) == OPEN_BRACE
        if value:
            blank(line, 0, value)
            _keep_prose_cells(line[value:], fewest_words)
        elif is_code:
            is_code = _is_record(line, in_braces) or (is_heading and before_field)
            is_code = is_code or (has_lines and _is_code(line, after_code and is_indented))
            if is_code:
                _keep_prose_strings(line, fewest_words)
        after_field, after_code, start = value > 0, is_code or (after_code and value > 0), end + 1
