"""Recognise what is not language: tags, links, addresses, mentions, hashes and code."""

from __future__ import annotations

from polyglot_id.jit import byte, routine

_SPACE, _QUOTE, _HASH, _AMPERSAND, _OPEN, _CLOSE, _DASH, _DOT, _SLASH = b' "#&()-./'
_COLON, _LESS, _EQUALS, _GREATER, _QUESTION, _AT, _BACKSLASH, _UNDERSCORE = b":<=>?@\\_"
_BANG, _COMMA, _SEMICOLON, _SQUARE, _BRACE, _UNBRACE = b"!,;[{}"
_LOWER_CASE = 0x20


def _packed(ascii_text: str) -> int:
    return int.from_bytes(ascii_text.encode(), "big")


_SCRIPT, _STYLE, _WWW = map(_packed, ("script", "style", "www"))
_COMMENT_END = _packed("-->")
# After a dot, these end a host or file name. So do any two letters, as in example.de.
_SUFFIXES = tuple(
    map(
        _packed,
        [
            "com",
            "org",
            "net",
            "edu",
            "gov",
            "info",
            "biz",
            "app",
            "dev",
            "xyz",
            "html",
            "htm",
            "php",
            "asp",
            "aspx",
            "pdf",
            "doc",
            "docx",
            "xls",
            "xlsx",
            "csv",
            "txt",
            "jpg",
            "jpeg",
            "png",
            "gif",
            "svg",
            "zip",
            "exe",
            "json",
            "xml",
            "css",
            "yaml",
            "log",
            "cpp",
            "java",
        ],
    )
)


@routine
def _is_letter(code: int) -> bool:
    return ((code | _LOWER_CASE) >= 0x61) & ((code | _LOWER_CASE) <= 0x7A)


@routine
def _name_at(text: int, at: int, size: int) -> tuple[int, int]:
    """The run of ASCII letters at `at`, in lower case and packed, and where it ends."""
    name = 0
    while at < size and _is_letter(byte(text, at)):
        name = name << 8 | byte(text, at) | _LOWER_CASE
        at += 1
    return name, at


@routine
def tag_end(text: int, at: int, size: int) -> int:
    """Where the tag, comment, script or style sheet at the `<` at `at` ends; `at` if none."""
    if at + 2 >= size:
        return at
    first = byte(text, at + 1)
    if first == _BANG and byte(text, at + 2) == _DASH:
        recent, end = 0, at + 2
        while end < size and recent != _COMMENT_END:
            recent = (recent << 8 | byte(text, end)) & 0xFFFFFF
            end += 1
        return end if recent == _COMMENT_END or byte(text, min(at + 3, size - 1)) == _DASH else at
    name, end = _name_at(text, at + 1, size)
    is_tag = first in (_SLASH, _BANG, _QUESTION)
    if not (name or is_tag):
        return at
    spaces = 0
    while end < size and byte(text, end) != _GREATER:
        code = byte(text, end)
        if code == _LESS:
            return at
        is_tag |= code == _EQUALS
        spaces += code == _SPACE
        end += 1
    # "<see you there>" is text, and a tag that is cut off needs an attribute to count.
    if not is_tag and (end == size or (spaces and byte(text, end - 1) != _SLASH)):
        return at
    if name in (_SCRIPT, _STYLE):
        for close in range(end, size - 2):
            if byte(text, close) == _LESS and byte(text, close + 1) == _SLASH:
                if _name_at(text, close + 2, size)[0] == name:
                    return close
    return end + 1 if end < size else at


@routine
def token_end(text: int, start: int, size: int) -> tuple[int, bool]:
    """Where the token at `start` ends, and whether it is noise.

    A token stops at three-byte characters, since scripts without spaces run up against links.
    """
    at = start
    noise = link = was_letter = was_digit = False
    switches = slashes = 0
    while at < size:
        code = byte(text, at)
        letter, digit = _is_letter(code), (code >= 0x30) & (code <= 0x39)
        if letter or digit:
            switches += (letter & was_digit) | (digit & was_letter)
        elif code >= 0xE0:
            if not (link and byte(text, at - 1) in (_SLASH, _EQUALS)):
                break
            while at < size and byte(text, at) > _SPACE:  # a path in another script
                at += 1
            break
        elif code < 0x80:
            if code <= _SPACE or code in (_LESS, _GREATER, _QUOTE):
                break
            following = byte(text, at + 1) if at + 1 < size else 0
            joins = _is_letter(following) or 0x30 <= following <= 0x39 or 0xC3 <= following < 0xE0
            if code == _DOT:
                if at > start and (was_letter or was_digit):
                    name, end = _name_at(text, at + 1, size)
                    after = byte(text, end) if end < size else 0
                    short = end - at == 3 and after < 0x80
                    called = name != 0 and after in (_SLASH, _OPEN)
                    host = at == start + 3 and _name_at(text, start, size)[0] == _WWW and joins
                    link |= short or called or host or name in _SUFFIXES
            elif code == _COLON and following in (_SLASH, _COLON):
                link = True
            elif code == _SLASH:
                slashes += 1
                noise |= slashes > 1 and byte(text, start) in (_SLASH, _DOT, 0x7E)
            elif code in (_AT, _HASH):
                noise |= joins or following == _UNDERSCORE
            elif code in (_UNDERSCORE, _BACKSLASH):
                noise |= joins and at > start and byte(text, at - 1) != _UNDERSCORE
            elif code in (_EQUALS, _BRACE, _UNBRACE) or (code == _OPEN and following == _CLOSE):
                noise = True
            elif not link and code in (
                _AMPERSAND, _COMMA, _COLON, _SEMICOLON, _BANG, _QUESTION, _OPEN, _SQUARE
            ):  # fmt: skip
                break
        elif code == 0xC2 and not link:  # no-break space, ¿, «
            break
        was_letter, was_digit = letter, digit
        at += 1
    # Hashes, identifiers and base64 keep switching between letters and digits.
    return at, noise or link or switches >= 3
