"""Recognise a token that is not language: a link, address, mention, hash or piece of code."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import is_among, select
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.ascii import (
    BACKSLASH,
    CLOSE,
    COLON,
    DOT,
    LOWER_CASE,
    OPEN,
    SLASH,
    UNDERSCORE,
    among_names,
    byte_at,
    is_digit,
    is_letter,
    is_lower,
    name_at,
    packed,
)
from polyglot_id._text.kernel.bytewise import SPACE

_WWW, _X = map(packed, ("www", "x"))
_LONGEST_SCHEME = 6
_is_bare_scheme = among_names("mailto data")
# After a dot, these end a host or file name. So do any two letters, as in example.de.
_is_suffix = among_names(
    "com org net edu gov info biz app dev xyz html htm php asp aspx pdf doc docx xls xlsx "
    "csv txt jpg jpeg png gif svg zip exe json xml css yaml log cpp java"
)
_leads_path = is_among(b"/=")
_ends_token = is_among(b'<>"')
_ends_word = is_among(b"&,:;!?([")  # but not a link
_follows_name = is_among(b"/(")
_is_slash = is_among(b"/\\")
_opens_path = is_among(b"/.~")
_is_sigil = is_among(b"@#")
_is_connector = is_among(b"_\\")
_is_code = is_among(b"={}")


@inlined
def _is_colon_of_link(text: Bytes, start: int, colon: int) -> bool:
    """Or of a path or a scope: `https://`, `mailto:anna`, `C:\\` and `std::map`."""
    following = byte_at(text, colon + 1)
    name = colon + 1 + (following == COLON)
    second = byte_at(text, name + 1)
    has_name = is_letter(byte_at(text, name)) and (is_letter(second) or _is_sigil(second))
    is_short = colon - start <= _LONGEST_SCHEME and is_lower(text[start])
    is_scheme = is_short and _is_bare_scheme(name_at(text, start)[0])
    return _is_slash(following) or (has_name and (following == COLON or is_scheme))


@inlined
def _is_dot_of_link(text: Bytes, start: int, dot: int, joins: bool) -> bool:
    """Or of a file's name or a call, rather than a full stop with no space after it."""
    name, end = name_at(text, dot + 1)
    after = byte_at(text, end)
    is_short = end - dot == 3 and after < 0x80
    is_called = name != 0 and _follows_name(after)
    is_host = dot == start + 3 and name_at(text, start)[0] == _WWW and joins
    return is_short or is_called or is_host or _is_suffix(name)


@compiled_once
def token_end(text: Bytes, start: int) -> tuple[int, bool]:
    """Where the token at `start` ends, and whether it is noise.

    A token stops at three-byte characters, since scripts without spaces run up against links.
    """
    at = start
    noise = link = was_letter = was_digit = False
    switches = slashes = digit_lead = beyond_hex = 0
    while at < len(text):
        code = text[at]
        letter, digit = is_letter(code), is_digit(code)
        if letter or digit:
            switches += (letter & was_digit) | (digit & was_letter)
            digit_lead += select(digit, 1, -1)
            beyond_hex += letter & (code | LOWER_CASE > 0x66)
        elif code >= 0xE0:
            if not (link and _leads_path(text[at - 1])):
                break
            while at < len(text) and text[at] > SPACE:  # a path in another script
                at += 1
            break
        elif code < 0x80:
            if code <= SPACE or _ends_token(code):
                break
            following = text[at + 1] if at + 1 < len(text) else 0
            joins = is_letter(following) or is_digit(following) or 0xC3 <= following < 0xE0
            if code == DOT:
                link |= (was_letter or was_digit) and _is_dot_of_link(text, start, at, joins)
            elif code == COLON and _is_colon_of_link(text, start, at):
                link = True
            elif code == SLASH:
                slashes += 1
                noise |= slashes > 1 and _opens_path(text[start])
            elif _is_sigil(code):
                noise |= joins or following == UNDERSCORE
            elif _is_connector(code):
                is_inside = at > start and text[at - 1] != UNDERSCORE
                noise |= (joins and is_inside) or (code == BACKSLASH and is_lower(following))
            elif _is_code(code) or (code == OPEN and following == CLOSE):
                noise = True
            elif not link and _ends_word(code):
                break
        elif code == 0xC2 and not link:  # no-break space, ¿, «
            break
        else:
            digit_lead, beyond_hex = digit_lead - 1, beyond_hex + 2
        was_letter, was_digit = letter, digit
        at += 1
    # Hashes, identifiers and base64 keep switching between letters and digits. A code that
    # switches less is mostly digits, as v1.2 is, or hexadecimal.
    is_hex = at - start >= 7 and beyond_hex <= int(byte_at(text, start + 1) | LOWER_CASE == _X)
    return at, noise or link or switches >= 3 or (switches > 0 and (digit_lead >= 0 or is_hex))
