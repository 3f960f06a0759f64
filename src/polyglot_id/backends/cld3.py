"""Google's Compact Language Detector 3, through the module of gcld3 or cld3-py."""

from __future__ import annotations

from collections import defaultdict
from typing import ClassVar

import gcld3

from polyglot_id.backend import Guess

# The module has no call that lists them.
_LABELS = """
    af am ar az be bg bg-Latn bn bs ca ceb co cs cy da de el el-Latn en eo es et eu fa fi fil fr
    fy ga gd gl gu ha haw hi hi-Latn hmn hr ht hu hy id ig is it iw ja ja-Latn jv ka kk km kn ko
    ku ky la lb lo lt lv mg mi mk ml mn mr ms mt my ne nl no ny pa pl ps pt ro ru ru-Latn sd si
    sk sl sm sn so sq sr st su sv sw ta te tg th tr uk ur uz vi xh yi yo zh zh-Latn zu
"""
# It sees no more than a text's first 10,000 bytes, which this many characters fit.
_MOST_CHARACTERS = 3_300
_READ_BYTES = 1000
_PARTS = 5


class CLD3:
    """CLD3. It names no runner-up."""

    languages = tuple(_LABELS.split())
    aliases: ClassVar = {"no": "nb"}

    def __init__(self) -> None:
        # With a minimum of 0 bytes, text without letters is Japanese.
        self._identifier = gcld3.NNetLanguageIdentifier(min_num_bytes=1, max_num_bytes=_READ_BYTES)

    def predict(self, texts: list[str]) -> list[Guess]:
        return [
            self._guess(text) if len(text) <= _MOST_CHARACTERS else self._guess_from_parts(text)
            for text in texts
        ]

    def _guess(self, text: str) -> Guess:
        result = self._identifier.FindLanguage(text)
        return result.language, min(result.probability, 1.0)

    def _guess_from_parts(self, text: str) -> Guess:
        """Each part is asked about alone, for in one text a minor script can outweigh the rest."""
        totals: defaultdict[str, float] = defaultdict(float)
        length = _READ_BYTES * len(text) // len(text.encode()) // _PARTS
        for part in range(_PARTS):
            start = (len(text) - length) * (2 * part + 1) // (2 * _PARTS)
            label, probability = self._guess(text[start : start + length])
            totals[label] += probability
        label = max(totals, key=totals.__getitem__)
        return label, totals[label] / _PARTS
