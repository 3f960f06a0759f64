"""Made-up keyboard mashing: the training text of the label that answers `und`."""

from __future__ import annotations

import random

from polyglot_id.languages import UNDETERMINED
from polyglot_id.models.words.train.corpus import Material
from polyglot_id.results import Label

_KEYBOARDS = {
    "Latn": ("qwertyuiop", "asdfghjkl", "zxcvbnm"),
    "Cyrl": ("йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю"),
}
_PRIOR = 1.5
_LINES = 12_000


def mashing() -> list[Material]:
    materials = []
    for script, rows in _KEYBOARDS.items():
        chance = random.Random(0)
        lines = [" ".join(_word(rows, chance) for _ in range(3)) for _ in range(_LINES)]
        materials.append(Material(Label(UNDETERMINED, script), _PRIOR, {"mashing": lines}))
    return materials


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
