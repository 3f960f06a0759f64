"""The main script of a text."""

from __future__ import annotations

from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Array, Bytes, Int32
from polyglot_id._text.characters import (
    HAN,
    HANGUL,
    LATIN,
    SIMPLIFIED,
    TRADITIONAL,
    word_weight,
)
from polyglot_id._text.kernel.scratch import Reader, Text, Word
from polyglot_id._text.kernel.utf8 import entry_of, read_code

_NO_SCRIPT = 1 << 20
_word_weight = inlined(word_weight)


@inlined
def mixes_scripts(reader: Reader, text: Text) -> bool:
    return text.last > text.first and reader.words[text.last - 1].run > text.first


@inlined
def weight_of(word: Word) -> int:
    return _word_weight(word.script, word.end - word.start)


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
                weight += weight_of(word)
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
