"""A label's lexicon: how often it uses each word, over all its sources."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from polyglot_id.models.words.layout import UNKNOWN_SURPRISE
from polyglot_id.models.words.train.tokens import Words, tokenize

# A source weighs the square root of its size, up to this many words, times its factor.
_FULL_SIZE = 300_000
_SOURCE_FACTORS = {
    "wordfreq": 2.0,  # itself a mix of many domains
    "overflow": 2.5,  # likewise
    "tesseract": 0.6,  # noisy
    **dict.fromkeys(("ha_intents", "wikipedia_app", "firefox_l10n", "ebible", "bible_corpus"), 0.5),
    # These are no sample of today's ordinary writing.
    **dict.fromkeys(("android_strings", "translatewiki", "cldr_annotations", "map_presets"), 0.4),
    **dict.fromkeys(("old_eltec", "old_dracor", "old_camera_obscura", "old_kierkegaard"), 0.4),
    **dict.fromkeys(("old_freem", "old_tcp_titles", "prereform_by_rule", "hanja_by_rule"), 0.4),
}
_DISCOUNT = 0.6  # off each count; what it frees goes to unseen words
_LEAST_UNSEEN = 0.03
_UNACCENTED_SHARE = 0.03
_UNACCENTED_WORDS = 12_000


@dataclass(frozen=True)
class Source:
    """The distinct words of one source, with their probabilities."""

    name: str
    words: Words
    probabilities: NDArray[np.float64]
    size: float  # words read, or for a list, one over its lowest frequency
    cased: NDArray[np.float64]  # the share of uses in which capitals tell something
    capitalised: NDArray[np.float64]  # the share of uses with a telling capital


def count_source(
    name: str, lines: Sequence[str], script: int, frequencies: NDArray[np.float64] | None = None
) -> Source:
    """Count sentences or, given each line's frequency, a word list."""
    tokens = tokenize(lines).in_script(script)
    words, places = tokens.words.distinct()
    if frequencies is None:
        weights = np.ones(len(places))
        telling = np.diff(tokens.lines, prepend=-1) == 0  # not a sentence's first word
    else:
        weights = frequencies[tokens.lines]
        telling = np.ones(len(places), np.bool_)
    telling &= tokens.capitalised.sum() > 0.01 * len(places)
    counts, cased, capitalised = (
        np.bincount(places, weights * uses, len(words))
        for uses in (True, telling, telling & tokens.capitalised)
    )
    if frequencies is None:
        size, probabilities = float(len(places)), (counts - _DISCOUNT) / max(len(places), 1)
    else:
        size, probabilities = 1 / frequencies.min(), counts / max(counts.sum(), 1)
    return Source(name, words, probabilities, size, cased / counts, capitalised / counts)


@dataclass(frozen=True)
class Lexicon:
    """Words in order of probability."""

    words: Words
    probabilities: NDArray[np.float64]
    support: NDArray[np.float64]  # the weight of the sources that have the word, from 0 to 1
    breadth: NDArray[np.float64]  # near 1 if they use it equally often, near 0 if one alone does
    cased: NDArray[np.float64]
    capitalised: NDArray[np.float64]
    unseen: float  # the probability of a word that is not here
    size: float  # how many words it rests on

    @property
    def entropy(self) -> float:
        known = -float(self.probabilities @ np.log(self.probabilities))
        return known + self.unseen * UNKNOWN_SURPRISE


def mix_sources(sources: Sequence[Source]) -> Lexicon:
    weights = np.array(
        [min(s.size, _FULL_SIZE) ** 0.5 * _SOURCE_FACTORS.get(s.name, 1) for s in sources]
    )
    weights /= weights.sum()
    words, places = Words.concat([source.words for source in sources]).distinct()
    entry_weights = np.repeat(weights, [len(source.words) for source in sources])
    each, cased, capitalised = (
        np.concatenate([getattr(source, field) for source in sources])
        for field in ("probabilities", "cased", "capitalised")
    )
    probabilities, support, roots, cased, capitalised = (
        np.bincount(places, entry_weights * values)
        for values in (each, 1, np.sqrt(each), cased, capitalised)
    )
    unseen = max(1 - probabilities.sum(), _LEAST_UNSEEN)
    columns = np.stack([probabilities, support, roots**2 / probabilities, cased, capitalised])
    words, columns = _with_unaccented(words, columns)
    order = np.argsort(-columns[0], kind="stable")
    probabilities, support, breadth, cased, capitalised = columns[:, order]
    return Lexicon(
        words.take(order),
        probabilities * (1 - unseen) / probabilities.sum(),
        support,
        breadth,
        cased,
        capitalised,
        unseen,
        sum(source.size for source in sources),
    )


def _with_unaccented(
    words: Words, columns: NDArray[np.float64]
) -> tuple[Words, NDArray[np.float64]]:
    """Add the common words as people type them without accents."""
    common = np.argsort(-columns[0], kind="stable")[:_UNACCENTED_WORDS]
    plain = tokenize("\n".join(words.take(common).strings()).translate(_unaccent()).split("\n"))
    origins = common[plain.lines]
    changed = (plain.words.keys != words.keys[origins]) & (
        np.bincount(plain.lines)[plain.lines] == 1
    )
    added = columns[:, origins[changed]]
    added[0] *= _UNACCENTED_SHARE
    words, places = Words.concat([words, plain.words.take(np.flatnonzero(changed))]).distinct()
    columns = np.concatenate([columns, added], axis=1)
    totals = np.bincount(places, columns[0])
    means = [np.bincount(places, column * columns[0]) / totals for column in columns[1:]]
    return words, np.stack([totals, *means])


@cache
def _unaccent() -> dict[int, str | int | None]:
    """Latin and Greek letters without accents, and the usual stand-ins on other keyboards."""
    table: dict[int, str | int | None] = dict.fromkeys(range(0x300, 0x370))
    for code in (*range(0xC0, 0x250), *range(0x386, 0x3CF), *range(0x1E00, 0x1F00)):
        table[code] = unicodedata.normalize("NFD", chr(code))[0]
    table |= str.maketrans("ıđłøħəɛɔɓɗƙёیک", "idloheeobdkеيك")
    return table | str.maketrans({"ß": "ss", "œ": "oe", "æ": "ae"})
