"""Letters that are not what they seem: parts of a picture, or look-alikes from another script."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import is_among, is_either, select
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Array, Bytes, Int32
from polyglot_id._text.characters import (
    ACCENT,
    CYRILLIC,
    GREEK,
    HAN,
    HANGUL,
    INVISIBLE,
    KANA,
    KIND_SHIFT,
    LATIN,
    LETTER_MASK,
    SPELLINGS,
    SYMBOL,
    VARIANT,
)
from polyglot_id._text.kernel.ascii import is_digit
from polyglot_id._text.kernel.bytewise import SPACE
from polyglot_id._text.kernel.maps import compose
from polyglot_id._text.kernel.utf8 import entry_of, kind_of, read_code

_draws = is_among(b"_^=\\")
_SHORTEST_GREEK = 3  # shorter mixtures with Greek are symbols, such as Hα
_PALOCHKA = ord("I")  # as languages of the Caucasus type it


@inlined
def _script_at(table: Array[Int32], text: Bytes, at: int) -> int:
    """The kind of the character at `at`, or of its plain form. Kana count as Han."""
    entry = entry_of(table, read_code(text, at)[0] if at < len(text) else SPACE)
    if entry >> KIND_SHIFT == VARIANT:
        entry = table[table[SPELLINGS + (entry & LETTER_MASK)]]
    return select(entry >> KIND_SHIFT == KANA, HAN, entry >> KIND_SHIFT)


@compiled_once
def picture_end(table: Array[Int32], text: Bytes, start: int) -> tuple[int, bool]:
    """Where a stretch of symbols and lone letters ends, and whether it is an emoticon.

    One letter at its edge is a word with a smile, as in 네^^.
    """
    at, letters, symbols, inner = start, 0, 0, False
    after_inner_letter = False
    while at < len(text):
        code, end = read_code(text, at)
        script = _script_at(table, text, at)
        following = _script_at(table, text, end)
        is_word = script >= LATIN and (
            following == script or is_either(following, INVISIBLE, ACCENT)
        )
        if is_word and letters and _script_at(table, text, read_code(text, end)[1]) == SYMBOL:
            is_word = False  # two strokes inside a picture, as in )ノ彡┻
        if code <= SPACE or is_digit(code) or is_word:
            break
        inner |= after_inner_letter
        letters, symbols = letters + (script >= LATIN), symbols + (script == SYMBOL or _draws(code))
        symbols += min(script, following) > LATIN and max(script, following) > HANGUL  # as in ಠ益ಠ
        after_inner_letter, at = script >= LATIN and at > start, end
    return at, symbols > 0 and (letters > 1 or inner)


@compiled_once
def true_script(table: Array[Int32], text: Bytes, start: int) -> tuple[int, int]:
    """Where a word ends and, if it mixes Latin with Cyrillic or Greek, the script to read it in.

    That is the one in which all its letters have twins. It is 0 if neither will do.
    """
    at, other, latin_letters, other_letters = start, 0, 0, 0
    while at < len(text):
        code, end = read_code(text, at)
        kind = kind_of(table, code)
        if kind != LATIN and (
            not is_either(kind, CYRILLIC, GREEK) or not is_either(other, 0, kind)
        ):
            break
        other = select(kind == LATIN, other, kind)
        latin_letters += kind == LATIN and (code != _PALOCHKA or at == start)
        other_letters, at = other_letters + (kind != LATIN), end
    is_symbol = other == GREEK and latin_letters + other_letters < _SHORTEST_GREEK
    if is_symbol or not (latin_letters and other_letters):
        return at, 0
    word, place, fits_latin, fits_other = text[:at], start, True, True
    while place < at:
        code, place = read_code(word, place)
        if kind_of(table, code) == LATIN:
            fits_other &= compose(table, other, code) != 0
        else:
            fits_latin &= compose(table, LATIN, code) != 0
    if fits_latin and (latin_letters >= other_letters or not fits_other):
        return at, LATIN
    return at, select(fits_other, other, 0)
