"""A quick look at a long text: short windows spread evenly over it."""

from __future__ import annotations

from polyglot_id._native.jit import routine
from polyglot_id._native.machine import (
    BLOCK_BYTES,
    byte,
    bytes_among,
    bytes_between,
    copy_bytes,
    fill_block,
    larger,
    lowest_bit,
    smaller,
    without_lowest_bit,
)

LONG_BYTES = 256
"""A longer text is sampled first."""

SAMPLE_BYTES = 1024

_FEWEST_WINDOWS, _MOST_WINDOWS, _BYTES_A_WINDOW = 4, 8, 128
_WINDOW_BYTES = 32
_LONGEST_SEEK = 31

_SPACE, _LESS = b" <"
_markup = bytes_among(b"<=>{")


@routine
def _next_break(text: int, at: int, size: int) -> int:
    """The next space if one is near, or else the next start of a character."""
    spaces = bytes_between(text + smaller(at, size - BLOCK_BYTES), 0, _SPACE)
    spaces = spaces >> larger(at - size + BLOCK_BYTES, 0) if at < size else 0
    if lowest_bit(spaces) <= _LONGEST_SEEK:
        place: int = at + lowest_bit(spaces)
        return smaller(place, size)
    for _ in range(3):
        at += at < size and byte(text, at) & 0xC0 == 0x80
    return smaller(at, size)


@routine
def sample(text: int, size: int, out: int) -> int:
    """Copy the windows to `out`, under SAMPLE_BYTES in all, and return their size.

    It is 0 if they show markup: a window can't tell whether it lies inside a tag or a script.
    """
    written = markup = 0
    windows = smaller(larger(size // _BYTES_A_WINDOW, _FEWEST_WINDOWS), _MOST_WINDOWS)
    for window in range(windows):
        middle = (2 * window + 1) * size // (2 * windows)
        start = _next_break(text, middle - _WINDOW_BYTES * 3 // 4, size)
        length = _next_break(text, start + _WINDOW_BYTES - 4, size) - start
        copy_bytes(out + written, text + start, length)
        fill_block(out + written + length, _SPACE)
        marks = _markup(out + written)
        markup += (marks != 0) + (without_lowest_bit(marks) != 0)
        written += length + 1
    return 0 if markup > 1 or byte(text, 0) == _LESS else written
