"""Code points in and out of UTF-8, for kernels."""

from __future__ import annotations

import numpy as np

from polyglot_id._native.jit import pointer, routine
from polyglot_id._native.machine import BLOCK_BYTES, byte, bytes_between, count_bits


@routine
def read_code(text: int, at: int, size: int) -> tuple[int, int]:
    """The code point at byte `at`, and where the next starts. It never reads past `size`."""
    lead = byte(text, at)
    if lead < 0x80:
        return lead, at + 1
    if lead < 0xE0:
        if lead >= 0xC0 and at + 2 <= size:
            return (lead & 0x1F) << 6 | byte(text, at + 1) & 0x3F, at + 2
    elif at + 3 <= size:
        code = (lead & 0x0F) << 12 | (byte(text, at + 1) & 0x3F) << 6 | byte(text, at + 2) & 0x3F
        if lead < 0xF0:
            return code, at + 3
        if at + 4 <= size:
            return code << 6 | byte(text, at + 3) & 0x3F, at + 4
    return 0, at + 1


@routine
def write_code(text: int, at: int, code: int) -> int:
    """Write `code` at byte `at`, and return where it ends."""
    out = pointer(text, np.uint8)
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


@routine
def character_starts(block: int) -> int:
    """A bit for each byte of a block that starts a character."""
    starts: int = ~bytes_between(block, 0x80, 0xBF)
    return starts


@routine
def count_characters(text: int, size: int) -> int:
    at = count = 0
    while at + BLOCK_BYTES <= size:
        count, at = count + count_bits(character_starts(text + at)), at + BLOCK_BYTES
    for rest in range(at, size):
        count += byte(text, rest) & 0xC0 != 0x80
    return count
