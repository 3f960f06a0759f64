"""A quick look at a long text: short windows spread evenly over it."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import copy, lowest_bit
from polyglot_id._native.compiler.language import inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.bytewise import (
    SPACE,
    between,
    block_at,
    block_of,
    store_block,
)
from polyglot_id._text.kernel.prose.signs import shows_structure
from polyglot_id._text.kernel.scratch import BLOCK_BYTES
from polyglot_id._text.kernel.utf8 import starts_character

LONG_BYTES = 256
"""A longer text is sampled first."""

_FEWEST_WINDOWS, _MOST_WINDOWS, _BYTES_A_WINDOW = 4, 8, 128
_WINDOW_BYTES = 32
_LONGEST_SEEK = 31


@inlined
def _next_break(text: Bytes, at: int) -> int:
    """The next space if one is near, or else the next start of a character."""
    size = len(text)
    spaces = between(block_at(text, min(at, size - BLOCK_BYTES)), 0, SPACE)
    spaces = spaces >> max(at - size + BLOCK_BYTES, 0) if at < size else 0
    if lowest_bit(spaces) <= _LONGEST_SEEK:
        return min(at + lowest_bit(spaces), size)
    for _ in range(3):
        at += at < size and not starts_character(text[at])
    return min(at, size)


@inlined
def sample(text: Bytes, out: Bytes) -> Bytes:
    """The windows, in `out`. There are none if the text must be cleaned whole."""
    if shows_structure(text):
        return out[:0]
    written = 0
    windows = min(max(len(text) // _BYTES_A_WINDOW, _FEWEST_WINDOWS), _MOST_WINDOWS)
    for window in range(windows):
        middle = (2 * window + 1) * len(text) // (2 * windows)
        start = _next_break(text, middle - _WINDOW_BYTES * 3 // 4)
        end = copy(out, written, text[start : _next_break(text, start + _WINDOW_BYTES - 4)])
        store_block(out, end, block_of(SPACE))
        written = end + 1
    return out[:written]
