"""A label's spelling model: the probability of a word from its character n-grams.

It is a pruned back-off model, stored so that a word's log-probability is a plain sum: each
stored n-gram adds log(P / backed-off P), plus the log of its own back-off weight as a context.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polyglot_id._native.jit import kernel
from polyglot_id.models.words.layout import CLOSING, OPENING, ORDER
from polyglot_id.models.words.spell import EMPTY_KEY, extend_key
from polyglot_id.models.words.train.tokens import Words

_DISCOUNT = 0.8
_ALPHABET = 2000  # how many characters share the probability of one never seen
_ROOT, _OPENING = 0, 1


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
    room = ORDER * (len(words.letters) + len(words)) + 2
    slots = np.zeros(1 << (min(room, 1 << 22) * 3 // 2).bit_length(), np.int32)
    nodes, tallies = np.zeros((min(room, 1 << 22), 4), np.int64), np.zeros((min(room, 1 << 22), 2))
    count = _count(words.offsets, words.letters, weights, slots, nodes, tallies)
    keys, orders, contexts, suffixes = nodes[:count].T.copy()
    counts, types = tallies[:count].T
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
        float(back_off[_OPENING]),
        float(back_off[_ROOT] - np.log(_ALPHABET)),
    )


@kernel
def _count(
    offsets: NDArray[np.int64],
    letters: NDArray[np.int32],
    weights: NDArray[np.float64],
    slots: NDArray[np.int32],
    nodes: NDArray[np.int64],
    tallies: NDArray[np.float64],
) -> int:
    """Fill `nodes` (key, order, context, suffix) and `tallies` (weight, words) by n-gram."""
    nodes[_ROOT, 0] = EMPTY_KEY
    nodes[_OPENING, 0] = extend_key(EMPTY_KEY, OPENING)
    count = 2
    ending = np.zeros(ORDER + 1, np.int64)  # by order, the n-grams that end at this letter
    for word in range(len(weights)):
        length = offsets[word + 1] - offsets[word]
        if count + ORDER * (length + 1) > len(nodes):
            break
        ending[1] = _OPENING
        for at in range(length + 1):
            letter = letters[offsets[word] + at] if at < length else CLOSING
            context = suffix = _ROOT
            for order in range(1, min(ORDER, at + 2) + 1):
                key = extend_key(nodes[context, 0], letter)
                slot = key >> 32 & len(slots) - 1
                while slots[slot] and nodes[slots[slot], 0] != key:
                    slot = slot + 1 & len(slots) - 1
                if not slots[slot]:
                    slots[slot] = count
                    nodes[count, 0], nodes[count, 1] = key, order
                    nodes[count, 2], nodes[count, 3] = context, suffix
                    count += 1
                suffix = slots[slot]
                tallies[suffix, 0] += weights[word]
                tallies[suffix, 1] += 1
                context, ending[order] = ending[order], suffix
    return count
