"""Check UTF-8 without decoding it."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import shifted
from polyglot_id._native.compiler.language import kernel
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.bytewise import between, block_at
from polyglot_id._text.kernel.scratch import BLOCK_BYTES
from polyglot_id._text.kernel.utf8 import starts_character


@kernel
def utf8_prefix(text: Bytes) -> int:
    """The length of a start of `text` that is UTF-8. It stops a little short of a fault or the end.

    The rules are those of table 3-7 in the Unicode Standard.
    """
    at = twos = threes = fours = 0
    while at + BLOCK_BYTES < len(text):
        block = block_at(text, at)
        beyond_ascii = between(block, 0x80, 0xFF)
        if beyond_ascii or (twos | threes | fours) >> BLOCK_BYTES - 3:
            # The first bytes of characters that have at least so many.
            two, three = between(block, 0xC2, 0xF4), between(block, 0xE0, 0xF4)
            four, later = between(block, 0xF0, 0xF4), between(block, 0x80, 0xBF)
            due = shifted(two, twos, 1) | shifted(three, threes, 2) | shifted(four, fours, 3)
            faults = due ^ later | beyond_ascii ^ (two | later)
            if three:  # too long a form, a surrogate, or a code past the last
                second = block_at(text, at + 1)
                below_a0, below_90 = between(second, 0, 0x9F), between(second, 0, 0x8F)
                faults |= between(block, 0xE0, 0xE0) & below_a0
                faults |= between(block, 0xED, 0xED) & ~below_a0
                faults |= between(block, 0xF0, 0xF0) & below_90
                faults |= between(block, 0xF4, 0xF4) & ~below_90
            if faults:
                break
            twos, threes, fours = two, three, four
        at += BLOCK_BYTES
    at = max(at - 1, 0)
    while at and not starts_character(text[at]):
        at -= 1
    return at
