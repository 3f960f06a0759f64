"""Recognise what is not language: tags, links, addresses, mentions, hashes and code."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import is_among, select
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Bytes

_SPACE, _BANG, _OPEN, _CLOSE, _DASH, _DOT, _SLASH = b" !()-./"
_COLON, _LESS, _EQUALS, _GREATER, _UNDERSCORE = b":<=>_"
_LOWER_CASE = 0x20


def _packed(ascii_text: str) -> int:
    return int.from_bytes(ascii_text.encode(), "big")


_holds_code = is_among(map(_packed, ("script", "style")))
_WWW, _MAILTO, _X = map(_packed, ("www", "mailto", "x"))
_COMMENT_END = _packed("-->")
# After a dot, these end a host or file name. So do any two letters, as in example.de.
_is_suffix = is_among(
    map(
        _packed,
        "com org net edu gov info biz app dev xyz html htm php asp aspx pdf doc docx xls xlsx "
        "csv txt jpg jpeg png gif svg zip exe json xml css yaml log cpp java".split(),
    )
)
_opens_tag = is_among(b"/!?")
_leads_path = is_among(b"/=")
_ends_token = is_among(b'<>"')
_ends_word = is_among(b"&,:;!?([")  # but not a link
_follows_name = is_among(b"/(")
_follows_scheme = is_among(b"/:\\")
_opens_path = is_among(b"/.~")
_is_sigil = is_among(b"@#")
_is_connector = is_among(b"_\\")
_is_code = is_among(b"={}")


@inlined
def _is_letter(code: int) -> bool:
    return ((code | _LOWER_CASE) >= 0x61) & ((code | _LOWER_CASE) <= 0x7A)


@inlined
def _name_at(text: Bytes, at: int) -> tuple[int, int]:
    """The run of ASCII letters at `at`, in lower case and packed, and where it ends."""
    name = 0
    while at < len(text) and _is_letter(text[at]):
        name = (name & (1 << 48) - 1) << 8 | text[at] | _LOWER_CASE
        at += 1
    return name, at


@compiled_once
def tag_end(text: Bytes, at: int) -> int:
    """Where the tag, comment, script or style sheet at the `<` at `at` ends; `at` if none."""
    if at + 2 >= len(text):
        return at
    first = text[at + 1]
    if first == _BANG and at + 3 < len(text) and text[at + 2] == text[at + 3] == _DASH:
        recent, end = 0, at + 2
        while end < len(text) and recent != _COMMENT_END:
            recent = (recent << 8 | text[end]) & 0xFFFFFF
            end += 1
        return end
    name, end = _name_at(text, at + 1)
    is_tag = _opens_tag(first)
    if not (name or is_tag):
        return at
    spaces = 0
    while end < len(text) and text[end] != _GREATER:
        code = text[end]
        if code == _LESS:
            return at
        is_tag |= code == _EQUALS
        spaces += code == _SPACE
        end += 1
    # "<see you there>" is text, and a tag that is cut off needs an attribute to count.
    if not is_tag and (end == len(text) or (spaces and text[end - 1] != _SLASH)):
        return at
    if _holds_code(name):
        for close in range(end, len(text) - 2):
            if text[close] == _LESS:
                closes = text[close + 1] == _SLASH
                if _name_at(text, close + 1 + closes)[0] == name:
                    # Stopping at another opening tag keeps the search linear.
                    return close if closes else end + 1
    return end + 1 if end < len(text) else at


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
        letter, digit = _is_letter(code), (code >= 0x30) & (code <= 0x39)
        if letter or digit:
            switches += (letter & was_digit) | (digit & was_letter)
            digit_lead += select(digit, 1, -1)
            beyond_hex += letter & (code | _LOWER_CASE > 0x66)
        elif code >= 0xE0:
            if not (link and _leads_path(text[at - 1])):
                break
            while at < len(text) and text[at] > _SPACE:  # a path in another script
                at += 1
            break
        elif code < 0x80:
            if code <= _SPACE or _ends_token(code):
                break
            following = text[at + 1] if at + 1 < len(text) else 0
            joins = _is_letter(following) or 0x30 <= following <= 0x39 or 0xC3 <= following < 0xE0
            if code == _DOT:
                if at > start and (was_letter or was_digit):
                    name, end = _name_at(text, at + 1)
                    after = text[end] if end < len(text) else 0
                    short = end - at == 3 and after < 0x80
                    called = name != 0 and _follows_name(after)
                    host = at == start + 3 and _name_at(text, start)[0] == _WWW and joins
                    link |= short or called or host or _is_suffix(name)
            elif code == _COLON and (
                _follows_scheme(following) or _name_at(text[:at], start)[0] == _MAILTO
            ):
                link = True
            elif code == _SLASH:
                slashes += 1
                noise |= slashes > 1 and _opens_path(text[start])
            elif _is_sigil(code):
                noise |= joins or following == _UNDERSCORE
            elif _is_connector(code):
                noise |= joins and at > start and text[at - 1] != _UNDERSCORE
            elif _is_code(code) or (code == _OPEN and following == _CLOSE):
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
    is_hex = at - start >= 7 and beyond_hex <= int(text[start + 1] | _LOWER_CASE == _X)
    return at, noise or link or switches >= 3 or (switches > 0 and (digit_lead >= 0 or is_hex))
