"""Put back together the words that escapes and line breaks have taken apart."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import (
    constant_bytes,
    fill_bytes,
    is_among,
    select,
)
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.ascii import (
    APOSTROPHE,
    BACKSLASH,
    CLOSE_BRACE,
    DASH,
    DELETED,
    EQUALS,
    LOWER_CASE,
    NEWLINE,
    OPEN_BRACE,
    QUOTE,
    RETURN,
    among_names,
    byte_at,
    follows_letter,
    is_digit,
    is_letter,
    is_lower,
    name_at,
)
from polyglot_id._text.kernel.bytewise import SPACE, finder
from polyglot_id._text.kernel.utf8 import overwrite, starts_character

_U, _X = b"ux"
_next_escape = finder(b"\\=%\n")

# TeX's accents, each with the low byte of its combining character.
_ACCENTS = {"`": 0, "'": 1, "^": 2, "~": 3, "=": 4, "u": 6, ".": 7, '"': 8, "r": 10, "H": 11}
_ACCENTS |= {"v": 12, "d": 0x23, "c": 0x27, "k": 0x28}
_NO_ACCENT = 0xFF
_accents = constant_bytes(bytes(_ACCENTS.get(chr(byte), _NO_ACCENT) for byte in range(256)))
_is_tex_letter = among_names("ss o l i aa ae oe")
_is_quoted_mark = is_among(b" ,.=?")
_is_vowel = is_among(b"aeiouy")


@inlined
def _hexadecimal(text: Bytes, at: int, digits: int) -> int:
    """The number at `at`, or -1."""
    value = 0
    for place in range(at, at + digits):
        byte = byte_at(text, place)
        if not (is_digit(byte) or 0x61 <= byte | LOWER_CASE <= 0x66):
            return -1
        value = value << 4 | select(is_digit(byte), byte - 0x30, (byte | LOWER_CASE) - 0x57)
    return value


@inlined
def _soft_break_end(text: Bytes, at: int) -> int:
    """Quoted-printable breaks a long line with `=`."""
    after = at + 1 + (byte_at(text, at + 1) == RETURN)
    return after + 1 if after < len(text) and text[at] == EQUALS and text[after] == NEWLINE else at


@inlined
def _escaped_byte(text: Bytes, at: int, sign: int) -> tuple[int, int]:
    """The value and end of `=C3`, `%C3` or `\\xc3`. The value is -1 if there is none."""
    digits = at + 1 + (sign == BACKSLASH)
    if byte_at(text, at) != sign or (sign == BACKSLASH and byte_at(text, at + 1) != _X):
        return -1, at
    return _hexadecimal(text, digits, 2), digits + 2


@inlined
def _put_last(text: Bytes, start: int, end: int, byte: int) -> int:
    """As `overwrite`, for a mark that must touch what follows it, as in `href=3D"`."""
    fill_bytes(text[start : end - 1], DELETED)
    text[end - 1] = byte
    return end


@inlined
def _decode_bytes(text: Bytes, start: int) -> int:
    """Decode one character that is escaped as UTF-8 or, inside a word, as Latin-1."""
    sign = text[start]
    lead, first_end = _escaped_byte(text, start, sign)
    if lead < 0xC0:  # quoted-printable escapes some punctuation too, but size=20 is a setting
        after = byte_at(text, first_end)
        goes_on = lead != SPACE or is_letter(after) or after == EQUALS
        is_quoted = sign == EQUALS and _is_quoted_mark(lead) and goes_on
        is_quoted = is_quoted and not is_lower(text[start + 2]) and not is_digit(after)
        return _put_last(text, start, first_end, lead) if is_quoted else start
    following = 1 + (lead >= 0xE0) + (lead >= 0xF0)
    code, end = lead & 0x3F >> following, first_end
    for _ in range(following):
        byte, end = _escaped_byte(text, _soft_break_end(text, end), sign)
        if byte < 0 or starts_character(byte):
            is_inside = is_letter(byte_at(text, start - 1)) and is_lower(byte_at(text, first_end))
            return overwrite(text, start, first_end, lead) if is_inside else start
        code = code << 6 | byte & 0x3F
    return overwrite(text, start, end, code) if 0x80 <= code <= 0x10FFFF else start


@inlined
def _decode_code_point(text: Bytes, start: int) -> int:
    """`\\u00e9`. ASCII is escaped so that it is not taken for markup, so it becomes a space."""
    code = _hexadecimal(text, start + 2, 4) if byte_at(text, start + 1) == _U else -1
    if code < 0:
        return start
    is_kept = (code >= 0x80 and not 0xD800 <= code < 0xE000) or code == APOSTROPHE
    return overwrite(text, start, start + 6, select(is_kept, code, SPACE))


@inlined
def _decode_tex(text: Bytes, start: int) -> int:
    """`\\'e`, `\\c{c}` and `{\\ss}`, with any braces around them."""
    is_braced, command = byte_at(text, start - 1) == OPEN_BRACE, byte_at(text, start + 1)
    name, end = name_at(text, start + 1)
    if is_braced and _is_tex_letter(name) and byte_at(text, end) == CLOSE_BRACE:
        text[start - 1] = text[start] = text[end] = DELETED
        return end
    has_braces = byte_at(text, start + 2) == OPEN_BRACE
    at = start + 2 + (has_braces or (is_braced and byte_at(text, start + 2) == SPACE))
    at += byte_at(text, at) == BACKSLASH and name_at(text, at + 1)[1] == at + 2  # as in \'{\i}
    letter, end = byte_at(text, at), at + 1 + has_braces
    is_closed = not has_braces or byte_at(text, at + 1) == CLOSE_BRACE
    is_command = is_letter(command) and at == start + 2
    opens_quote = command == QUOTE and not (is_braced or has_braces or follows_letter(text, start))
    if _accents()[command] == _NO_ACCENT or is_command or opens_quote:
        return start
    if not (is_letter(letter) and is_closed):
        return start
    if command == APOSTROPHE and not (is_braced or has_braces or _is_vowel(letter | LOWER_CASE)):
        return overwrite(text, start, start + 2, APOSTROPHE)  # don\'t
    if is_braced and byte_at(text, end) == CLOSE_BRACE:
        start, end = start - 1, end + 1
    text[start] = letter
    return overwrite(text, start + 1, end, 0x300 + _accents()[command])


@inlined
def _join_lines(text: Bytes, at: int) -> None:
    """A hyphen or a soft break at the end of a line, in the middle of a word."""
    mark, following = at - 1 - (byte_at(text, at - 1) == RETURN), byte_at(text, at + 1)
    continues = is_lower(following) or following >= 0xC3
    if byte_at(text, mark) == EQUALS:
        continues |= following == EQUALS
    elif byte_at(text, mark) != DASH:
        return
    if continues and follows_letter(text, mark):
        fill_bytes(text[mark : at + 1], DELETED)


@compiled_once
def decode_escapes(text: Bytes) -> None:
    at = _next_escape(text, 0)
    while at < len(text):
        end = at
        if text[at] == NEWLINE:
            _join_lines(text, at)
        else:
            end = _decode_bytes(text, at)
        if end == at and text[at] == BACKSLASH:
            end = _decode_code_point(text, at)
            end = _decode_tex(text, at) if end == at else end
        at = _next_escape(text, max(end, at + 1))
