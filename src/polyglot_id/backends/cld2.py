"""Google's Compact Language Detector 2, through pycld2."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import repeat

import pycld2

from polyglot_id.backend import Guess
from polyglot_id.languages import UNDETERMINED

_Reply = tuple[bool, int, tuple[tuple[str, str, int, float], ...]]

# CLD2's Kurdish is Sorani alone, and it has `nn` beside `no`.
_ALIASES = {"ku": "ckb", "no": "nb", "zh-Hant": "zh"}
# The rest are `un`, Pig Latin (`zzp`) and scripts with no language (`xx-Runr`).
_CODES = {
    code: _ALIASES.get(code, code)
    for name, code in pycld2.LANGUAGES
    if name in pycld2.DETECTED_LANGUAGES and code != "zzp" and not code.startswith("xx-")
}
_NO_GUESS = (UNDETERMINED, 0.0)
_CYRILLIC = re.compile("[а-я]")
_MOST_HINTS = 4  # CLD2 ignores a longer list
# What is left of an answer's share of the text if CLD2 doubts it, or gave it only when hinted.
_UNRELIABLE = 0.5
_HINTED = 0.25


class CLD2:
    """CLD2. Its confidence is the share of the text that is in the language."""

    languages = frozenset(_CODES.values())

    def predict(self, texts: list[str]) -> list[Guess]:
        guesses = []
        for text, reply in zip(texts, _detect(texts), strict=True):
            _, code, percent, _ = reply[2][0]
            if percent > 50 and reply[0] and code in _CODES:  # nearly always
                guesses.append((_CODES[code], percent / 100))
            else:
                guesses.append(max(_ranking(text, reply), key=lambda guess: guess[1]))
        return guesses

    def rank(self, texts: list[str]) -> list[list[Guess]]:
        return list(map(_ranking, texts, _detect(texts)))

    def rank_among(self, texts: list[str], allowed: frozenset[str]) -> list[list[Guess]]:
        hints = [code for code, ours in _CODES.items() if ours in allowed]
        return [
            ranking if any(code in allowed for code, _ in ranking) else [_hinted(text, hints)]
            for text, ranking in zip(texts, self.rank(texts), strict=True)
        ]


def _detect(texts: list[str], hints: str | None = None) -> Iterator[_Reply]:
    """`isPlainText` and `bestEffort` go by position: as keywords they cost 1.2 µs a call."""
    options = (True, None, None, hints, None, *[False] * 7, True)
    return map(pycld2.detect, texts, *map(repeat, options))


def _ranking(text: str, reply: _Reply) -> list[Guess]:
    reliable, _, entries = reply
    scale = (1 if reliable else _UNRELIABLE) / 100
    shares = [(_CODES[code], percent * scale) for _, code, percent, _ in entries if code in _CODES]
    # CLD2 gives up on 7% of Russian sentences, and on almost no other Cyrillic text.
    return shares or [_hinted(text, ["ru"]) if _CYRILLIC.search(text) else _NO_GUESS]


def _hinted(text: str, hints: list[str]) -> Guess:
    """The best of the hinted languages. CLD2 can't be limited to some, only nudged."""
    found = []
    for start in range(0, len(hints), _MOST_HINTS):
        ((_, _, entries),) = _detect([text], ",".join(hints[start : start + _MOST_HINTS]))
        found += [entry for entry in entries if entry[1] in hints]
    if not found:
        return _NO_GUESS
    _, code, percent, _ = max(found, key=lambda entry: entry[2] * entry[3])
    return _CODES[code], percent * _HINTED / 100
