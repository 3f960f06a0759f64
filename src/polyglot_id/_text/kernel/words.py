# mypy: disable-error-code="no-any-return"
"""Split text into words: the one way that training, detection and spans read it."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import (
    bits_below,
    constant_bytes,
    count_bits,
    highest_bit,
    lowest_bit,
    select,
    without_lowest_bit,
)
from polyglot_id._native.compiler.language import compiled_once, inlined, operation
from polyglot_id._native.compiler.lowering import I64, I128, Code
from polyglot_id._native.memory import Array, Bytes, Int32
from polyglot_id._text.characters import HAN, KANA, KEY_SEEDS, LATIN, LETTER_MASK
from polyglot_id._text.kernel.blocks import fold_letters, mark_blocks, marks_at
from polyglot_id._text.kernel.bytewise import SPACE, block_of, store_block
from polyglot_id._text.kernel.scratch import BLOCK_BYTES, Reader, Word
from polyglot_id._text.kernel.utf8 import entry_of, kind_of, read_code
from polyglot_id._text.limits import MAX_LETTERS

_masks = constant_bytes(b"\xff" * 16 + bytes(16))


@operation
def _mix(code: Code, low: int, high: int) -> int:
    """The two halves of a 128-bit product: every bit then depends on every other."""
    factors = code.xor(low, I64(KEY_SEEDS[0])), high
    whole = code.mul(*(code.zext(factor, I128) for factor in factors))
    return code.trunc(code.xor(whole, code.lshr(whole, I128(64))), I64)


@operation
def _eight_at(code: Code, text: Bytes, at: int) -> int:
    return code.read(code.place(text, 1, at, 8), I64)


@inlined
def word_key(reader: Reader, word: Word) -> int:
    """The hash of a word in lower case, taken 16 bytes at a time."""
    at, left, key = word.start, word.letters_end - word.start, KEY_SEEDS[1]
    while True:
        spare = 16 - min(left, 16)
        low = _eight_at(reader.folded, at) & _eight_at(_masks(), spare)
        high = _eight_at(reader.folded, at + 8) & _eight_at(_masks(), spare + 8)
        key, at, left = _mix(low, high ^ key), at + 16, left - 16
        if left <= 0:
            return select(word.end == word.letters_end, key, _mix(0, key))


@inlined
def is_pair(word: Word) -> bool:
    return (word.script == HAN) & (word.end - word.start > 4)


@inlined
def read_letters(reader: Reader, word: Word, letters: Array[Int32]) -> int:
    """Write a word's first MAX_LETTERS letters, in lower case. Returns how many."""
    if is_pair(word):
        return 0  # a pair has no spelling of its own: its characters are words too
    table, text, at, length = reader.table, reader.folded[: word.end], word.start, 0
    while at < len(text) and length < MAX_LETTERS:
        code, at = read_code(text, at)
        letters[length] = entry_of(table, code) & LETTER_MASK
        length += 1
    return length


@inlined
def word_after(reader: Reader, offset: int) -> int:
    """The first word that ends at or after a byte of `reader.folded`."""
    marks = marks_at(reader, offset)
    singles = count_bits(bits_below(marks.ends, offset))
    return marks.first_word + singles + count_bits(bits_below(marks.pair_ends, offset))


@inlined
def _both_han(folded: Bytes, first: int, second: int) -> bool:
    """Ideographs start at U+4000, bar rare ones, and so with a byte above kana's."""
    return min(folded[first], folded[second]) >= 0xE4


@inlined
def _write_word(word: Word, script: int, start: int, letters_end: int, end: int, run: int) -> None:
    word.script, word.start, word.letters_end = script, start, letters_end
    word.end, word.run = end, run


@inlined
def _list_words(reader: Reader, base: int, limit: int) -> None:
    """Add the words of some marked blocks to `reader.words`."""
    folded, words, count = reader.folded, reader.words, reader.word_count
    start = opening = end = last_script = run = 0
    while base < limit:
        marks = marks_at(reader, base)
        starts, ends = marks.starts, marks.ends
        after_other, apostrophes = marks.after_other, marks.apostrophes
        marks.first_word, marks.pair_ends = count, 0
        while ends:
            bit = lowest_bit(ends)
            ends = without_lowest_bit(ends)
            earlier, last_opening, last_end = bits_below(starts, bit), opening, end
            opening = select(earlier != 0, base + highest_bit(earlier), start)
            script = select(after_other >> bit & 1 != 0, reader.kinds[opening], LATIN)
            end = letters_end = base + bit
            if (script == HAN) | (script == KANA):
                script = HAN
                joins = (last_script == HAN) & (last_end == opening)
                if joins and _both_han(folded, last_opening, opening):
                    _write_word(words[count], HAN, last_opening, end, end, run)
                    marks.pair_ends |= 1 << bit
                    count += 1
            elif apostrophes >> bit & 1:  # an elision closes its word and stays on it: l', don'
                after = read_code(folded, end)[1]
                following = kind_of(reader.table, read_code(folded, after)[0])
                end = select(following == script, after, end)
            run, last_script = select(script == last_script, run, count), script
            _write_word(words[count], script, opening, letters_end, end, run)
            count += 1
        start = select(starts != 0, base + highest_bit(starts), start)
        base += BLOCK_BYTES
    reader.word_count = count


@compiled_once
def split_words(reader: Reader) -> None:
    """Mark the bytes that were added since the last call, and list their words."""
    start, end = reader.bytes_split, reader.bytes_added
    store_block(reader.folded, end, block_of(SPACE))
    fold_letters(reader, start, end)
    mark_blocks(reader, start, end)
    _list_words(reader, start, end)
    reader.bytes_split = reader.bytes_added = end + BLOCK_BYTES - 1 & -BLOCK_BYTES
