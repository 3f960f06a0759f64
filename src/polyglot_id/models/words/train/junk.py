"""Made-up text in no language, for the labels that answer `und`."""

from __future__ import annotations

import random
import string
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from polyglot_id._text import characters
from polyglot_id._text.characters import HAN, HANGUL, LATIN, SCRIPT_NAMES
from polyglot_id.languages import UNDETERMINED
from polyglot_id.models.words.train.corpus import Material, cleaned_rows
from polyglot_id.results import Label

_KEYBOARDS = {
    LATIN: ("qwertyuiop", "asdfghjkl", "zxcvbnm"),
    characters.CYRILLIC: ("йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю"),
}
_USUAL_LETTERS = {
    LATIN: range(ord("a"), ord("z") + 1),
    HAN: range(0x4E00, 0x9FA6),
    HANGUL: range(0xAC00, 0xD7A4),
}
_BEHIND_LIKELIEST = 5.5  # in nats, from the script's likeliest language
_MASHED_LINES, _RANDOM_LINES, _MISREAD_LINES = 12_000, 1000, 60
_GARBLED_PRIOR = 4.5  # the text of languages as likely as this is garbled
_ENCODINGS = ("utf-8", "cp1251", "koi8-r", "cp1256", "gbk", "big5", "cp932", "euc-jp", "cp949")
_MISREADINGS = (*_ENCODINGS[1:], "cp1252", "cp866", "mac-roman", "utf-16-le")
_RIGHT_TO_LEFT = ("Arab", "Hebr")


def with_junk(materials: Sequence[Material]) -> list[Material]:
    """Add a label for each script, and one more where people mash keyboards."""
    chance, made = random.Random(0), list(materials)
    garbled = _by_script([line for each in materials for line in _garble(each, chance)])
    for script in sorted({material.script for material in materials}):
        likeliest = max((m for m in materials if m.script == script), key=lambda m: m.prior)
        label = Label(UNDETERMINED, likeliest.label.script)
        sources = [
            {"random": _random_lines(script, chance), "garbled": garbled[SCRIPT_NAMES[script]]}
        ]
        if rows := _KEYBOARDS.get(script):
            lines = [" ".join(_word(rows, chance) for _ in range(3)) for _ in range(_MASHED_LINES)]
            sources.append({"mashing": lines})
        made += [Material(label, likeliest.prior - _BEHIND_LIKELIEST, each) for each in sources]
    return made


def _random_lines(script: int, chance: random.Random) -> list[str]:
    entries = characters.TABLE[: characters.LAST_CODE]
    codes = _USUAL_LETTERS.get(script) or np.flatnonzero(entries >> characters.KIND_SHIFT == script)
    letters = list(map(chr, codes))
    return [
        " ".join("".join(chance.choices(letters, k=chance.randint(3, 10))) for _ in range(3))
        for _ in range(max(_RANDOM_LINES, len(letters) // 4))
    ]


def _garble(material: Material, chance: random.Random) -> Iterator[str]:
    """Text that is read in the wrong encoding or direction, or with a font's own alphabet."""
    lines = [line for source in material.sentences.values() for line in source]
    if not lines or material.prior < _GARBLED_PRIOR - (material.label.script in _RIGHT_TO_LEFT):
        return
    if material.label.script in _RIGHT_TO_LEFT:
        yield from (line[::-1] for line in chance.choices(lines, k=30 * _MISREAD_LINES))
    if material.script == LATIN:
        letters = string.ascii_lowercase
        for line in chance.choices(lines, k=5 * _MISREAD_LINES):
            shift = chance.choice((13, chance.randrange(1, 26)))
            yield line.lower().translate(str.maketrans(letters, letters[shift:] + letters[:shift]))
    originals, misread = [], []
    for encoding, misreading in product(_ENCODINGS, _MISREADINGS):
        for line in chance.choices(lines, k=_MISREAD_LINES):
            text = line.encode(encoding, "ignore").decode(misreading, "replace")
            if text.count("\ufffd") > len(text) / 2:  # what could not be read is misread again
                text = text.encode().decode("gbk", "ignore")
            if not text.isascii() and len(line.encode(encoding, "ignore")) >= len(line):
                originals.append(line)
                misread.append(text)
    for line, (text, _) in zip(originals, cleaned_rows(misread), strict=True):
        letters_before, letters_after = (set(filter(str.isalpha, x)) for x in (line, text))
        if len(letters_before & letters_after) < len(letters_before) / 4:  # it is not repaired
            yield text


def _by_script(lines: list[str]) -> dict[str | None, list[str]]:
    found = defaultdict(list)
    for line, script in cleaned_rows(lines):
        found[script].append(line)
    return found


def _word(rows: tuple[str, ...], chance: random.Random) -> str:
    length, style = chance.randint(4, 14), chance.random()
    if style < 0.3:
        return "".join(chance.choices("".join(rows), k=length))
    home = chance.choices(range(3), (2, 5, 2))[0]
    if style < 0.4:  # one sweep along a row
        start = chance.choice((0, 0, 0, 1, 2, 3))
        return rows[home][start : start + length]
    word = ""
    while len(word) < length:  # fingers roll over a few neighbouring keys at a time
        row = rows[home if chance.random() < 0.8 else chance.randrange(3)]
        start = chance.randrange(len(row))
        keys = list(row[start : start + chance.randint(1, 4)])
        if chance.random() < 0.5:
            chance.shuffle(keys)
        word += "".join(keys)
    return word
