"""Texts that mix scripts as people do, made from held-back sentences.

How often each kind is made, and how long its parts are, is a judgement of what users bring.
"""

from __future__ import annotations

import random
import re
import string
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from polyglot_id._text import characters
from polyglot_id._text.characters import GREEK, HAN, HANGUL, LATIN, MYANMAR, THAI
from polyglot_id._text.plain import entry_of, split

Mixture = tuple[str, int]
"""A text, and the script of its prose. That is 0 if it has none."""

# Words in a cut, and the chance of each.
_LENGTHS = {1: 0.2, 2: 0.22, 3: 0.18, 4: 0.12, 6: 0.12, 10: 0.09, 18: 0.07}
_QUERY_WORDS = {1: 0.5, 2: 0.3, 3: 0.15, 4: 0.05}
_TERMS = {1: 0.36, 2: 0.3, 3: 0.17, 4: 0.11, 5: 0.06}
_LATER_WORDS = re.compile(r"(?<=\w )[^\W\d_]{2,12}(?=[ ,.])")
_IDEOGRAPHS = re.compile(r"[\u4e00-\u9fff]{2,3}")
_NOUNS = re.compile(r"[\u30a1-\u30fc]{2,}|[\u4e00-\u9fff]{2}")
_HIRAGANA = re.compile(r"[\u3041-\u3096]")
_LATIN_WORD = re.compile(r"[A-Za-z]{2}")
_NOT_IN_QUERIES = re.compile(r"[\u3041-\u3096]|[^\w\u0900-\u0eff]")  # particles and punctuation
_FORMULAS = ("{}", "{}", "{} = 0.5", "5 {}", "5 {}m", "({})", "{}-2")
_QUOTES = ("{}", "{}", "{}", '"{}"', "«{}»", "({})")
_IN_TITLES = ("a", "and", "for", "in", "of", "the", "to")
_ENDINGS = ("", "", "", "?", "!", " 2")
_KATAKANA = [chr(code) for code in range(0x30A2, 0x30F4)]


class Sentences(NamedTuple):
    """The held-back text of one label."""

    script: int
    prior: float
    texts: list[str]


class _Pool:
    """Sentences, each as likely as its label's prior makes it."""

    def __init__(self, labels: Sequence[Sentences]) -> None:
        self.rows = [(text, x.script) for x in labels for text in x.texts]
        odds = (np.exp(x.prior) / len(x.texts) for x in labels for _ in x.texts)
        self.totals = list(accumulate(odds))


