"""Make each label's profile from its lexicon."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from polyglot_id.models.words import layout
from polyglot_id.models.words.format import ProfileLabel
from polyglot_id.models.words.packing import Profile
from polyglot_id.models.words.profiles import GRAM_ROWS, GRAM_STEP, MOST_WEIGHT, WORD_STEP
from polyglot_id.models.words.train.lexicon import Lexicon
from polyglot_id.models.words.train.tokens import Words
from polyglot_id.results import Label

PROFILE_WORDS = 4000
_SPELLED_WORDS = 12_000
# A word of six letters that a profile lacks has this probability. Longer ones have less.
_UNSEEN, _NATS_A_LETTER, _USUAL_LENGTH, _LONGEST = 3e-6, 0.4, 6, 10
_GRAM_POWER = 0.6  # of a word's probability, for counting its trigrams
_UNSEEN_GRAM = 0.05 / GRAM_ROWS
_NAME_SHARE, _NAME_WEIGHT = 0.7, 0.3  # a word that mostly has a capital counts for less


def make_profile(label: Label, prior: float, lexicon: Lexicon) -> Profile:
    is_name = lexicon.capitalised > _NAME_SHARE * (lexicon.cased + 0.02)
    shares = lexicon.probabilities * np.where(is_name, _NAME_WEIGHT, 1)
    chosen = np.argsort(-shares, kind="stable")[:_SPELLED_WORDS]
    words, shares, uses = lexicon.words.take(chosen), shares[chosen], lexicon.probabilities[chosen]

    rows, owners = trigram_rows(words), np.repeat(np.arange(len(words)), words.lengths)
    counts = np.bincount(rows, shares[owners] ** _GRAM_POWER, GRAM_ROWS)
    grams = to_weights(counts / max(counts.sum(), 1e-9) / _UNSEEN_GRAM, GRAM_STEP)
    bias = gram_bias(grams)
    usual_grams = GRAM_STEP * grams[rows] @ uses[owners] / max(uses[owners].sum(), 1e-9) + bias

    extra_letters = np.minimum(words.lengths, _LONGEST) - _USUAL_LENGTH
    weights = to_weights(shares / _UNSEEN * np.exp(_NATS_A_LETTER * extra_letters), WORD_STEP)
    kept = np.flatnonzero(weights)[:PROFILE_WORDS]
    usual_words, usual_hits = WORD_STEP * weights[kept] @ uses[kept], uses[kept].sum()
    stats = prior, bias, np.log(lexicon.size), usual_words, usual_hits, usual_grams
    named = ProfileLabel(label.language, label.script or "", *(round(float(x), 4) for x in stats))
    return Profile(named, words.keys[kept], weights[kept], grams)


def to_weights(odds: NDArray[np.float64], step: float) -> NDArray[np.uint8]:
    return np.minimum(np.log1p(odds) / step + 0.5, MOST_WEIGHT).astype(np.uint8)


def gram_bias(grams: NDArray[np.uint8]) -> float:
    return -float(np.log(np.exp(GRAM_STEP * grams).mean()))


def trigram_rows(words: Words) -> NDArray[np.int64]:
    """The row of the trigram around each letter."""
    letters = words.letters.astype(np.int64)
    before, after, spelled = np.roll(letters, 1), np.roll(letters, -1), words.lengths > 0
    before[words.offsets[:-1][spelled]] = layout.OPENING
    after[words.offsets[1:][spelled] - 1] = layout.CLOSING
    keys = np.full(len(letters), layout.EMPTY_KEY)
    for column in (before, letters, after):
        keys = (keys ^ column) * layout.KEY_FACTOR
    rows: NDArray[np.int64] = layout.bucket_number(keys, GRAM_ROWS)
    return rows
