"""Recognise a token that is not language: a link, address, mention, hash or piece of code."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import is_among, select
from polyglot_id._native.compiler.language import compiled_once
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.ascii import (
    CLOSE,
    COLON,
    DOT,
    LOWER_CASE,
    OPEN,
    SLASH,
    UNDERSCORE,
    byte_at,
    is_digit,
    is_letter,
    name_at,
    packed,
)
from polyglot_id._text.kernel.bytewise import SPACE

_WWW, _MAILTO, _X = map(packed, ("www", "mailto", "x"))
# After a dot, these end a host or file name. So do any two letters, as in example.de.
_is_suffix = is_among(
    map(
        packed,
        "com org net edu gov info biz app dev xyz html htm php asp aspx pdf doc docx xls xlsx "
        "csv txt jpg jpeg png gif svg zip exe json xml css yaml log cpp java".split(),
    )
)
_leads_path = is_among(b"/=")
_ends_token = is_among(b'<>"')
_ends_word = is_among(b"&,:;!?([")  # but not a link
_follows_name = is_among(b"/(")
_follows_scheme = is_among(b"/:\\")
_opens_path = is_among(b"/.~")
_is_sigil = is_among(b"@#")
_is_connector = is_among(b"_\\")
_is_code = is_among(b"={}")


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
                if at > start and (was_letter or was_digit):
                    name, end = name_at(text, at + 1)
                    after = text[end] if end < len(text) else 0
                    short = end - at == 3 and after < 0x80
                    called = name != 0 and _follows_name(after)
                    host = at == start + 3 and name_at(text, start)[0] == _WWW and joins
                    link |= short or called or host or _is_suffix(name)
            elif code == COLON and (
                _follows_scheme(following) or name_at(text[:at], start)[0] == _MAILTO
            ):
                link = True
            elif code == SLASH:
                slashes += 1
                noise |= slashes > 1 and _opens_path(text[start])
            elif _is_sigil(code):
                noise |= joins or following == UNDERSCORE
            elif _is_connector(code):
                noise |= joins and at > start and text[at - 1] != UNDERSCORE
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
