"""Close up words whose l e t t e r s stand apart."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import is_among
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Array, Bytes, Int32
from polyglot_id._text.characters import HAN, KANA, LATIN
from polyglot_id._text.kernel.ascii import DELETED, byte_at, is_digit, run_end
from polyglot_id._text.kernel.bytewise import SPACE
from polyglot_id._text.kernel.utf8 import kind_of, read_code

_FEWEST_SPACED = 5  # letters; Czech can have four words of one letter in a row
_is_pause = is_among(b",!?")


@inlined
def _lone_letter_end(table: Array[Int32], text: Bytes, at: int) -> int:
    """Where the letter at `at` ends, if no other follows it. Otherwise `at`."""
    if at >= len(text):
        return at
    code, end = read_code(text, at)
    kind, following = kind_of(table, code), read_code(text, end)[0] if end < len(text) else SPACE
    is_lone = kind_of(table, following) < LATIN and not is_digit(following)
    return end if kind >= LATIN and kind != HAN and kind != KANA and is_lone else at


@compiled_once
def close_up_letters(table: Array[Int32], text: Bytes) -> None:
    """Where enough letters stand apart, one space joins them and more spaces part their words."""
    at = 0
    while at < len(text):
        start, end, letters = at, at, 0
        while _lone_letter_end(table, text, at) > at:
            end = _lone_letter_end(table, text, at)
            at, letters = run_end(text, end + _is_pause(byte_at(text, end)), SPACE), letters + 1
        if letters >= _FEWEST_SPACED:
            for place in range(start + 1, end - 1):
                follows_gap = text[place - 1] == SPACE or _is_pause(text[place - 1])
                if text[place] == SPACE and not follows_gap and text[place + 1] != SPACE:
                    text[place] = DELETED
        while at < len(text) and text[at] > SPACE:
            at += 1
        at += 1
