"""Split text into words: the one way that training, detection and spans read it."""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import types

from polyglot_id.jit import Pointer, byte, intrinsic, routine
from polyglot_id.text.characters import (
    ACCENT,
    APOSTROPHE,
    COMPOSES_SECOND,
    CONTROL,
    GREEK,
    HAN,
    HANGUL,
    KANA,
    KIND_SHIFT,
    LAST_CODE,
    LATIN,
    LETTER_MASK,
    MYANMAR,
    SEPARATOR,
    THAI,
)
from polyglot_id.text.utf8 import read_code

# A word is FIELDS int64s. START and END are byte offsets, and its LENGTH lower-case letters
# are at letters[START:]. A Han or kana character is a word; so is a pair of Han, of length 0.
KEY, SCRIPT, START, END, LENGTH = range(5)
FIELDS = 5
MAX_LETTERS = 40

# What `split_words` noticed.
NEEDS_SCRUB = 1
HAS_CONTROLS = 2
MIXES_SCRIPTS = 4

EMPTY_KEY = 0x2545F4914F6CDD1D
_KEY_FACTOR = 0x5851F42D4C957F2D
QUOTE = ord("'")
_DOT, _COLON, _BRACKET, _ZERO, _NINE = b".:(09"


@intrinsic
def extend_key(_: Any, key: Any, letter: Any) -> Any:
    """The key of a word or n-gram with one more letter. Numba's own `*` may not overflow."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.mul(builder.xor(*arguments), arguments[0].type(_KEY_FACTOR))

    return types.int64(types.int64, types.int64), generate


@routine
def split_words(
    text: int, size: int, table: Pointer, words: Pointer, letters: Pointer
) -> tuple[int, int]:
    """Fill `words` and `letters`, each of at most `size` entries. Returns the count and flags.

    With NEEDS_SCRUB the words are provisional: split `scrub`'s output instead.
    """
    at = count = flags = composing = scripts_or = previous = 0
    scripts_and = -1
    while at < size:
        start = at
        code, at = read_code(text, at, size)
        entry = np.int64(table[min(code, LAST_CODE)])
        script = entry >> KIND_SHIFT
        if script < LATIN:
            if script == CONTROL:
                flags |= HAS_CONTROLS
            elif script not in (SEPARATOR, APOSTROPHE):
                flags |= NEEDS_SCRUB
            previous = code
            continue

        letter = entry & LETTER_MASK
        key = extend_key(EMPTY_KEY, letter)
        letters[start] = letter
        length = 1
        word = count * FIELDS
        if script in (HAN, KANA):
            if script == HAN and count and previous == -HAN:
                before = words[word - FIELDS + START]
                words[word + KEY] = extend_key(words[word - FIELDS + KEY], letter)
                words[word + SCRIPT] = HAN
                words[word + START] = before
                words[word + END] = at
                words[word + LENGTH] = 0
                word += FIELDS
                count += 1
        else:
            suspect = (previous == _DOT) | (previous == _COLON)
            repeats = False
            while at < size and length < MAX_LETTERS:
                code, after = read_code(text, at, size)
                following = np.int64(table[min(code, LAST_CODE)])
                kind = following >> KIND_SHIFT
                if kind != script:
                    if kind == SEPARATOR:
                        suspect |= (code == _BRACKET) | ((code >= _ZERO) & (code <= _NINE))
                        break
                    if kind == APOSTROPHE and after < size and byte(text, after) > 0x40:
                        # An elision closes its word and stays on it: l', don'.
                        next_code, _ = read_code(text, after, size)
                        if table[min(next_code, LAST_CODE)] >> KIND_SHIFT == script:
                            key = extend_key(key, QUOTE)
                            letters[start + length] = QUOTE
                            length += 1
                            at = after
                    if kind != ACCENT or script != LATIN:
                        break
                    suspect = True
                same = (following & LETTER_MASK) == letter
                suspect |= same & repeats
                repeats = same
                composing |= entry >> 1 & following
                entry = following
                letter = entry & LETTER_MASK
                key = extend_key(key, letter)
                letters[start + length] = letter
                length += 1
                at = after
            flags |= suspect * NEEDS_SCRUB
        previous = -script
        words[word + KEY] = key
        words[word + SCRIPT] = scored = HAN if script == KANA else script
        words[word + START] = start
        words[word + END] = at
        words[word + LENGTH] = length
        count += 1
        scripts_or |= scored
        scripts_and &= scored
    if composing & COMPOSES_SECOND:
        flags |= NEEDS_SCRUB
    if count and scripts_or != scripts_and:
        flags |= MIXES_SCRIPTS
    return count, flags


WORD_WEIGHT = 16


@routine
def word_weight(script: int, length: int) -> int:
    """How much of a text a word makes up, where an ordinary one is WORD_WEIGHT."""
    if script == HAN:
        return 10 * length
    if script == HANGUL:
        return 8 * length
    if THAI <= script <= MYANMAR:  # written without spaces
        return 4 * length
    if length == 1:  # more often a symbol than a word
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
        script, weight = 1 << 20, 0
        for word in range(0, count * FIELDS, FIELDS):
            kind = words[word + SCRIPT]
            if done < kind < script:
                script, weight = kind, 0
            if kind == script:
                weight += word_weight(kind, words[word + LENGTH])
        if script == 1 << 20:
            return best
        if script == HAN:
            han = weight
        elif script == HANGUL and 5 * weight >= han:  # Korean with hanja
            weight += han
        if weight > best_weight:
            best, best_weight = script, weight
        done = script
