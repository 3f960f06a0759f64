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
_percents = among(b"%")
# Each of these may be part of a link, an emoticon or code: anywhere, before a letter, or after one.
_markup = among(b"@#_\\={}&/^\x7f")
_joiners = among(b".:")
_brackets = among(b"(")
_apostrophes = among(b"'`")
_latin_kinds = among(bytes([LATIN, ACCENT]))
_apostrophe_kinds = among(bytes([APOSTROPHE]))
_lone_kinds = among(bytes([HAN, KANA]))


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
def _ascii_suspects(folded: Bytes, at: int, letters: int, after_latin: int) -> int:
    """Signs of links and code, and letters that are stretched."""
    block, before, earlier = (
        block_at(folded, at),
        block_at(folded, at - 1),
        block_at(folded, at - 2),
    )
    odd = _joiners(earlier) & after_latin | between(before, 0x30, 0x39)
    odd |= alike(block, before) & alike(block, earlier)
    return (
        _markup(block)
        | letters & odd
        | after_latin & (between(block, 0x30, 0x39) | _brackets(block))
    )


@inlined
def _wide_suspects(folded: Bytes, at: int, kinds: Block, letters: int) -> int:
    """Beyond ASCII: characters that are rewritten, and letters that are stretched."""
    tripled = _same_as_earlier(folded, at, 2) & _same_as_earlier(folded, at, 4)
    tripled |= _same_as_earlier(folded, at, 3) & _same_as_earlier(folded, at, 6)
    return between(kinds, INVISIBLE, SYMBOL) | tripled & letters & character_starts(folded, at + 1)


@inlined
def mark_blocks(reader: Reader, start: int, end: int) -> None:
    """Write the blocks' marks, after `fold_letters`.

    It has no branch: LLVM would carry a comparison's 64 flags across one a flag at a time.
    """
    folded = reader.folded
    was_latin = was_other = was_alphabet = was_starts = was_lone = was_two = 0
    while start < end:
        block, kinds = block_at(folded, start), block_at(reader.kinds, start)
        letters, high = between(block, 0x61, 0x7A), between(block, 0x80, 0xFF)
        latin = letters | high & _latin_kinds(kinds)
        other = high & between(kinds, LATIN + 1, 0xFF)
        after_latin, after_other = shifted(latin, was_latin, 1), shifted(other, was_other, 1)
        breaks = ~_same_as_earlier(reader.kinds, start, 1)
        breaks |= between(block, 0xC0, 0xFF) & _lone_kinds(kinds)
        marks = marks_at(reader, start)
        marks.starts = starts = latin & ~after_latin | other & (~after_other | breaks)
        marks.ends = ends = after_latin & ~latin | after_other & (~other | breaks)
        marks.after_other = after_other
        marks.apostrophes = _apostrophes(block) | high & _apostrophe_kinds(kinds)

        # Where a word touches one of another script, outside CJK, one of them may be a disguise.
        alphabet = high & between(kinds, GREEK, 0xFF)
        suspects = starts & ends & (alphabet | shifted(alphabet, was_alphabet, 1))
        suspects |= high & _wide_suspects(folded, start, kinds, latin | other)
        marks.suspects |= suspects | _ascii_suspects(folded, start, letters, after_latin)
        marks.structure = _structure(block) | letters & _percents(block_at(folded, start - 1))

        # The end of a word of one letter, of one or two bytes; and of three such in a row.
        wide_start = shifted(starts, was_starts, 2) & after_other
        lone = ends & (shifted(starts, was_starts, 1) | wide_start)
        two = lone & (shifted(lone, was_lone, 2) | shifted(lone, was_lone, 3))
        marks.spaced = two & (shifted(two, was_two, 2) | shifted(two, was_two, 3))
        was_latin, was_other, was_alphabet = latin, other, alphabet
        was_starts, was_lone, was_two = starts, lone, two
        start += BLOCK_BYTES


@inlined
def suspect_controls(reader: Reader, start: int, end: int) -> None:
    """Mark control characters for scrubbing too."""
    for at in range(start, end, BLOCK_BYTES):
        block, kinds = block_at(reader.folded, at), block_at(reader.kinds, at)
        wide = between(block, 0x80, 0xFF) & between(kinds, CONTROL, CONTROL)
        marks_at(reader, at).suspects |= between(block, 0, 0x1F) | wide
