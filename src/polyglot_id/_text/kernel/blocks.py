"""Find where words start and end, as bit masks over blocks of 64 bytes.

A loop over characters mispredicts a branch at every word's end. Here only the characters outside
ASCII are looked at one by one, and only to note their kind.
"""

from __future__ import annotations

from llvmlite import ir

from polyglot_id._native.compiler.intrinsics import lowest_bit, shifted, without_lowest_bit
from polyglot_id._native.compiler.language import inlined, operation
from polyglot_id._native.compiler.lowering import I16, I32, I64, Code
from polyglot_id._native.memory import Array, Bytes, UInt16
from polyglot_id._text.characters import (
    ACCENT,
    APOSTROPHE,
    CHANGES_CASE,
    COMPOSES_SECOND,
    CONTROL,
    CYRILLIC,
    GREEK,
    HAN,
    INVISIBLE,
    KANA,
    KIND_SHIFT,
    LATIN,
    LETTER_MASK,
    SYMBOL,
)
from polyglot_id._text.kernel.bytewise import (
    Block,
    alike,
    among,
    between,
    block_at,
    block_of,
    lower_ascii,
    store_block,
)
from polyglot_id._text.kernel.scratch import BLOCK_BYTES, Marks, Reader
from polyglot_id._text.kernel.utf8 import character_starts, entry_of, read_code, write_code

_structure = among(b"<{=\\`$\n")
_percents, _spaces = among(b"%"), among(b" ")
# Each of these may be part of a link, an emoticon or code: anywhere, before a letter, or after one.
_markup = among(b"@#_\\={}&/^\x7f")
_joiners = among(b".:")
_brackets = among(b"(")
_apostrophes = among(b"'`")
_latin_kinds = among(bytes([LATIN, ACCENT]))
_apostrophe_kinds = among(bytes([APOSTROPHE]))
_lone_kinds = among(bytes([HAN, KANA]))
_twinned_kinds = among(bytes([CYRILLIC, GREEK]))


@inlined
def marks_at(reader: Reader, offset: int) -> Marks:
    """The marks of the block that holds a byte of `reader.folded`."""
    return reader.marks[offset >> 6]


@operation
def _decode(code: Code, leads: Block, seconds: Block, thirds: Block, out: Array[UInt16]) -> None:
    """Write the code point at each lead byte. A capital stands for those of four bytes."""
    vector = ir.VectorType(I16, BLOCK_BYTES)
    lead = code.zext(leads, vector)
    point, choices = code.and_(lead, code.repeat(0x1F, vector)), []
    for limit, rest in ((0xE0, seconds), (0xF0, thirds)):
        low_bits = code.and_(code.zext(rest, vector), code.repeat(0x3F, vector))
        point = code.or_(code.shl(point, code.repeat(6, vector)), low_bits)
        choices.append((code.icmp_signed("<", lead, code.repeat(limit, vector)), point))
    points = code.select(*choices[0], code.select(*choices[1], code.repeat(ord("A"), vector)))
    code.write(code.place(out, 2, I64(0), BLOCK_BYTES), points)


@operation
def _fill_four(code: Code, out: Bytes, at: int, byte: int) -> None:
    code.write(code.place(out, 1, at, 4), code.mul(code.trunc(byte, I32), I32(0x01010101)))


@inlined
def fold_letters(reader: Reader, start: int, end: int) -> None:
    """Put `reader.folded` in lower case and, outside ASCII, write each byte's kind."""
    table, folded, kinds, previous = reader.table, reader.folded, reader.kinds, 0
    store_block(kinds, start, block_of(0))
    while start < end:
        store_block(kinds, start + BLOCK_BYTES, block_of(0))
        block, composing = block_at(folded, start), 0
        leads = between(block, 0xC0, 0xFF)
        if leads:
            _decode(block, block_at(folded, start + 1), block_at(folded, start + 2), reader.codes)
        while leads:
            bit = lowest_bit(leads)
            leads, at = without_lowest_bit(leads), start + bit
            entry = table[reader.codes[bit]]
            if entry & (CHANGES_CASE | COMPOSES_SECOND):
                entry = entry_of(table, read_code(folded, at)[0])
                if entry & CHANGES_CASE:
                    write_code(folded, at, entry & LETTER_MASK)
                composes = previous >> 1 & entry & COMPOSES_SECOND != 0
                composing |= int(composes & (folded[at - 1] > 0x7F)) << bit
            _fill_four(kinds, at, entry >> KIND_SHIFT)
            previous = entry
        store_block(folded, start, lower_ascii(block_at(folded, start)))
        marks_at(reader, start).suspects = composing
        start += BLOCK_BYTES


