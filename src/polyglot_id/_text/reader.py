"""From raw text to its words and main script."""

from __future__ import annotations

import numpy as np

from polyglot_id._native.jit import Pointer, pointer, routine
from polyglot_id._native.machine import (
    BLOCK_BYTES,
    byte,
    copy_bytes,
    fill_block,
    lowest_bit,
    smaller,
    widen,
)
from polyglot_id._text.blocks import SUSPECTS, marks_at, suspect_controls
from polyglot_id._text.characters import (
    GREEK,
    HAN,
    HANGUL,
    LAST_CODE,
    LATIN,
    LETTER_MASK,
    MYANMAR,
    THAI,
)
from polyglot_id._text.room import (
    BYTES_ADDED,
    BYTES_SPLIT,
    FOLDED,
    MAX_BYTES,
    SCRUBBED,
    TEXT,
    USED,
    WORDS_FOUND,
)
from polyglot_id._text.scrub import scrub
from polyglot_id._text.utf8 import read_code
from polyglot_id._text.words import END, FIELDS, RUN, SCRIPT, START, split_words, word_after

# A text being read is a record of int64s.
(
    SOURCE,  # the address of its bytes: the room's SCRUBBED if they needed scrubbing
    SIZE,
    OFFSET,  # of their copy in FOLDED
    FIRST,  # its words are from this one up to LAST, which is not among them
    LAST,
    TEXT_FIELDS,
) = range(6)

MAX_LETTERS = 40
WORD_WEIGHT = 16
_NO_SCRIPT = 1 << 20
_SPACE = 0x20
_GAP = 8  # spaces between texts: more than any mark looks back


@routine
def clear_room(room: int) -> None:
    used = pointer(room + USED, np.int64)
    used[BYTES_ADDED] = used[BYTES_SPLIT] = used[WORDS_FOUND] = 0


@routine
def add_text(room: int, text: Pointer, source: int, size: int) -> None:
    """Copy a text to FOLDED. Splitting several at once is much quicker if they are short."""
    used = pointer(room + USED, np.int64)
    offset = used[BYTES_ADDED]
    text[SOURCE], text[SIZE], text[OFFSET] = source, size, offset
    copy_bytes(room + FOLDED + offset, source, size)
    fill_block(room + FOLDED + offset + size, _SPACE)
    used[BYTES_ADDED] = offset + size + _GAP


@routine
def _next_suspect(room: int, start: int, end: int) -> int:
    """The first byte of FOLDED from `start` on that may need scrubbing, if it is before `end`."""
    base = start & -BLOCK_BYTES
    suspects = marks_at(room, base)[SUSPECTS] & -1 << (start & 63)
    while (suspects == 0) & (base + BLOCK_BYTES < end):
        base += BLOCK_BYTES
        suspects = marks_at(room, base)[SUSPECTS]
    place: int = base + lowest_bit(suspects)
    return place


@routine
def _scrub_suspects(room: int, text: Pointer, table: Pointer, origins: int) -> int:
    """Write a text to SCRUBBED and return its size. Tokens with no suspect byte are copied."""
    source, size, offset, out = text[SOURCE], text[SIZE], text[OFFSET], room + SCRUBBED
    at = written = 0
    while at < size:
        start = suspect = smaller(_next_suspect(room, offset + at, offset + size) - offset, size)
        while at < start < size and byte(source, start - 1) > _SPACE:
            start -= 1
        if origins:
            start, suspect = 0, size
        copy_bytes(out + written, source + at, start - at)
        at, written = scrub(source, size, start, suspect, table, out, written + start - at, origins)
    return written


@routine
def find_words(room: int, text: Pointer, table: Pointer, origins: int) -> None:
    """Note the words of a text that is split or, if it needs it, those of its scrubbed form.

    `origins` is as for `scrub`.
    """
    end = text[OFFSET] + text[SIZE]
    if _next_suspect(room, text[OFFSET], end) < end:
        add_text(room, text, room + SCRUBBED, _scrub_suspects(room, text, table, origins))
        split_words(room, table)
    text[FIRST] = word_after(room, text[OFFSET])
    text[LAST] = word_after(room, text[OFFSET] + text[SIZE] + _GAP - 1)


@routine
def read_text(
    room: int, source: int, size: int, table: Pointer, controls: int, origins: int
) -> Pointer:
    """Empty the room, and read one text. With `controls`, those are scrubbed too."""
    text = pointer(room + TEXT, np.int64)
    clear_room(room)
    add_text(room, text, source, smaller(size, MAX_BYTES))
    split_words(room, table)
    if controls:
        suspect_controls(room, text[SIZE])
    find_words(room, text, table, origins)
    return text


@routine
def mixes_scripts(words: Pointer, first: int, last: int) -> bool:
    return last > first and bool(words[last - FIELDS + RUN] > first)


@routine
def read_letters(text: int, words: Pointer, word: int, table: Pointer, letters: Pointer) -> int:
    """Write a word's first MAX_LETTERS letters, in lower case. Returns how many."""
    start, end, length = widen(words[word + START]), widen(words[word + END]), 0
    if words[word + SCRIPT] == HAN and end - start > 4:
        return 0  # a pair has no spelling of its own: its characters are words too
    while start < end and length < MAX_LETTERS:
        code, start = read_code(text, start, end)
        letters[length] = table[smaller(code, LAST_CODE)] & LETTER_MASK
        length += 1
    return length


@routine
def word_weight(words: Pointer, word: int) -> int:
    """How much of a text a word makes up, where an ordinary one is WORD_WEIGHT."""
    script = words[word + SCRIPT]
    size: int = words[word + END] - words[word + START]
    if script == HAN:
        return 10 if size <= 4 else 0  # a pair is counted in its characters
    if script == HANGUL:
        return 8 * size // 3
    if THAI <= script <= MYANMAR:  # written without spaces
        return 4 * size // 3
    if size <= 1 + (script != LATIN):  # one letter is more often a symbol than a word
        return 1 if script == GREEK else 6
    return WORD_WEIGHT


@routine
def main_script(words: Pointer, first: int, last: int, latin_weight: int) -> int:
    """The script of most of a text that mixes several.

    Latin words are often names inside another language, so the caller weighs them.
    """
    best, best_weight, han = LATIN, latin_weight, 0
    done = LATIN
    while True:  # each script in turn, in order of kind
        script, weight = _NO_SCRIPT, 0
        for word in range(first, last, FIELDS):
            kind = words[word + SCRIPT]
            if done < kind < script:
                script, weight = kind, 0
            if kind == script:
                weight += word_weight(words, word)
        if script == _NO_SCRIPT:
            return best
        if script == HAN:
            han = weight
        elif script == HANGUL and 5 * weight >= han:  # Korean with hanja
            weight += han
        if weight > best_weight:
            best, best_weight = script, weight
        done = script
