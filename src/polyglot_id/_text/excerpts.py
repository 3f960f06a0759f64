"""`batch.excerpt` for UTF-8, without decoding all of a long text."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from polyglot_id._native.jit import Pointer, kernel, pointer, routine, start_of
from polyglot_id._native.machine import (
    BLOCK_BYTES,
    byte,
    copy_bytes,
    either,
    lowest_bit,
    smaller,
    without_lowest_bit,
)
from polyglot_id._text.batch import (
    EXCERPT_CHARACTERS,
    MAX_CHARACTERS,
    encode,
    excerpt,
    excerpt_parts,
)
from polyglot_id._text.utf8 import character_starts, count_characters

_parts = routine(excerpt_parts)
_SPACE = 0x20


def excerpt_utf8(data: NDArray[np.uint8]) -> bytes:
    before = np.empty(len(data) // BLOCK_BYTES + 1, np.int64)
    out = np.empty(4 * EXCERPT_CHARACTERS, np.uint8)
    parts = out[: _spread(data, before, out)].tobytes()
    if parts and b"<" not in parts:
        return parts
    return encode(excerpt(str(data.data, "utf-8", "replace")))  # short enough, or maybe a page


@routine
def _offset_of(text: int, size: int, before: Pointer, character: int, block: int) -> int:
    """Where a character starts, which is in `block` or later."""
    while block < size // BLOCK_BYTES and before[block + 1] <= character:
        block += 1
    at, seen = block * BLOCK_BYTES, before[block]
    if size - at >= BLOCK_BYTES:
        starts = character_starts(text + at)
        for _ in range(character - seen):
            starts = without_lowest_bit(starts)
        return at + lowest_bit(starts)
    while at < size and seen + (byte(text, at) & 0xC0 != 0x80) <= character:
        seen += byte(text, at) & 0xC0 != 0x80
        at += 1
    return at


@kernel
def _spread(data: NDArray[np.uint8], before: NDArray[np.int64], out: NDArray[np.uint8]) -> int:
    """Write the parts to `out` and return their size, or 0 if the text has few characters."""
    text, size, characters = start_of(data), len(data), 0
    for block in range(len(before)):  # count the characters before each
        before[block], at = characters, BLOCK_BYTES * block
        characters += count_characters(text + at, smaller(size - at, BLOCK_BYTES))
    if characters <= MAX_CHARACTERS:
        return 0
    count, length, step = _parts(characters, EXCERPT_CHARACTERS)
    written, end, counts = 0, 0, pointer(start_of(before), np.int64)
    for part in range(count):
        first = either(part == count - 1, characters - length, part * step)
        start = _offset_of(text, size, counts, first, end // BLOCK_BYTES)
        end = _offset_of(text, size, counts, first + length, start // BLOCK_BYTES)
        copied = smaller(end - start, 4 * length)  # bytes that are not UTF-8 could be more
        copy_bytes(start_of(out) + written, text + start, copied)
        out[written + copied] = _SPACE
        written += copied + 1
    return written - 1
