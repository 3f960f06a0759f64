"""A quick look at a long text: short windows spread evenly over it."""

from __future__ import annotations

import numpy as np

from polyglot_id.jit import pointer, routine
from polyglot_id.machine import (
    byte,
    bytes_among,
    clear_block,
    copy_bytes,
    smaller,
    without_lowest_bit,
)

_WINDOWS = 8
_WINDOW_BYTES = 40
_LONGEST_SEEK = 24
SAMPLE_BYTES = _WINDOWS * _WINDOW_BYTES

_SPACE, _LESS = b" <"
_markup = bytes_among(b"<=>{")


@routine
def _next_break(text: int, at: int, size: int) -> int:
    """The next space if one is near, or else the next start of a character."""
    for place in range(at, smaller(at + _LONGEST_SEEK, size)):
        if byte(text, place) <= _SPACE:
            return place
    for _ in range(3):
        at += at < size and byte(text, at) & 0xC0 == 0x80
    return smaller(at, size)


@routine
def sample(text: int, size: int, out: int) -> int:
    """Copy the windows to `out`, under 1,024 bytes in all, and return their size.

    It is 0 if they show markup: a window can't tell whether it lies inside a tag or a script.
    """
    copy = pointer(out, np.uint8)
    written = markup = 0
    for window in range(_WINDOWS):
        middle = (2 * window + 1) * size // (2 * _WINDOWS)
        start = _next_break(text, middle - _WINDOW_BYTES // 2, size)
        length = _next_break(text, start + _WINDOW_BYTES - 4, size) - start
        copy_bytes(out + written, text + start, length)
        clear_block(out + written + length)
        marks = _markup(out + written)
        markup += (marks != 0) + (without_lowest_bit(marks) != 0)
        copy[written + length] = _SPACE
        written += length + 1
    return 0 if markup > 1 or byte(text, 0) == _LESS else written
