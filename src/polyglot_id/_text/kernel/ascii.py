"""The ASCII that markup and code are made of."""

from __future__ import annotations

from collections.abc import Callable

from polyglot_id._native.compiler.intrinsics import fill_bytes, is_among
from polyglot_id._native.compiler.language import inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.bytewise import SPACE, finder

NEWLINE, RETURN, BANG, QUOTE, HASH, DOLLAR, PERCENT, AMPERSAND, APOSTROPHE = b"\n\r!\"#$%&'"
OPEN, CLOSE, DASH, DOT, SLASH, COLON, SEMICOLON, LESS, EQUALS, GREATER = b"()-./:;<=>"
OPEN_BRACKET, BACKSLASH, CLOSE_BRACKET, UNDERSCORE, BACKTICK = b"[\\]_`"
OPEN_BRACE, CLOSE_BRACE, TILDE, STAR, QUESTION, TAB = b"{}~*?\t"
WAS_MARKUP = 0x0B
"""The first of the spaces that stand for some markup, so that they are not taken for an indent."""
DELETED = 0x7F
"""Fills the bytes that a repair leaves over. Scrubbing drops it."""
LOWER_CASE = 0x20

line_end = finder(b"\n")


def packed(name: str) -> int:
    """A name as `name_at` gives it."""
    return int.from_bytes(name.encode()[-7:], "big")


def among_names(names: str) -> Callable[[int], bool]:
    """An operation that tells whether a name from `name_at` is one of these, in any case."""
    return is_among(map(packed, names.split()))


@inlined
def byte_at(text: Bytes, at: int) -> int:
    """A line break stands for what lies outside the text."""
    return text[at] if 0 <= at < len(text) else NEWLINE


@inlined
def is_lower(byte: int) -> bool:
    return (byte >= 0x61) & (byte <= 0x7A)


@inlined
def is_letter(byte: int) -> bool:
    return is_lower(byte | LOWER_CASE)


@inlined
def is_digit(byte: int) -> bool:
    return (byte >= 0x30) & (byte <= 0x39)


@inlined
def is_alphanumeric(byte: int) -> bool:
    return is_letter(byte) | is_digit(byte)


@inlined
def is_wide(byte: int) -> bool:
    """Whether it starts a character beyond ASCII that is no punctuation, or marks a repair."""
    return (byte == DELETED) | (byte >= 0xC3) & (byte != 0xE2)


@inlined
def is_capitalised(text: Bytes, at: int) -> bool:
    first = byte_at(text, at)
    return is_letter(first) and not is_lower(first) and is_lower(byte_at(text, at + 1))


@inlined
def name_at(text: Bytes, at: int) -> tuple[int, int]:
    """The run of letters at `at`, packed in lower case, and where it ends."""
    name = 0
    while at < len(text) and is_letter(text[at]):
        name = (name & (1 << 48) - 1) << 8 | text[at] | LOWER_CASE
        at += 1
    return name, at


@inlined
def run_end(text: Bytes, at: int, byte: int) -> int:
    while at < len(text) and text[at] == byte:
        at += 1
    return at


@inlined
def follows_letter(text: Bytes, at: int) -> bool:
    return is_letter(byte_at(text, at - 1)) or byte_at(text, at - 1) >= DELETED


@inlined
def blank(text: Bytes, start: int, end: int) -> None:
    fill_bytes(text[start:end], SPACE)
