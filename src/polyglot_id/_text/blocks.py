"""Find where words start and end, as bit masks over blocks of 64 bytes.

A loop over characters mispredicts a branch at every word's end. Here only the characters outside
ASCII are looked at one by one, and only to note their kind.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from polyglot_id._native.jit import INT, Pointer, pointer, routine
from polyglot_id._native.machine import (
    BLOCK_BYTES,
    I8,
    I16,
    I64,
    byte,
    bytes_alike,
    bytes_among,
    bytes_between,
    fill_block,
    lowest_bit,
    operation,
    read,
    shifted,
    smaller,
    widen,
    without_lowest_bit,
    write,
)
from polyglot_id._text.characters import (
    ACCENT,
    APOSTROPHE,
    CHANGES_CASE,
    COMPOSES_SECOND,
    CONTROL,
    HAN,
    INVISIBLE,
    KANA,
    KIND_SHIFT,
    LAST_CODE,
    LATIN,
    LETTER_MASK,
    VARIANT,
)
from polyglot_id._text.room import CODES, FOLDED, KINDS, MARKS
from polyglot_id._text.utf8 import character_starts, read_code, write_code

# A block's marks are int64s, which take as many bytes as it does. Most have a bit for each byte.
(
    STARTS,
    ENDS,  # the byte after a word
    AFTER_OTHER,  # the byte after a letter that is not Latin
    APOSTROPHES,
    SUSPECTS,  # what may need scrubbing
    PAIR_ENDS,  # ends of a Han pair, as well as of its second character
    FIRST_WORD,  # where in WORDS those that end in this block start
) = range(7)

# Each of these may be part of a link, a tag or code: anywhere, before a letter, or after one.
_markup = bytes_among(b"@#_\\={}<&/")
_joiners = bytes_among(b".:")
_brackets = bytes_among(b"(")
_deletes = bytes_among(b"\x7f")
_apostrophes = bytes_among(b"'`")
_latin_kinds = bytes_among(bytes([LATIN, ACCENT]))
_apostrophe_kinds = bytes_among(bytes([APOSTROPHE]))
_lone_kinds = bytes_among(bytes([HAN, KANA]))
_rewritten_kinds = bytes_among(bytes([INVISIBLE, VARIANT, ACCENT]))


@routine
def marks_at(room: int, offset: int) -> Pointer:
    """The marks of the block that holds a byte of FOLDED."""
    return pointer(room + MARKS + (offset & -BLOCK_BYTES), np.int64)


@operation(types.void(INT, INT))
def _decode(builder: Any, block: Any, out: Any) -> None:
    """Write the code point at each lead byte as a uint16. A capital stands for longer ones."""
    vector = ir.VectorType(I16, BLOCK_BYTES)

    def each(value: int) -> Any:
        return vector([value] * BLOCK_BYTES)

    lead, *following = (
        builder.zext(
            read(builder, builder.add(block, I64(skip)), ir.VectorType(I8, BLOCK_BYTES)), vector
        )
        for skip in range(3)
    )
    code, choices = builder.and_(lead, each(0x1F)), []
    for limit, rest in zip((0xE0, 0xF0), following, strict=True):
        code = builder.or_(builder.shl(code, each(6)), builder.and_(rest, each(0x3F)))
        choices.append((builder.icmp_signed("<", lead, each(limit)), code))
    write(builder, out, builder.select(*choices[0], builder.select(*choices[1], each(ord("A")))))


@operation(types.void(INT))
def _lower_ascii(builder: Any, block: Any) -> None:
    vector = ir.VectorType(I8, BLOCK_BYTES)
    raw = read(builder, block, vector)
    from_a = builder.sub(raw, vector([ord("A")] * BLOCK_BYTES))
    is_capital = builder.icmp_unsigned("<", from_a, vector([26] * BLOCK_BYTES))
    case = builder.select(is_capital, vector([0x20] * BLOCK_BYTES), vector(None))
    write(builder, block, builder.or_(raw, case))


@routine
def fold_letters(room: int, start: int, end: int, table: Pointer) -> None:
    """Put FOLDED in lower case and, outside ASCII, write each byte's kind to KINDS."""
    codes, previous = pointer(room + CODES, np.uint16), 0
    fill_block(room + KINDS + start, 0)
    while start < end:
        block, kinds, composing = room + FOLDED + start, room + KINDS + start, 0
        fill_block(kinds + BLOCK_BYTES, 0)
        leads = bytes_between(block, 0xC0, 0xFF)
        if leads:
            _decode(block, room + CODES)
        while leads:
            bit = lowest_bit(leads)
            leads = without_lowest_bit(leads)
            entry = widen(table[codes[bit]])
            if entry & (CHANGES_CASE | COMPOSES_SECOND):
                entry = widen(table[smaller(read_code(block, bit, BLOCK_BYTES + 4)[0], LAST_CODE)])
                if entry & CHANGES_CASE:
                    write_code(block, bit, entry & LETTER_MASK)
                composes = previous >> 1 & entry & COMPOSES_SECOND != 0
                composing |= widen(composes & (byte(block, bit - 1) > 0x7F)) << bit
            pointer(kinds + bit, np.int32)[0] = (entry >> KIND_SHIFT) * 0x01010101
            previous = entry
        _lower_ascii(block)
        marks_at(room, start)[SUSPECTS] = composing
        start += BLOCK_BYTES


