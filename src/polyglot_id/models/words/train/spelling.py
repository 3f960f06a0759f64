"""A label's spelling model: the probability of a word from its character n-grams.

It is a pruned back-off model, stored so that a word's log-probability is a plain sum: each
stored n-gram adds log(P / backed-off P), plus the log of its own back-off weight as a context.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polyglot_id._native import library
from polyglot_id._native.memory import dtype_of
from polyglot_id.models.words.layout import ORDER
from polyglot_id.models.words.records import OPENING_GRAM, ROOT_GRAM, CountedGram
from polyglot_id.models.words.train.tokens import Words

_DISCOUNT = 0.8
_ALPHABET = 2000  # how many characters share the probability of one never seen


@dataclass(frozen=True)
class Spelling:
    keys: NDArray[np.int64]
    suffixes: NDArray[np.int64]  # the key of each n-gram without its first character
    orders: NDArray[np.int64]
    weights: NDArray[np.float64]
    shares: NDArray[np.float64]  # occurrences for each word
    per_word: float
    per_character: float


def fit_spelling(words: Words, weights: NDArray[np.float64], size: int) -> Spelling:
    """Fit to `words`, each counted `weights` times, and keep about `size` n-grams."""
    most = min(ORDER * (len(words.letters) + len(words)) + 2, 1 << 22)
    slots = np.zeros(1 << (most * 3 // 2).bit_length(), np.int32)
    found, ending = np.zeros(most, dtype_of(CountedGram)), np.zeros(ORDER + 1, np.int64)
    count = library.count_grams(words.offsets, words.letters, weights, slots, ending, found)
    keys, orders, contexts, suffixes, counts, types = (
        found[field][:count].copy() for field in CountedGram.__annotations__
    )
    by_order = [np.flatnonzero(orders == order) for order in range(1, ORDER + 1)]

    # An n-gram of one word gives up most of its count, however heavily that word weighs.
    discounts = _DISCOUNT * counts / np.maximum(types, 1) * np.minimum(types, 3) ** 0.5
    totals = np.maximum(np.bincount(contexts, counts, count), 1e-9)
    spare = np.bincount(contexts, discounts, count) / totals
    probabilities = np.full(count, 1 / _ALPHABET)
    for grams in by_order:
        context = contexts[grams]
        own = (counts[grams] - discounts[grams]) / totals[context]
        probabilities[grams] = own + spare[context] * probabilities[suffixes[grams]]
    lower = probabilities[suffixes]

    worth = (counts - discounts) * np.abs(np.log(probabilities / lower))
    worth[orders <= 1] = np.inf
    for grams in by_order[:0:-1]:  # an n-gram needs its context and its suffix
        np.maximum.at(worth, contexts[grams], worth[grams])
        np.maximum.at(worth, suffixes[grams], worth[grams])
    kept = np.flatnonzero((worth >= np.sort(worth)[-min(size, count)]) & (orders > 0))

    left = 1 - np.bincount(contexts[kept], probabilities[kept], count)
    left_below = 1 - np.bincount(contexts[kept], lower[kept], count)
    back_off = np.log(np.maximum(left, 1e-9) / np.maximum(left_below, 1e-9))
    gains = np.log(probabilities / lower) - back_off[contexts] + back_off
    return Spelling(
        keys[kept],
        keys[suffixes[kept]],
        orders[kept],
        gains[kept],
        counts[kept] / weights.sum(),
        float(back_off[OPENING_GRAM]),
        float(back_off[ROOT_GRAM] - np.log(_ALPHABET)),
    )
