"""Make each label's profile from its lexicon, and pack the profiles of a script."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyglot_id.models.words import layout, profiles
from polyglot_id.models.words.format import ProfileLabel, Profiles, ProfileTables
from polyglot_id.models.words.profiles import GRAM_ROWS, GRAM_STEP, MOST_WEIGHT, WORD_STEP
from polyglot_id.models.words.train.lexicon import Lexicon
from polyglot_id.models.words.train.tokens import Words, offsets_of
from polyglot_id.results import Label

PROFILE_WORDS = 4000
_SPELLED_WORDS = 12_000
# A word of six letters that a profile lacks has this probability. Longer ones have less.
_UNSEEN, _NATS_A_LETTER, _USUAL_LENGTH, _LONGEST = 3e-6, 0.4, 6, 10
_GRAM_POWER = 0.6  # of a word's probability, for counting its trigrams
_UNSEEN_GRAM = 0.05 / GRAM_ROWS
_NAME_SHARE, _NAME_WEIGHT = 0.7, 0.3  # a word that mostly has a capital counts for less
_POSTINGS_A_BUCKET = 14


class Profile(NamedTuple):
    label: ProfileLabel
    keys: NDArray[np.int64]
    weights: NDArray[np.uint8]
    grams: NDArray[np.uint8]  # a weight for each row


def make_profile(label: Label, prior: float, lexicon: Lexicon) -> Profile:
    is_name = lexicon.capitalised > _NAME_SHARE * (lexicon.cased + 0.02)
    shares = lexicon.probabilities * np.where(is_name, _NAME_WEIGHT, 1)
    chosen = np.argsort(-shares, kind="stable")[:_SPELLED_WORDS]
    words, shares, uses = lexicon.words.take(chosen), shares[chosen], lexicon.probabilities[chosen]

    rows, owners = trigram_rows(words), np.repeat(np.arange(len(words)), words.lengths)
    counts = np.bincount(rows, shares[owners] ** _GRAM_POWER, GRAM_ROWS)
    grams = _weights(counts / max(counts.sum(), 1e-9) / _UNSEEN_GRAM, GRAM_STEP)
    bias = -np.log(np.exp(GRAM_STEP * grams).mean())
    usual_grams = GRAM_STEP * grams[rows] @ uses[owners] / max(uses[owners].sum(), 1e-9) + bias

    extra_letters = np.minimum(words.lengths, _LONGEST) - _USUAL_LENGTH
    weights = _weights(shares / _UNSEEN * np.exp(_NATS_A_LETTER * extra_letters), WORD_STEP)
    kept = np.flatnonzero(weights)[:PROFILE_WORDS]
    usual_words, usual_hits = WORD_STEP * weights[kept] @ uses[kept], uses[kept].sum()
    stats = prior, bias, np.log(lexicon.size), usual_words, usual_hits, usual_grams
    named = ProfileLabel(label.language, label.script or "", *(round(float(x), 4) for x in stats))
    return Profile(named, words.keys[kept], weights[kept], grams)


def _weights(odds: NDArray[np.float64], step: float) -> NDArray[np.uint8]:
    return np.minimum(np.log1p(odds) / step + 0.5, MOST_WEIGHT).astype(np.uint8)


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


def pack_profiles(members: Sequence[Profile]) -> Profiles:
    keys = np.concatenate([profile.keys for profile in members])
    weights = np.concatenate([profile.weights for profile in members])
    lanes = np.repeat(np.arange(len(members)), [len(profile.keys) for profile in members])
    bucket_count = len(keys) // _POSTINGS_A_BUCKET | 15  # a file then has no bounds to pad
    buckets = layout.bucket_number(keys, bucket_count)
    postings = (lanes ^ profiles.scrambler(keys)) << profiles.WEIGHT_BITS | weights
    postings = np.append(postings[np.argsort(buckets, kind="stable")], 0)  # never empty
    bounds = offsets_of(np.bincount(buckets, minlength=bucket_count))

    stride = -(-len(members) // 2)
    halves = np.zeros((2 * stride, GRAM_ROWS + profiles.SPARE_ROWS), np.uint8)
    halves[: len(members), :GRAM_ROWS] = [profile.grams for profile in members]
    grams = np.ascontiguousarray((halves[:stride] | halves[stride:] << profiles.WEIGHT_BITS).T)
    tables = ProfileTables(
        bounds.astype(np.uint32)[:, None], postings.astype(np.uint16)[:, None], grams
    )
    return Profiles([profile.label for profile in members], tables)
