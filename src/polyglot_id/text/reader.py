"""From raw text to its words and main script."""

from __future__ import annotations

from polyglot_id.jit import Pointer, routine
from polyglot_id.machine import smaller
from polyglot_id.text.characters import (
    GREEK,
    HAN,
    HANGUL,
    LAST_CODE,
    LATIN,
    LETTER_MASK,
    MYANMAR,
    THAI,
)
from polyglot_id.text.room import MAX_BYTES, SCRUBBED
from polyglot_id.text.scrub import scrub
from polyglot_id.text.utf8 import read_code
from polyglot_id.text.words import END, FIELDS, HAS_CONTROLS, SCRIPT, START, split_words

UNCHANGED = -1
MAX_LETTERS = 40
WORD_WEIGHT = 16
_NO_SCRIPT = 1 << 20


@routine
def read_words(
    text: int, size: int, table: Pointer, room: int, scrub_on: int, origins: int
) -> tuple[int, int, int]:
    """Split a text, and if that raises a flag in `scrub_on`, split its scrubbed form instead.

    Returns the number of words, their flags, and the size of the room's SCRUBBED or UNCHANGED.
    `origins` is as for `scrub`.
    """
    size, scrubbed = smaller(size, MAX_BYTES), UNCHANGED
    while True:
        count, flags, first, last = split_words(text, size, table, room)
        if scrubbed != UNCHANGED or not flags & scrub_on:
            return count, flags, scrubbed
        if origins or flags & scrub_on & HAS_CONTROLS:
            first, last = 0, size
        size = scrubbed = scrub(text, size, first, last, table, room + SCRUBBED, origins)
        text = room + SCRUBBED


@routine
def read_letters(text: int, words: Pointer, word: int, table: Pointer, letters: Pointer) -> int:
    """Write a word's first MAX_LETTERS letters, in lower case. Returns how many."""
    start, end, length = words[word + START], words[word + END], 0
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
def main_script(words: Pointer, count: int, latin_weight: int) -> int:
    """The script of most of a text that mixes several.

    Latin words are often names inside another language, so the caller weighs them.
    """
    best, best_weight, han = LATIN, latin_weight, 0
    done = LATIN
    while True:  # each script in turn, in order of kind
        script, weight = _NO_SCRIPT, 0
        for word in range(0, count * FIELDS, FIELDS):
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
