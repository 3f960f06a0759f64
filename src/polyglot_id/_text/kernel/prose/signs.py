"""A quick search for signs that a text is not all prose.

Parts of such a text can't stand for it: a part can't tell that it lies in a script or a fence.
"""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import count_bits, lowest_bit, without_lowest_bit
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.ascii import (
    EQUALS,
    LESS,
    OPEN_BRACE,
    OPEN_BRACKET,
    TAB,
    TILDE,
    byte_at,
    is_digit,
)
from polyglot_id._text.kernel.bytewise import SPACE, among, between, block_at
from polyglot_id._text.kernel.prose.line_kinds import name_end
from polyglot_id._text.kernel.scratch import BLOCK_BYTES

_ENOUGH, _BYTES_A_SIGN = 2, 512  # long prose has a few stray signs
_marks, _newlines = among(b"`\\\n"), among(b"\n")


@compiled_once
def _opens_oddly(line: Bytes) -> bool:
    """With an indent, a field's name or a time."""
    first, second = byte_at(line, 0), byte_at(line, 1)
    is_indented = first == TAB or first == second == SPACE
    is_time = is_digit(second) and (is_digit(first) or first == OPEN_BRACKET)
    return is_indented or is_time or name_end(line) > 0


@inlined
def shows_structure(text: Bytes) -> bool:
    """For a text of a block or more."""
    signs, enough = 0, min(max(len(text) // _BYTES_A_SIGN, _ENOUGH), 4 * _ENOUGH)
    for start in range(0, len(text), BLOCK_BYTES):
        at = min(start, len(text) - BLOCK_BYTES)
        block = block_at(text, at)
        marks = _marks(block) | between(block, LESS, EQUALS) | between(block, OPEN_BRACE, TILDE)
        is_unbroken = between(block, SPACE + 1, TILDE) == -1  # as base64 is
        if marks | is_unbroken:
            marks, newlines = marks >> start - at << start - at, _newlines(block)
            signs += count_bits(marks & ~newlines) + is_unbroken * (enough // _ENOUGH)
            newlines &= marks
            while newlines:
                signs += _opens_oddly(text[at + lowest_bit(newlines) + 1 :])
                newlines = without_lowest_bit(newlines)
            if signs >= enough:
                return True
    return False