class Mixer:
    def __init__(self, labels: Sequence[Sentences]) -> None:
        self._chance = random.Random(0)
        latin = [x for x in labels if x.script == LATIN]
        others = [x for x in labels if x.script != LATIN]
        self._latin, self._others = _Pool(latin), _Pool(others)
        self._english = _Pool([max(latin, key=lambda x: x.prior)])
        english = Counter(word for text, _ in self._english.rows for word in text.lower().split())
        self._grammar = {word for word, _ in english.most_common(150)}
        self._korean, self._han = (
            _Pool([x for x in others if x.script == s]) for s in (HANGUL, HAN)
        )
        self._japanese = _Pool([x for x in others if _HIRAGANA.search("".join(x.texts[:5]))])
        self._mixed = _Pool(
            [x._replace(texts=[*filter(_LATIN_WORD.search, x.texts)]) for x in others]
        )

    def mixtures(self, count: int) -> Iterator[Mixture]:
        kinds = {
            self._as_it_is: 0.07,
            self._with_latin_terms: 0.42,
            self._with_names: 0.18,
            self._with_quotation: 0.15,
            self._with_symbols: 0.07,
            self._two_texts: 0.03,
            self._with_hanja: 0.01,
            self._with_nouns_in_latin: 0.015,
            self._names_alone: 0.01,
            self._one_letter_word: 0.045,
            self._symbols_alone: 0.045,
        }
        for kind in self._chance.choices(list(kinds), list(kinds.values()), k=count):
            yield kind()

    def _maybe(self, chance: float) -> bool:
        return self._chance.random() < chance

    def _count(self, chances: dict[int, float], least: int = 1) -> int:
        return max(self._chance.choices(list(chances), list(chances.values()))[0], least)

    def _draw(self, pool: _Pool | None = None) -> Mixture:
        pool = pool or (self._latin if self._maybe(0.75) else self._others)
        return self._chance.choices(pool.rows, cum_weights=pool.totals)[0]

    def _cut(self, sentence: str, script: int, length: int, is_query: bool = False) -> list[str]:
        """A run of words in one script. A query has only long ones, and mostly no capitals."""
        pattern = r"\S+" if _is_spaced(script) else r"\S{1,3}" if script == HAN else r"\S{1,6}"
        words = re.findall(pattern, sentence)
        words = [word for word in words if script == LATIN or not _LATIN_WORD.search(word)]
        if is_query:
            words = [_NOT_IN_QUERIES.sub("", word) for word in words]
            words = [w for w in words if len(w.encode()) > 3 and w.lower() not in self._grammar]
        from_start = not is_query and self._maybe(0.6)
        first = 0 if from_start else self._chance.randint(0, max(len(words) - length, 0))
        lowered = is_query and self._maybe(0.8)
        return [word.lower() if lowered else word for word in words[first : first + length]]

    def _insert(
        self, words: list[str], script: int, asides: list[str], earliest: int = 0
    ) -> Mixture:
        words, gap = list(words), " " if _is_spaced(script) else ""
        for aside in asides:
            first, apart = min(earliest, len(words)), gap or self._chance.choice(("", " "))
            places = first, len(words), self._chance.randint(first, len(words))
            words.insert(self._chance.choice(places), f"{apart}{aside}{apart}")
        return " ".join(gap.join(words).split()), script

    def _name(self, pool: _Pool) -> str:
        """A word with a capital or, in a script that has none, a short word."""
        for _ in range(50):
            sentence, script = self._draw(pool)
            words = (_IDEOGRAPHS if script == HAN else _LATER_WORDS).findall(sentence)
            words = [word for word in words if not word.islower() and _script_of(word) == script]
            if words := [word for word in words if script != HANGUL or len(word) <= 3]:
                return str(self._chance.choice(words))
        return ""

    def _title(self) -> list[str]:
        """English words with capitals as a title has them, which ends in a long one."""
        words = re.findall("[A-Za-z]+", self._draw(self._english)[0])[: self._chance.randint(2, 9)]
        words = [w for w in words if w.lower() not in self._grammar or w.lower() in _IN_TITLES]
        while words and len(words[-1]) <= 3:
            words.pop()
        return [w.title() if len(w) > 3 or not place else w for place, w in enumerate(words)]

    def _with_nouns_in_latin(self) -> Mixture:
        """Japanese as programmers write it, with only its grammar left."""

        def swap(noun: re.Match[str]) -> str:
            pool = self._english if self._maybe(0.6) else self._latin
            terms = self._cut(self._draw(pool)[0], LATIN, self._count({1: 0.6, 2: 0.4}), True)
            return f"{gap}{' '.join(terms)}{gap}" if self._maybe(0.6) else noun[0]

        gap, sentence = self._chance.choice(("", " ")), self._draw(self._japanese)[0]
        cut = "".join(self._cut(sentence, HAN, self._count(_LENGTHS, 3)))
        return _NOUNS.sub(swap, cut, count=3), HAN

    def _with_hanja(self) -> Mixture:
        """Korean with its stems in Han characters."""
        sentence, script = self._draw(self._korean)
        words = self._cut(sentence, script, self._count(_LENGTHS, 2))
        stems = [self._name(self._han) * self._count({1: 0.7, 2: 0.3}) for _ in words]
        pairs = zip(stems, words, strict=True)
        return " ".join(s + word[-1] if self._maybe(0.7) else word for s, word in pairs), script

    def _as_it_is(self) -> Mixture:
        """A cut around the Latin letters that a sentence has already."""
        sentence, script = self._draw(self._mixed)
        middle = self._chance.choice([*_LATIN_WORD.finditer(sentence)]).start()
        reach = self._count(_LENGTHS, 2) * (3 if script == HAN else 7)
        start = sentence.rfind(" ", 0, max(middle - reach, 0)) + 1 if _is_spaced(script) else 0
        cut = sentence[max(start, middle - 2 * reach) : middle + reach + 8]
        is_english = len(self._grammar.intersection(cut.split())) > 1
        return "" if is_english else cut, script

    def _with_latin_terms(self) -> Mixture:
        """Brands, titles and English terms, in a text of another script."""
        (sentence, script), is_query = self._draw(self._others), self._maybe(0.55)
        count = self._count(_TERMS) if is_query else self._chance.randint(1, 5)
        terms = [self._name(self._latin) for _ in range(count)]
        if self._maybe(0.4):  # products are named with ordinary words too
            terms[1:] = map(str.title, self._cut(self._draw(self._latin)[0], LATIN, count - 1))
        if self._maybe(0.5 if is_query else 0.35):
            terms = self._cut(self._draw(self._english)[0], LATIN, count, is_query)
            terms = terms if is_query else self._title()
        if self._maybe(0.08):  # a size or a series
            terms[-2:] = self._chance.choice(string.ascii_uppercase)
        if self._maybe(0.3):
            terms.insert(
                self._chance.randint(1, max(len(terms), 1)), str(self._chance.randrange(100))
            )
        aside = " ".join(terms).lower() if is_query and self._maybe(0.75) else " ".join(terms)
        length = self._count(_QUERY_WORDS if is_query or self._maybe(0.4) else _LENGTHS)
        words = self._cut(sentence, script, length, is_query)
        asides = aside.split() if is_query and self._maybe(0.25) else [aside]
        return self._insert(words, script, asides + [self._name(self._latin)] * self._maybe(0.1))

    def _with_names(self) -> Mixture:
        (sentence, script), is_query = self._draw(), self._maybe(0.25)
        names = [self._name(self._others) for _ in range(1 + self._maybe(0.2))]
        if names[0].istitle() and self._maybe(0.4):
            names[0] += " " + names[0][::-1].title()
        words = self._cut(
            sentence, script, self._count(_LENGTHS, len(names) + 1 + is_query), is_query
        )
        return self._insert(words, script, names, earliest=self._chance.choice((0, 2, 2, 9)))

    def _with_quotation(self) -> Mixture:
        sentence, script = self._draw()
        other, other_script = self._draw(self._others if script == LATIN else self._latin)
        words = self._cut(sentence, script, 1000)[: self._count(_LENGTHS, 2) + 1]
        longest = min(len(words) + 2 if script == LATIN else len(words) // 2, 5)
        quoted = self._cut(other, other_script, self._chance.randint(1, max(longest, 1)))
        aside = self._chance.choice(_QUOTES).format(self._insert(quoted, other_script, [])[0])
        at, gap = self._chance.randint(min(2, len(words)), len(words)), " " * _is_spaced(script)
        return f"{gap.join(words[:at])} {aside} {gap.join(words[at:])}", script

    def _symbols(self) -> str:
        """Mostly Greek letters, as in formulas. Emoticons take theirs from any script."""
        script = GREEK if self._maybe(0.5) else self._draw(self._others)[1]
        letters = _KATAKANA if script in (HAN, HANGUL) else _letters(script)
        forms = self._chance.choices(_FORMULAS, k=self._count({1: 0.7, 2: 0.2, 3: 0.1}))
        return ", ".join(form.format(self._chance.choice(letters)) for form in forms)

    def _with_symbols(self) -> Mixture:
        sentence, script = self._draw()
        words = self._cut(sentence, script, self._count(_LENGTHS), self._maybe(0.3))
        return self._insert(words, script, [self._symbols()])

    def _symbols_alone(self) -> Mixture:
        symbols = self._symbols()
        return "" if symbols in _KATAKANA else symbols, 0

    def _one_letter_word(self) -> Mixture:
        while True:
            sentence, script = self._draw(self._others)
            words = [word.letters for word in split(sentence) if word.script == script]
            letters = [word for word in words if len(word) == 1]
            if letters or self._maybe(0.01):
                return self._chance.choice(letters or [""]) + self._chance.choice(_ENDINGS), script

    def _names_alone(self) -> Mixture:
        """As in a menu of languages. No script has a better claim than another."""
        pools = self._chance.choices((self._latin, self._others), k=self._chance.randint(4, 9))
        names = [name for name in map(self._name, pools) if name] or ["a"]
        return " ".join(names), _script_of(self._chance.choice(names))

    def _two_texts(self) -> Mixture:
        """The answer is the language of most of it."""
        sentence, script = self._draw(self._latin if self._maybe(0.5) else self._others)
        other, other_script = self._draw(self._others if script == LATIN else self._latin)
        words = self._cut(sentence, script, self._count(_LENGTHS, 6))
        shorter = self._cut(other, other_script, self._chance.randint(1, len(words) * 2 // 3 + 1))
        return self._insert(words, script, [self._insert(shorter, other_script, [])[0]])


def _script_of(word: str) -> int:
    return entry_of(word[0]) >> characters.KIND_SHIFT


def _is_spaced(script: int) -> bool:
    return script != HAN and not THAI <= script <= MYANMAR


@cache
def _letters(script: int) -> list[str]:
    """The first letters of a script, which are its usual ones."""
    kinds = characters.TABLE[: characters.LAST_CODE] >> characters.KIND_SHIFT
    codes = np.flatnonzero(kinds == script)
    codes = codes[codes >= ord("Α")][:56] if script == GREEK else codes[:100]
    return [letter for letter in map(chr, codes) if letter.isalpha()]
