"""Tell prose from code by counting the kinds of token in it."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import is_among, is_either
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.ascii import (
    APOSTROPHE,
    BACKSLASH,
    CLOSE_BRACE,
    COLON,
    DASH,
    DELETED,
    DOT,
    EQUALS,
    GREATER,
    OPEN_BRACE,
    QUOTE,
    SLASH,
    UNDERSCORE,
    byte_at,
    is_alphanumeric,
    is_capitalised,
    is_digit,
    is_letter,
    is_lower,
    is_wide,
    run_end,
)
from polyglot_id._text.kernel.bytewise import SPACE

# A token is the highest of these that any of its bytes shows.
_NOTHING, _WORD, _DATUM, _CODE, _LINK = range(5)

_opens_link = is_among(b"@#")
_opens_bracket, _closes_bracket = is_among(b"(["), is_among(b")]")
_is_logical = is_among(b"&|")
_leads_string = is_among(b"{[(,:=")
_follows_string = is_among(b"}]),:;\r\n")
_ends_sentence = is_among(b".!?")


@inlined
def ends_sentence(line: Bytes) -> bool:
    return _ends_sentence(byte_at(line, len(line) - 1))


@inlined
def opens_string(mark: int, previous: int) -> bool:
    """`previous` is the last byte that was no space. BibTeX quotes with `= {...}`."""
    is_braced = mark == OPEN_BRACE and previous == EQUALS
    return mark == QUOTE or (mark == APOSTROPHE and _leads_string(previous)) or is_braced


@compiled_once
def string_end(line: Bytes, start: int) -> int:
    """The closing mark of the string that opens at `start`, or else the line's end."""
    mark, at, depth = line[start], start + 1, 1
    while at < len(line):
        if mark == OPEN_BRACE:
            depth += int(line[at] == OPEN_BRACE) - int(line[at] == CLOSE_BRACE)
        elif line[at] == mark and (mark == QUOTE or _follows_string(byte_at(line, at + 1))):
            depth = 0
        if depth == 0:
            return at
        at += 1 + (line[at] == BACKSLASH)
    return len(line)


@inlined
def _mark_shows(line: Bytes, token: int, at: int) -> int:
    """What the mark at `at` makes of the token that starts at `token`."""
    mark, before, after = line[at], byte_at(line, at - 1), byte_at(line, at + 1)
    joins = is_letter(before) and is_alphanumeric(after)
    if (_opens_link(mark) and is_alphanumeric(after)) or (mark == COLON and after == SLASH):
        return _LINK
    if mark == EQUALS and token > 0 and before != EQUALS:  # but not =) or == A title ==
        end = run_end(line, at, EQUALS)
        is_face = at == token and byte_at(line, end) > SPACE and after != GREATER
        return _NOTHING if is_face or end == len(line) else _CODE
    if _opens_bracket(mark) and is_letter(before):  # but not amigo(s) or a footnote[12]
        is_short = _closes_bracket(byte_at(line, at + 2)) or _closes_bracket(byte_at(line, at + 3))
        return _DATUM if is_short and not _closes_bracket(after) else _CODE
    if joins and mark == UNDERSCORE:  # but not o_O or Leser_innen
        is_long = at - token > 1 and byte_at(line, at + 2) > SPACE
        return _CODE if is_long and not is_capitalised(line, token) else _DATUM
    if joins and mark == COLON:  # a setting after a time; some languages spell with a colon
        return _CODE if is_digit(line[0]) and is_lower(line[token]) else _DATUM
    if is_digit(mark) or (joins and is_either(mark, DOT, SLASH)):
        return _DATUM
    is_arrow = mark == GREATER and before == DASH and is_letter(after)
    is_doubled = mark == before and (_is_logical(mark) or (mark == COLON and is_letter(after)))
    is_operator = is_arrow or is_doubled or (mark == EQUALS and is_alphanumeric(before))
    return _CODE if is_operator or is_either(mark, OPEN_BRACE, CLOSE_BRACE) else _NOTHING


@compiled_once
def count_tokens(line: Bytes, skips_strings: bool) -> tuple[int, int, int, bool]:
    """How many are words, data (such as numbers) and code, and whether a letter is not ASCII.

    A letter alone is as likely to be a variable as a word, so it is neither.
    """
    words = data = code = at = token = 0
    kind, previous, has_wide = _NOTHING, SPACE, False
    while at <= len(line):
        byte = byte_at(line, at)
        if byte <= SPACE:
            words += kind == _WORD and at - token > 1
            data, code = data + (kind == _DATUM), code + (kind == _CODE)
            kind, token = _NOTHING, at + 1
        elif is_letter(byte) or is_wide(byte):
            kind, has_wide = max(kind, _WORD), has_wide | is_wide(byte)
        elif skips_strings and opens_string(byte, previous):
            at = min(string_end(line, at), len(line) - 1)
        elif byte < DELETED:
            kind = max(kind, _mark_shows(line, token, at))
        previous, at = byte if byte > SPACE else previous, at + 1
    return words, data, code, has_wide


@compiled_once
def is_prose(value: Bytes, fewest_words: int) -> bool:
    """Fewer than `fewest_words` of ASCII are a name or a setting, unless they end as a sentence."""
    words, data, code, has_wide = count_tokens(value, False)
    if ends_sentence(value):
        return has_wide or words > code
    return has_wide or (words >= fewest_words and words > data + 2 * code)
