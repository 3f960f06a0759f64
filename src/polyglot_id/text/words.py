"""Split text into words: the one way that training, detection and spans read it.

A loop over characters mispredicts a branch at every word's end. So the text is read in blocks
of 64 bytes, as bit masks, and only characters outside ASCII are looked at one by one.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from polyglot_id.jit import INT, INT32S, Pointer, apart, pointer, routine
from polyglot_id.machine import (
    BLOCK_BYTES,
    I8,
    I32,
    I64,
    I128,
    byte,
    bytes_alike,
    bytes_among,
    bytes_between,
    clear_block,
    copy_bytes,
    either,
    highest_bit,
    is_among,
    lowest_bit,
    operation,
    read,
    repeat,
    smaller,
    widen,
    without_lowest_bit,
)
from polyglot_id.text.characters import (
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
from polyglot_id.text.room import FOLDED, KINDS, WORDS
from polyglot_id.text.utf8 import read_code, write_code

# A word is FIELDS int64s. START and END are byte offsets, in the text and in the room's FOLDED
# copy of it. A Han or kana character is a word, and so is each pair of Han characters.
# LETTERS_END differs from END if the word closes with an apostrophe.
SCRIPT, START, END, LETTERS_END = range(4)
FIELDS = 4

# What `split_words` noticed.
NEEDS_SCRUB = 1
HAS_CONTROLS = 2
MIXES_SCRIPTS = 4

_SEEDS = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D
_LOWER_CASE = 0x20

# Each of these may be part of a link, a tag or code: anywhere, before a letter, or after one.
_markup = bytes_among(b"@#_\\={}<&/")
_joiners = bytes_among(b".:")
_brackets = bytes_among(b"(")
_deletes = bytes_among(b"\x7f")

_NOTABLE = -1 << KIND_SHIFT | CHANGES_CASE | COMPOSES_SECOND
_is_latin = is_among((LATIN, ACCENT))
_stands_alone = is_among((HAN, KANA))
_is_rewritten = is_among((INVISIBLE, VARIANT, ACCENT))


@operation(INT(INT, INT, INT))
def _mix(builder: Any, key: Any, address: Any, count: Any) -> Any:
    """Fold up to 16 bytes of a word into `key`, with ASCII in lower case."""
    vector = ir.VectorType(I8, 16)
    raw = read(builder, address, vector)
    lower = builder.or_(
        raw,
        builder.and_(builder.lshr(builder.not_(raw), vector([2] * 16)), vector([_LOWER_CASE] * 16)),
    )
    inside = builder.icmp_signed("<", vector(list(range(16))), repeat(builder, count, vector))
    halves = builder.bitcast(builder.select(inside, lower, vector(None)), ir.VectorType(I64, 2))
    low, high = (builder.extract_element(halves, I32(half)) for half in (0, 1))
    # The two halves of the 128-bit product: every bit then depends on every other.
    factors = builder.xor(low, I64(_SEEDS[0])), builder.xor(high, key)
    whole = builder.mul(*(builder.zext(factor, I128) for factor in factors))
    return builder.trunc(builder.xor(whole, builder.lshr(whole, I128(64))), I64)


@routine
def word_key(room: int, words: Pointer, word: int) -> int:
    """The hash of a word in lower case."""
    at, end, key = (
        room + FOLDED + words[word + START],
        room + FOLDED + words[word + LETTERS_END],
        _SEEDS[1],
    )
    while True:
        key = _mix(key, at, smaller(end - at, 16))
        at += 16
        if at >= end:
            return key if words[word + END] == words[word + LETTERS_END] else _mix(key, room, 0)


@routine
def _both_han(folded: int, first: int, second: int) -> bool:
    """Ideographs start at U+4E00, bar rare ones, and so with a byte above kana's."""
    return smaller(byte(folded, first), byte(folded, second)) >= 0xE4


@routine
def _digits(block: int) -> int:
    return bytes_between(block, 0x30, 0x39, 0)


@routine
def _tripled(block: int, step: int) -> int:
    """The bytes that repeat those one and two `step`s before them."""
    once: int = bytes_alike(block, block - step, _LOWER_CASE if step == 1 else 0)
    return once & bytes_alike(block, block - 2 * step, _LOWER_CASE if step == 1 else 0)


@routine
def _kind_masks(kind: int) -> tuple[int, int, int]:
    """All ones or zeros: whether it is Latin, another script, and a word by itself."""
    return (
        either(_is_latin(kind), -1, 0),
        either(kind > LATIN, -1, 0),
        either(_stands_alone(kind), -1, 0),
    )


