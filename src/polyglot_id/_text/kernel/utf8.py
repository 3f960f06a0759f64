"""Code points in and out of UTF-8."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import count_bits, fill_bytes
from polyglot_id._native.compiler.language import inlined
from polyglot_id._native.memory import Array, Bytes, Int32
from polyglot_id._text.characters import KIND_SHIFT, LAST_CODE
from polyglot_id._text.kernel.ascii import DELETED
from polyglot_id._text.kernel.bytewise import between, block_at
from polyglot_id._text.kernel.scratch import BLOCK_BYTES


@inlined
def read_code(text: Bytes, at: int) -> tuple[int, int]:
    """The code point at byte `at`, and where the next starts. What is not UTF-8 is 0."""
    lead = text[at]
    if lead < 0x80:
        return lead, at + 1
    if lead < 0xE0:
        if lead >= 0xC0 and at + 2 <= len(text):
            return (lead & 0x1F) << 6 | text[at + 1] & 0x3F, at + 2
    elif at + 3 <= len(text):
        code = (lead & 0x0F) << 12 | (text[at + 1] & 0x3F) << 6 | text[at + 2] & 0x3F
        if lead < 0xF0:
            return code, at + 3
        if at + 4 <= len(text):
            return code << 6 | text[at + 3] & 0x3F, at + 4
    return 0, at + 1


@inlined
def write_code(out: Bytes, at: int, code: int) -> int:
    """Write `code` at byte `at`, and return where it ends."""
    if code < 0x80:
        out[at] = code
        return at + 1
    if code < 0x800:
        out[at], out[at + 1] = 0xC0 | code >> 6, 0x80 | code & 0x3F
        return at + 2
    if code < 0x10000:
        out[at] = 0xE0 | code >> 12
    else:
        out[at], out[at + 1] = 0xF0 | code >> 18, 0x80 | code >> 12 & 0x3F
        at += 1
    out[at + 1], out[at + 2] = 0x80 | code >> 6 & 0x3F, 0x80 | code & 0x3F
    return at + 3


@inlined
def overwrite(text: Bytes, start: int, end: int, code: int) -> int:
    """Put `code` in place of a longer stretch, and move nothing. Returns `end`."""
    fill_bytes(text[write_code(text, start, code) : end], DELETED)
    return end


@inlined
def entry_of(table: Array[Int32], code: int) -> int:
    return table[min(code, LAST_CODE)]


@inlined
def kind_of(table: Array[Int32], code: int) -> int:
    return entry_of(table, code) >> KIND_SHIFT


@inlined
def starts_character(byte: int) -> bool:
    return byte & 0xC0 != 0x80


@inlined
def character_starts(text: Bytes, at: int) -> int:
    """A bit for each byte of a block that starts a character."""
    return ~between(block_at(text, at), 0x80, 0xBF)


@inlined
def count_characters(text: Bytes) -> int:
    at = count = 0
    while at + BLOCK_BYTES <= len(text):
        count, at = count + count_bits(character_starts(text, at)), at + BLOCK_BYTES
    for rest in range(at, len(text)):
        count += starts_character(text[rest])
    return count