@inlined
def _same_as_earlier(text: Bytes, at: int, distance: int) -> int:
    return alike(block_at(text, at), block_at(text, at - distance))


@inlined
def mark_blocks(reader: Reader, start: int, end: int) -> None:
    """Write the blocks' marks, after `fold_letters`.

    It has no branch: LLVM would carry a comparison's 64 flags across one a flag at a time.
    """
    folded = reader.folded
    was_latin = was_other = was_letters = was_joiners = was_digits = was_doubled = 0
    was_twinned = was_percents = was_spaces = was_high = was_lone = was_two = 0
    while start < end:
        block, kinds = block_at(folded, start), block_at(reader.kinds, start)
        letters, high = between(block, 0x61, 0x7A), between(block, 0x80, 0xFF)
        latin = letters | high & _latin_kinds(kinds)
        other = high & between(kinds, LATIN + 1, 0xFF)
        after_latin, after_other = shifted(latin, was_latin, 1), shifted(other, was_other, 1)
        breaks = ~_same_as_earlier(reader.kinds, start, 1)
        breaks |= between(block, 0xC0, 0xFF) & _lone_kinds(kinds)
        marks = marks_at(reader, start)
        marks.starts = latin & ~after_latin | other & (~after_other | breaks)
        marks.ends = after_latin & ~latin | after_other & (~other | breaks)
        marks.after_other = after_other
        marks.apostrophes = _apostrophes(block) | high & _apostrophe_kinds(kinds)

        joiners, digits = _joiners(block), between(block, 0x30, 0x39)
        doubled = _same_as_earlier(folded, start, 1)
        odd = shifted(joiners, was_joiners, 2) & shifted(letters, was_letters, 1)
        odd |= doubled & shifted(doubled, was_doubled, 1) | shifted(digits, was_digits, 1)
        suspects = _markup(block) | letters & odd | after_latin & (digits | _brackets(block))
        tripled = _same_as_earlier(folded, start, 2) & _same_as_earlier(folded, start, 4)
        tripled |= _same_as_earlier(folded, start, 3) & _same_as_earlier(folded, start, 6)
        last_bytes = (latin | other) & character_starts(folded, start + 1)
        twinned = high & _twinned_kinds(kinds)
        suspects |= twinned & after_latin | latin & shifted(twinned, was_twinned, 1)
        suspects |= high & (between(kinds, INVISIBLE, SYMBOL) | tripled & last_bytes)
        marks.suspects |= suspects

        percents, spaces = _percents(block), _spaces(block)
        marks.structure = _structure(block) | letters & shifted(percents, was_percents, 1)
        # A space after a letter of one or two bytes, which follows a space; and three of those.
        lone = shifted(spaces, was_spaces, 2) & after_latin
        lone = spaces & (lone | shifted(spaces, was_spaces, 3) & shifted(high, was_high, 1))
        two = lone & (shifted(lone, was_lone, 2) | shifted(lone, was_lone, 3))
        marks.spaced = two & (shifted(two, was_two, 2) | shifted(two, was_two, 3))
        was_twinned, was_percents, was_spaces, was_high = twinned, percents, spaces, high
        was_lone, was_two = lone, two
        was_latin, was_other, was_letters = latin, other, letters
        was_joiners, was_digits, was_doubled = joiners, digits, doubled
        start += BLOCK_BYTES


@inlined
def suspect_controls(reader: Reader, start: int, end: int) -> None:
    """Mark control characters for scrubbing too."""
    for at in range(start, end, BLOCK_BYTES):
        block, kinds = block_at(reader.folded, at), block_at(reader.kinds, at)
        wide = between(block, 0x80, 0xFF) & between(kinds, CONTROL, CONTROL)
        marks_at(reader, at).suspects |= between(block, 0, 0x1F) | wide
