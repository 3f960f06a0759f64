"""Split text into words: the one way that training, detection and spans read it."""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils

from polyglot_id._native.jit import INT, INT32S, Pointer, apart, pointer, routine
from polyglot_id._native.machine import (
    BLOCK_BYTES,
    I64,
    I128,
    bits_below,
    byte,
    count_bits,
    either,
    fill_block,
    highest_bit,
    lowest_bit,
    operation,
    read,
    smaller,
    without_lowest_bit,
)
from polyglot_id._text.blocks import (
    AFTER_OTHER,
    APOSTROPHES,
    ENDS,
    FIRST_WORD,
    PAIR_ENDS,
    STARTS,
    fold_letters,
    mark_blocks,
    marks_at,
)
from polyglot_id._text.characters import HAN, KANA, KIND_SHIFT, LAST_CODE, LATIN
from polyglot_id._text.room import BYTES_ADDED, BYTES_SPLIT, FOLDED, KINDS, USED, WORDS, WORDS_FOUND
from polyglot_id._text.utf8 import read_code

# A word is FIELDS int32s in WORDS, and is known by the index of the first. A Han or kana
# character is a word, and so is each pair of Han characters.
(
    SCRIPT,
    START,  # these three are byte offsets in FOLDED
    END,
    LETTERS_END,  # before END if the word closes with an apostrophe
    RUN,  # the word at which the script last changed
) = range(5)
FIELDS = 5

_SEEDS = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D
_SPACE = 0x20


@operation(INT(INT, INT))
def _mix(builder: Any, low: Any, high: Any) -> Any:
    """The two halves of a 128-bit product: every bit then depends on every other."""
    factors = builder.xor(low, I64(_SEEDS[0])), high
    whole = builder.mul(*(builder.zext(factor, I128) for factor in factors))
    return builder.trunc(builder.xor(whole, builder.lshr(whole, I128(64))), I64)


@operation(INT(INT, INT, INT))
def _eight_of(builder: Any, address: Any, count: Any, skip: Any) -> Any:
    """Eight bytes from `skip` on. Those past `count`, which is at most 16, are zeros."""
    masks = cgutils.make_bytearray(b"\xff" * 16 + bytes(16))
    masks = builder.module.globals.get("masks") or cgutils.global_constant(builder, "masks", masks)
    mask = builder.sub(builder.add(builder.ptrtoint(masks, I64), I64(16)), count)
    raw, inside = (read(builder, builder.add(start, skip), I64) for start in (address, mask))
    return builder.and_(raw, inside)


@routine
def word_key(room: int, words: Pointer, word: int) -> int:
    """The hash of a word in lower case."""
    at, left = room + FOLDED + words[word + START], words[word + LETTERS_END] - words[word + START]
    key = _SEEDS[1]
    while True:
        count = smaller(left, 16)
        key = _mix(_eight_of(at, count, 0), _eight_of(at, count, 8) ^ key)
        at, left = at + 16, left - 16
        if left <= 0:
            return either(words[word + END] == words[word + LETTERS_END], key, _mix(0, key))


@routine
def _both_han(folded: int, first: int, second: int) -> bool:
    """Ideographs start at U+4E00, bar rare ones, and so with a byte above kana's."""
    return smaller(byte(folded, first), byte(folded, second)) >= 0xE4


@routine
def word_after(room: int, offset: int) -> int:
    """The first word that ends at or after a byte of FOLDED."""
    marks = marks_at(room, offset)
    before = count_bits(bits_below(marks[ENDS], offset))
    word: int = marks[FIRST_WORD] + FIELDS * (
        before + count_bits(bits_below(marks[PAIR_ENDS], offset))
    )
    return word


@routine
def _list_words(room: int, base: int, limit: int, table: Pointer, word: int) -> int:
    """Write the words of some marked blocks from `word` on, and return where they end."""
    folded, words = room + FOLDED, pointer(room + WORDS, np.int32)
    start = opening = end = last_script = run = 0
    while base < limit:
        marks = marks_at(room, base)
        starts, ends = marks[STARTS], marks[ENDS]
        after_other, apostrophes = marks[AFTER_OTHER], marks[APOSTROPHES]
        marks[FIRST_WORD], marks[PAIR_ENDS] = word, 0
        while ends:
            bit = lowest_bit(ends)
            ends = without_lowest_bit(ends)
            earlier, last_opening, last_end = bits_below(starts, bit), opening, end
            opening = either(earlier != 0, base + highest_bit(earlier), start)
            script = either(after_other >> bit & 1 != 0, byte(room + KINDS, opening), LATIN)
            end = letters_end = base + bit
            if (script == HAN) | (script == KANA):
                script = HAN
                joins = (last_script == HAN) & (last_end == opening)
                if joins and _both_han(folded, last_opening, opening):
                    words[word + SCRIPT], words[word + START] = HAN, last_opening
                    words[word + END] = words[word + LETTERS_END] = end
                    words[word + RUN] = run
                    marks[PAIR_ENDS] |= 1 << bit
                    word += FIELDS
            elif apostrophes >> bit & 1:  # an elision closes its word and stays on it: l', don'
                after = read_code(folded, end, limit)[1]
                following = table[smaller(read_code(folded, after, limit)[0], LAST_CODE)]
                end = either(following >> KIND_SHIFT == script, after, end)
            run, last_script = either(script == last_script, run, word), script
            words[word + SCRIPT], words[word + START], words[word + END] = script, opening, end
            words[word + LETTERS_END], words[word + RUN] = letters_end, run
            word += FIELDS
        start = either(starts != 0, base + highest_bit(starts), start)
        base += BLOCK_BYTES
    return word


@apart(types.void, INT, INT32S)
def split_words(room: int, table: Pointer) -> None:
    """Mark the bytes that were added to FOLDED since the last call, and list their words."""
    used = pointer(room + USED, np.int64)
    start, end = used[BYTES_SPLIT], used[BYTES_ADDED]
    fill_block(room + FOLDED + end, _SPACE)
    fold_letters(room, start, end, table)
    mark_blocks(room, start, end)
    used[WORDS_FOUND] = _list_words(room, start, end, table, used[WORDS_FOUND])
    used[BYTES_SPLIT] = used[BYTES_ADDED] = end + BLOCK_BYTES - 1 & -BLOCK_BYTES
