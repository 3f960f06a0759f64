"""The main script of a text."""

from __future__ import annotations

from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Array, Bytes, Int32
from polyglot_id._text.characters import (
    GREEK,
    HAN,
    HANGUL,
    LATIN,
    MYANMAR,
    SIMPLIFIED,
    THAI,
    TRADITIONAL,
    WORD_WEIGHT,
)
from polyglot_id._text.kernel.scratch import Reader, Text, Word
from polyglot_id._text.kernel.utf8 import entry_of, read_code

_NO_SCRIPT = 1 << 20


@inlined
def mixes_scripts(reader: Reader, text: Text) -> bool:
    return text.last > text.first and reader.words[text.last - 1].run > text.first


@inlined
def word_weight(word: Word) -> int:
    """How much of a text a word makes up, where an ordinary one is WORD_WEIGHT."""
    size = word.end - word.start
    if word.script == HAN:
        return 10 if size <= 4 else 0  # a pair is counted in its characters
    if word.script == HANGUL:
        return 8 * size // 3
    if THAI <= word.script <= MYANMAR:  # written without spaces
        return 4 * size // 3
    if size <= 1 + (word.script != LATIN):  # one letter is more often a symbol than a word
        return 1 if word.script == GREEK else 6
    return WORD_WEIGHT


@compiled_once
def main_script(reader: Reader, text: Text, latin_weight: int) -> int:
    """The script of most of a text that mixes several.

    Latin words are often names inside another language, so the caller weighs them.
    """
    best, best_weight, han = LATIN, latin_weight, 0
    done = LATIN
    while True:  # each script in turn, in order of kind
        script, weight = _NO_SCRIPT, 0
        for number in range(text.first, text.last):
            word = reader.words[number]
            if done < word.script < script:
                script, weight = word.script, 0
            if word.script == script:
                weight += word_weight(word)
        if script == _NO_SCRIPT:
            return best
        if script == HAN:
            han = weight
        elif script == HANGUL and 5 * weight >= han:  # Korean with hanja
            weight += han
        if weight > best_weight:
            best, best_weight = script, weight
        done = script


@compiled_once
def han_form(table: Array[Int32], text: Bytes) -> int:
    """SIMPLIFIED or TRADITIONAL, by the first character that only one of them has, or else 0."""
    at = form = 0
    while at < len(text) and not form:
        code, at = read_code(text, at)
        form = entry_of(table, code) & (SIMPLIFIED | TRADITIONAL)
    return form