@apart(types.UniTuple(INT, 4), INT, INT, INT32S, INT)
def split_words(text: int, size: int, table: Pointer, room: int) -> tuple[int, int, int, int]:
    """Write the words to the room's WORDS. Returns their count and flags.

    With NEEDS_SCRUB the words are provisional, and the other two results are the first and the
    last byte that may need it.
    """
    folded, words = room + FOLDED, pointer(room + WORDS, np.int64)
    kinds = pointer(room + KINDS, np.uint8)
    copy_bytes(folded, text, size)
    clear_block(folded + size)
    word = controls = scripts_or = last_suspect = start = 0
    scripts_and, first_suspect = -1, size
    was_latin = was_other = 0  # from one block to the next
    # Outside ASCII: the last character's entry, and an entry that would need no attention.
    previous, usual = 0, -1

    for base in range(0, size + 1, BLOCK_BYTES):
        block = folded + base
        inside = either(size - base < BLOCK_BYTES, ~(-1 << (size - base & 63)), -1)
        latin, other, breaks = bytes_between(block, 0x61, 0x7A, _LOWER_CASE), 0, 0
        joined = _joiners(block - 1) & bytes_between(block + 1, 0x61, 0x7A, _LOWER_CASE)
        suspects = _markup(block) | latin & (_tripled(block, 1) | joined | _digits(block - 1))
        controls |= (bytes_between(block, 0, 0x1F, 0) | _deletes(block)) & inside

        high = bytes_between(block, 0x80, 0xFF, 0)
        if high:
            # Each mask holds what the latest change of kind made of all the bytes after it.
            kind = previous >> KIND_SHIFT
            in_latin, in_other, alone = _kind_masks(kind)
            leads = unread = bytes_between(block, 0xC0, 0xFF, 0)
            while unread:
                bit = lowest_bit(unread)
                unread = without_lowest_bit(unread)
                entry = widen(table[smaller(read_code(block, bit, BLOCK_BYTES + 4)[0], LAST_CODE)])
                if entry & _NOTABLE != usual:
                    if entry & CHANGES_CASE:
                        write_code(block, bit, entry & LETTER_MASK)
                    kind, later = entry >> KIND_SHIFT, -1 << bit
                    now_latin, now_other, now_alone = _kind_masks(kind)
                    in_latin ^= (in_latin ^ now_latin) & later
                    in_other ^= (in_other ^ now_other) & later
                    alone ^= (alone ^ now_alone) & later
                    breaks |= widen(kind != previous >> KIND_SHIFT) << bit
                    composes = previous >> 1 & entry & COMPOSES_SECOND != 0
                    suspects |= widen(composes | _is_rewritten(kind)) << bit
                    controls |= kind == CONTROL
                    usual = either(kind >= LATIN, kind << KIND_SHIFT, -1)
                kinds[base + bit] = kind
                previous = entry
            latin, other = (latin | high & in_latin) & inside, high & in_other & inside
            breaks |= leads & alone
            last_bytes = high & ~bytes_between(block + 1, 0x80, 0xBF, 0)
            suspects |= last_bytes & (latin | other) & (_tripled(block, 2) | _tripled(block, 3))

        after_latin, after_other = latin << 1 | was_latin, other << 1 | was_other
        was_latin, was_other = latin >> 63 & 1, other >> 63 & 1
        starts = latin & ~after_latin | other & (~after_other | breaks)
        ends = after_latin & ~latin | after_other & (~other | breaks)
        suspects |= after_latin & (_digits(block) | _brackets(block))
        if suspects:
            first_suspect = smaller(first_suspect, base + lowest_bit(suspects))
            last_suspect = base + highest_bit(suspects)

        while ends:
            bit = lowest_bit(ends)
            ends = without_lowest_bit(ends)
            earlier = starts & ~(-1 << bit)
            opening, end = either(earlier != 0, base + highest_bit(earlier), start), base + bit
            script = LATIN
            if after_other >> bit & 1:
                script = either(kinds[opening] == KANA, HAN, kinds[opening])
            letters_end = end
            following = byte(folded, end)
            if script == HAN:
                last = word - FIELDS
                pair = words[last + START] if word and words[last + END] == opening else -1
                if pair >= 0 and words[last + SCRIPT] == HAN and _both_han(folded, pair, opening):
                    words[word + LETTERS_END], words[word + SCRIPT] = end, HAN
                    words[word + START], words[word + END] = pair, end
                    word += FIELDS
            elif (following > 0x7F) | (following == 0x27) | (following == 0x60):
                # An elision closes its word and stays on it: l', don'.
                code, after = read_code(folded, end, size)
                if table[smaller(code, LAST_CODE)] >> KIND_SHIFT == APOSTROPHE:
                    code, _ = read_code(folded, after, size)
                    if table[smaller(code, LAST_CODE)] >> KIND_SHIFT == script:
                        end = after
            words[word + LETTERS_END], words[word + SCRIPT] = letters_end, script
            words[word + START], words[word + END] = opening, end
            word += FIELDS
            scripts_or |= script
            scripts_and &= script
        start = either(starts != 0, base + highest_bit(starts), start)

    flags = either(first_suspect < size, NEEDS_SCRUB, 0) | either(controls != 0, HAS_CONTROLS, 0)
    flags |= either((word != 0) & (scripts_or != scripts_and), MIXES_SCRIPTS, 0)
    return word // FIELDS, flags, first_suspect, last_suspect