@routine
def mark_blocks(room: int, start: int, end: int) -> None:
    """Write the blocks' marks, after `fold_letters`.

    It has no branch: LLVM would carry a comparison's 64 flags across one a flag at a time.
    """
    was_latin = was_other = was_letters = was_joiners = was_digits = was_doubled = 0
    while start < end:
        block, kinds, marks = room + FOLDED + start, room + KINDS + start, marks_at(room, start)
        letters, high = bytes_between(block, 0x61, 0x7A), bytes_between(block, 0x80, 0xFF)
        latin = letters | high & _latin_kinds(kinds)
        other = high & bytes_between(kinds, LATIN + 1, 0xFF)
        after_latin, after_other = shifted(latin, was_latin, 1), shifted(other, was_other, 1)
        breaks = ~bytes_alike(kinds, kinds - 1)
        breaks |= bytes_between(block, 0xC0, 0xFF) & _lone_kinds(kinds)
        marks[STARTS] = latin & ~after_latin | other & (~after_other | breaks)
        marks[ENDS] = after_latin & ~latin | after_other & (~other | breaks)
        marks[AFTER_OTHER] = after_other
        marks[APOSTROPHES] = _apostrophes(block) | high & _apostrophe_kinds(kinds)

        joiners, digits = _joiners(block), bytes_between(block, 0x30, 0x39)
        doubled = bytes_alike(block, block - 1)
        odd = shifted(joiners, was_joiners, 2) & shifted(letters, was_letters, 1)
        odd |= doubled & shifted(doubled, was_doubled, 1) | shifted(digits, was_digits, 1)
        suspects = _markup(block) | letters & odd | after_latin & (digits | _brackets(block))
        tripled = bytes_alike(block, block - 2) & bytes_alike(block, block - 4)
        tripled |= bytes_alike(block, block - 3) & bytes_alike(block, block - 6)
        last_bytes = (latin | other) & character_starts(block + 1)
        marks[SUSPECTS] |= suspects | high & (_rewritten_kinds(kinds) | tripled & last_bytes)
        was_latin, was_other, was_letters = latin, other, letters
        was_joiners, was_digits, was_doubled = joiners, digits, doubled
        start += BLOCK_BYTES


@routine
def suspect_controls(room: int, size: int) -> None:
    """Mark control characters for scrubbing too, in the first `size` bytes."""
    for start in range(0, size, BLOCK_BYTES):
        block, kinds = room + FOLDED + start, room + KINDS + start
        wide = bytes_between(block, 0x80, 0xFF) & bytes_between(kinds, CONTROL, CONTROL)
        marks_at(room, start)[SUSPECTS] |= bytes_between(block, 0, 0x1F) | _deletes(block) | wide
