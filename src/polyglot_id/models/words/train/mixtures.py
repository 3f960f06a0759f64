"""Texts that mix scripts as people do, made from held-back sentences."""

from __future__ import annotations

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from polyglot_id._text.characters import (
    GREEK,
    HAN,
    HANGUL,
    KIND_SHIFT,
    LATIN,
    MYANMAR,
    TABLE,
    THAI,
)
from polyglot_id._text.plain import split

# Words in a cut, and the chance of each.
_LENGTHS = {1: 0.14, 2: 0.2, 3: 0.2, 4: 0.14, 6: 0.14, 10: 0.1, 18: 0.08}
_NAMES = re.compile(r"(?<=\w )[^\W\d_]+")
_IDEOGRAPHS = re.compile(r"[\u4e00-\u9fff]{2,3}")
_FORMULAS = ("{}", "{}", "{} = 0.5", "5 {}", "({})", "{}-2", "2 {}")
_QUOTES = ("{}", "{}", '"{}"', "«{}»", "({})")


class Mixer:
    """Each mixture comes with the script of its prose, which is 0 if it has none."""

    def __init__(self, labels: Iterable[tuple[int, float, list[str]]]) -> None:
        """`labels` are a script, a prior and some sentences."""
        self._chance = random.Random(0)
        self._labels: dict[bool, list[tuple[int, float, list[str]]]] = defaultdict(list)
        for script, prior, sentences in labels:
            if sentences:
                self._labels[script == LATIN].append((script, float(np.exp(prior)), sentences))

    def mixtures(self, count: int) -> Iterator[tuple[str, int]]:
        kinds = {
            self._as_it_is: 0.2,
            self._with_latin_terms: 0.2,
            self._with_name: 0.25,
            self._with_quotation: 0.12,
            self._with_symbols: 0.08,
            self._two_texts: 0.05,
            self._one_letter_word: 0.05,
            self._symbols_alone: 0.05,
        }
        if len(self._labels) == 2:
            for kind in self._chance.choices(list(kinds), list(kinds.values()), k=count):
                yield kind()

    def _sentence(self, latin: bool | None = None) -> tuple[str, int]:
        labels = self._labels[self._chance.random() < 0.7 if latin is None else latin]
        script, _, sentences = self._chance.choices(labels, [odds for _, odds, _ in labels])[0]
        return self._chance.choice(sentences), script

    def _cut(self, sentence: str, script: int, length: int, is_query: bool = False) -> list[str]:
        """A run of words. A query has only long ones, and mostly no capitals."""
        size = 2 if script == HAN else 5
        unspaced = script == HAN or THAI <= script <= MYANMAR
        words = re.findall(rf"\w{{1,{size}}}\W*" if unspaced else r"\S+", sentence) or [sentence]
        if is_query:
            words = [re.sub(r"[\u3041-\u3096]|[^\w\u0900-\u0eff]", "", word) for word in words]
            words = [word for word in words if len(word.encode()) > 3] or words
        from_start = not is_query and self._chance.random() < 0.5
        first = 0 if from_start else self._chance.randint(0, max(len(words) - length, 0))
        lowered = is_query and self._chance.random() < 0.8
        return [word.lower() if lowered else word for word in words[first : first + length]]

    def _length(self, least: int = 1) -> int:
        return max(self._chance.choices(list(_LENGTHS), list(_LENGTHS.values()))[0], least)

    def _join(self, words: list[str], script: int, aside: str = "", inside: bool = False) -> str:
        places = [0, len(words), len(words), self._chance.randint(0, len(words))]
        at = (
            self._chance.randint(min(2, len(words)), len(words))
            if inside
            else self._chance.choice(places)
        )
        gap = "" if script == HAN or THAI <= script <= MYANMAR else " "
        apart = gap or self._chance.choice(("", " "))
        return apart.join([gap.join(words[:at]), aside, gap.join(words[at:])]).strip()

    def _name(self, latin: bool) -> tuple[str, int]:
        for _ in range(50):
            sentence, script = self._sentence(latin)
            words = (_IDEOGRAPHS if script == HAN else _NAMES).findall(sentence)
            words = [
                w
                for w in words
                if 1 < len(w) <= (3 if script == HANGUL else 12) and not w.islower()
            ]
            if words:
                return self._chance.choice(words), script
        return "", 0

    def _as_it_is(self) -> tuple[str, int]:
        """A cut of a sentence that has Latin letters in it already."""
        for _ in range(200):
            sentence, script = self._sentence(latin=False)
            cut = self._join(self._cut(sentence, script, self._length(2)), script)
            if {word.script for word in split(cut)} >= {script, LATIN}:
                break
        return cut, script

    def _with_latin_terms(self) -> tuple[str, int]:
        """Brands, titles and English terms, in a text of another script."""
        (sentence, script), is_query = self._sentence(latin=False), self._chance.random() < 0.5
        length = self._length()
        count = self._chance.choices((1, 2, 3, 4, 5), (45, 30, 15, 7, 3))[0]
        count = min(count, length + 1) if is_query else count
        terms = " ".join(self._name(latin=True)[0] for _ in range(count))
        if self._chance.random() < 0.4:
            english = max(self._labels[True], key=lambda label: label[1])[2]
            terms = " ".join(self._cut(self._chance.choice(english), LATIN, count, is_query))
            terms = terms if is_query else terms.title()
        terms = terms.lower() if is_query and self._chance.random() < 0.7 else terms
        return self._join(self._cut(sentence, script, length, is_query), script, terms), script

    def _with_name(self) -> tuple[str, int]:
        (sentence, script), is_query = self._sentence(), self._chance.random() < 0.5
        name, named_script = self._name(latin=False)
        if named_script != HAN and name.istitle() and self._chance.random() < 0.3:
            name += " " + name[::-1].title()
        words = self._cut(sentence, script, self._length(3 if is_query else 2), is_query)
        return self._join(words, script, name), script

    def _with_quotation(self) -> tuple[str, int]:
        (sentence, script), (other, other_script) = self._sentence(), self._sentence(latin=False)
        if script != LATIN:
            other, other_script = self._sentence(latin=True)
        words = re.findall(r"\S+", sentence)[: self._length(3)] if script == LATIN else None
        words = words or self._cut(sentence, script, self._length(4))
        quoted = self._cut(other, other_script, self._chance.randint(1, min(len(words) + 2, 5)))
        aside = self._chance.choice(_QUOTES).format(self._join(quoted, other_script))
        return self._join(words, script, aside, inside=True), script

    def _symbols(self) -> str:
        """Mostly Greek letters, as in formulas. Emoticons take theirs from any script."""
        script = GREEK if self._chance.random() < 0.5 else self._sentence(latin=False)[1]
        letters = _letters(script + 1 if script == HAN else LATIN if script == HANGUL else script)
        count = self._chance.choices((1, 2, 3), (7, 2, 1))[0]
        forms = self._chance.choices(_FORMULAS, k=count)
        units = self._chance.choices(("", "m", "g"), (8, 1, 1), k=count)
        return ", ".join(
            f.format(self._chance.choice(letters) + u) for f, u in zip(forms, units, strict=True)
        )

    def _with_symbols(self) -> tuple[str, int]:
        sentence, script = self._sentence()
        words = self._cut(sentence, script, self._length(), self._chance.random() < 0.3)
        return self._join(words, script, self._symbols()), script

    def _symbols_alone(self) -> tuple[str, int]:
        return self._symbols(), 0

    def _one_letter_word(self) -> tuple[str, int]:
        """Such words make whole messages mostly where one character is a syllable."""
        while True:
            sentence, script = self._sentence(latin=False)
            letters = [
                w.letters for w in split(sentence) if len(w.letters) == 1 and w.script == script
            ]
            letters = [letter for letter in letters if script != HAN or letter >= "\u4000"]
            if letters or self._chance.random() < 0.01:
                return "".join(self._chance.choices(letters or [""])), script

    def _two_texts(self) -> tuple[str, int]:
        """The answer is the language of most of it."""
        (first, script), (second, other) = self._sentence(), self._sentence(latin=False)
        length = self._length(6)
        words = self._cut(first, script, length)
        shorter = self._cut(second, other, self._chance.randint(1, max(len(words) * 2 // 3, 1)))
        return self._join(words, script, self._join(shorter, other)), script


@cache
def _letters(script: int) -> list[str]:
    """The first letters of a script, which are its usual ones."""
    codes = np.flatnonzero(TABLE[:0x3100] >> KIND_SHIFT == script)
    codes = codes[codes >= 0x391][:56] if script == GREEK else codes[:120]
    return [letter for letter in map(chr, codes) if letter.isalpha()] or ["x"]
