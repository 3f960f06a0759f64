"""Split text into words: the one way that training, detection and spans read it.

A loop over characters mispredicts a branch at every word's end. So the text is read in blocks
of 64 bytes, as bit masks, and only characters outside ASCII are looked at one by one.
"""

from __future__ import annotations

import numpy as np

from polyglot_id.jit import Pointer, pointer, routine
from polyglot_id.machine import (
    BLOCK_BYTES,
    byte,
    bytes_alike,
    bytes_among,
    bytes_between,
    clear_block,
    copy_bytes,
    eight_bytes,
    either,
    folded_product,
    highest_bit,
    larger,
    lowest_bit,
    smaller,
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
)
from polyglot_id.text.room import FOLDED, KINDS, WORDS
from polyglot_id.text.utf8 import read_code, write_code

# A word is FIELDS int64s. START and END are byte offsets, in the text and in the room's FOLDED
# copy of it. A Han or kana character is a word, and so is each pair of Han characters.
KEY, SCRIPT, START, END = range(4)
FIELDS = 4

# What `split_words` noticed.
NEEDS_SCRUB = 1
HAS_CONTROLS = 2
MIXES_SCRIPTS = 4

_SEEDS = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D
_LOWER_CASE = 0x20
_LOWER_CASE_BITS = 0x2020202020202020

# Each of these may be part of a link, a tag or code: anywhere, before a letter, or after one.
_markup = bytes_among(b"@#_\\={}<&/")
_joiners = bytes_among(b".:")
_brackets = bytes_among(b"(")
_deletes = bytes_among(b"\x7f")


@routine
def _lower_bytes(address: int, count: int) -> int:
    """Up to eight bytes of a word, with ASCII in lower case."""
    raw = eight_bytes(address)
    half = 4 * larger(smaller(count, 8), 0)  # shifting by 64 at once is undefined
    lowered: int = (raw | ~raw >> 2 & _LOWER_CASE_BITS) & ~(-1 << half << half)
    return lowered


@routine
def _key(folded: int, start: int, end: int) -> int:
    key = _SEEDS[1]
    while True:
        low = _lower_bytes(folded + start, end - start)
        high = _lower_bytes(folded + start + 8, end - start - 8)
        key = folded_product(low ^ _SEEDS[0], high ^ key)
        start += 16
        if start >= end:
            return key


@routine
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
    previous = previous_end = repeats = 0  # of characters outside ASCII
    latin_spill = other_spill = was_latin = was_other = 0  # from one block to the next

    for base in range(0, size + 1, BLOCK_BYTES):
        block = folded + base
        inside = either(size - base < BLOCK_BYTES, ~(-1 << (size - base & 63)), -1)
        ascii_letters = bytes_between(block, 0x61, 0x7A, _LOWER_CASE)
        tripled = bytes_alike(block, block - 1, _LOWER_CASE) & bytes_alike(
            block, block - 2, _LOWER_CASE
        )
        suspects = _markup(block) | ascii_letters & (tripled | _joiners(block - 1))
        controls |= (bytes_between(block, 0, 0x1F, 0) | _deletes(block)) & inside

        latin, other, breaks = ascii_letters | latin_spill, other_spill, 0
        latin_spill = other_spill = 0
        leads = bytes_between(block, 0xC0, 0xFF, 0)
        while leads:
            bit = lowest_bit(leads)
            leads = without_lowest_bit(leads)
            at = base + bit
            code, end = read_code(folded, at, size)
            entry = np.int64(table[smaller(code, LAST_CODE)])
            kind = entry >> KIND_SHIFT
            span = ~(-1 << end - at)
            if kind > LATIN:
                other |= span << bit
                other_spill = span >> 1 >> 63 - bit
                alone = (kind != previous >> KIND_SHIFT) | (kind == HAN) | (kind == KANA)
                breaks |= np.int64(alone) << bit
            elif kind >= ACCENT:
                latin |= span << bit
                latin_spill = span >> 1 >> 63 - bit
                suspects |= np.int64(kind == ACCENT) << bit
            else:
                controls |= kind == CONTROL
                suspects |= np.int64(kind >= INVISIBLE) << bit
                previous = 0
                continue
            kinds[at] = either(kind == KANA, HAN, larger(kind, LATIN))
            if entry & CHANGES_CASE:
                write_code(folded, at, entry & LETTER_MASK)
            same = ((entry ^ previous) & LETTER_MASK == 0) & (at == previous_end)
            composes = previous >> 1 & entry & COMPOSES_SECOND != 0
            suspects |= np.int64(same & repeats | composes) << bit
            previous, previous_end, repeats = entry, end, np.int64(same)

        latin, other = latin & inside, other & inside
        after_latin, after_other = latin << 1 | was_latin, other << 1 | was_other
        was_latin, was_other = latin >> 63 & 1, other >> 63 & 1
        starts = latin & ~after_latin | other & (~after_other | breaks)
        ends = after_latin & ~latin | after_other & (~other | breaks)
        suspects |= after_latin & (bytes_between(block, 0x30, 0x39, 0) | _brackets(block))
        if suspects:
            first_suspect = smaller(first_suspect, base + lowest_bit(suspects))
            last_suspect = base + highest_bit(suspects)

        while ends:
            bit = lowest_bit(ends)
            ends = without_lowest_bit(ends)
            earlier = starts & ~(-1 << bit)
            opening, end = either(earlier != 0, base + highest_bit(earlier), start), base + bit
            script = either(byte(folded, opening) < 0x80, LATIN, kinds[opening])
            key = _key(folded, opening, end)
            following = byte(folded, end)
            if script == HAN:
                last = word - FIELDS
                pair = words[last + START] if word and words[last + END] == opening else -1
                if pair >= 0 and words[last + SCRIPT] == HAN and _both_han(folded, pair, opening):
                    words[word + KEY], words[word + SCRIPT] = _key(folded, pair, end), HAN
                    words[word + START], words[word + END] = pair, end
                    word += FIELDS
            elif (following > 0x7F) | (following == 0x27) | (following == 0x60):
                # An elision closes its word and stays on it: l', don'.
                code, after = read_code(folded, end, size)
                if table[smaller(code, LAST_CODE)] >> KIND_SHIFT == APOSTROPHE:
                    code, _ = read_code(folded, after, size)
                    if table[smaller(code, LAST_CODE)] >> KIND_SHIFT == script:
                        key, end = folded_product(key ^ _SEEDS[0], _SEEDS[1]), after
            words[word + KEY], words[word + SCRIPT] = key, script
            words[word + START], words[word + END] = opening, end
            word += FIELDS
            scripts_or |= script
            scripts_and &= script
        start = either(starts != 0, base + highest_bit(starts), start)

    flags = either(first_suspect < size, NEEDS_SCRUB, 0) | either(controls != 0, HAS_CONTROLS, 0)
    flags |= either((word != 0) & (scripts_or != scripts_and), MIXES_SCRIPTS, 0)
    return word // FIELDS, flags, first_suspect, last_suspect


@routine
def _both_han(folded: int, first: int, second: int) -> bool:
    """Ideographs start at U+4E00, bar rare ones, and so with a byte above kana's."""
    return bool(smaller(byte(folded, first), byte(folded, second)) >= 0xE4)
