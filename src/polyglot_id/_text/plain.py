"""The words of a cleaned text, a character at a time. `kernel/words.py` finds the same ones."""

from __future__ import annotations

from typing import NamedTuple

from polyglot_id._text import characters as table
from polyglot_id._text.characters import ACCENT, APOSTROPHE, HAN, KANA, KEY_SEEDS, LATIN

_MASK = (1 << 64) - 1


class Word(NamedTuple):
    """A Han or kana character is a word, and so is each pair of Han characters."""

    script: int
    letters: str  # in lower case, with the apostrophe of an elision such as l'
    start: int
    end: int

    @property
    def is_pair(self) -> bool:
        return self.script == HAN and len(self.letters) == 2

    @property
    def key(self) -> int:
        """Its hash, taken 16 bytes at a time."""
        utf8, key = self.letters.removesuffix("'").encode(), KEY_SEEDS[1]
        for at in range(0, len(utf8), 16):
            low, high = (int.from_bytes(utf8[i : i + 8], "little") for i in (at, at + 8))
            key = _mix(low, high ^ key)
        return _mix(0, key) if self.letters.endswith("'") else key


def _mix(low: int, high: int) -> int:
    product = (low ^ KEY_SEEDS[0]) * high
    return (product ^ product >> 64) & _MASK


def entry_of(character: str) -> int:
    return int(table.TABLE[min(ord(character), table.LAST_CODE)])


def split(text: str) -> list[Word]:
    entries = [*map(entry_of, text), 0]
    kinds = [entry >> table.KIND_SHIFT for entry in entries]
    scripts = [{ACCENT: LATIN, KANA: HAN}.get(kind, kind) for kind in kinds]
    letters = "".join(chr(entry & table.LETTER_MASK) for entry in entries)
    words, at = [], 0
    while at < len(text):
        start, script, at = at, scripts[at], at + 1
        if script == HAN:
            if start and scripts[start - 1] == HAN and min(text[start - 1 : at]) >= "\u4000":
                words.append(Word(HAN, letters[start - 1 : at], start - 1, at))
        elif script >= LATIN:
            while scripts[at] == script:
                at += 1
            at += kinds[at] == APOSTROPHE and kinds[at + 1] == script
        if script >= LATIN:
            words.append(Word(script, letters[start:at], start, at))
    return words
