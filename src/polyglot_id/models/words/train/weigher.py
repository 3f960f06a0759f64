"""A small network that turns the evidence about a word into a score for each label.

It knows no label by name, so what it learns on held-back text (how far to trust a lone
source, a name or a small lexicon) carries over to the final model. Its scores are stored in
the model's rows; the network itself is not shipped.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from polyglot_id.models.words.layout import SPELLING_KNOTS
from polyglot_id.models.words.train.adam import Adam
from polyglot_id.models.words.train.evidence import FEATURES, Features, Matrix
from polyglot_id.models.words.train.examples import Examples, sum_by
from polyglot_id.models.words.train.tokens import offsets_of, ranges

_HIDDEN = 32, 16
_TEXTS_A_STEP = 192
_LEARNING_RATE = 6e-3
LABEL_NOISE = 0.004
_BLOCK = 2048  # examples that stay in cache between layers


class Weigher:
    def __init__(self) -> None:
        """Until it is fitted, it leaves the base scores as they are."""
        random = np.random.default_rng(0)
        first, second = _HIDDEN
        self.parameters = [
            np.asarray(values, np.float32)
            for values in (
                random.normal(0, FEATURES**-0.5, (FEATURES, first)),
                np.zeros(first),
                random.normal(0, first**-0.5, (first, second)),
                np.zeros(second),
                np.zeros(second),
                np.log([0.1, 0.15, 0.4]),
                [0.28],
            )
        ]

    @property
    def spelling_slopes(self) -> Matrix:
        """An unknown word costs the sum over the knots of `slope * min(spelling cost, knot)`."""
        return np.exp(self.parameters[5])

    @property
    def damping(self) -> float:
        """The evidence of n words is multiplied by `n ** -damping`: words are not independent."""
        return float(np.clip(self.parameters[6][0], 0.1, 0.6))

    def spelling_scores(self, costs: Matrix) -> Matrix:
        scores = np.zeros_like(costs)
        for slope, knot in zip(self.spelling_slopes, SPELLING_KNOTS, strict=True):
            scores -= slope * np.minimum(costs, knot)
        return scores

    def _upper_layers(self, first: Matrix) -> tuple[Matrix, Matrix]:
        """From the first layer's sums, by unit and example. They are rectified in place."""
        w2, b2, w3 = self.parameters[2:5]
        np.maximum(first, np.zeros(first.shape[1], np.float32), out=first)
        second = w2.T @ first
        second += b2[:, None]
        np.maximum(second, np.zeros(first.shape[1], np.float32), out=second)
        return second, w3 @ second

    def scores(self, features: Features) -> Matrix:
        """The score of every label for each word."""
        pairs, words, labels = features.pairs.shape
        by_pair, by_word = np.split(self.parameters[0], [pairs])
        word_sums = (features.words @ by_word + self.parameters[1]).T
        scores, step = features.base.copy(), max(_BLOCK // labels, 1)
        for block in (slice(start, start + step) for start in range(0, words, step)):
            first = by_pair.T @ features.pairs[:, block].reshape(pairs, -1)
            unfolded = first.reshape(len(first), -1, labels)
            unfolded += word_sums[:, block, None]
            scores[block] += self._upper_layers(first)[1].reshape(-1, labels)
        return scores

    def gradients(
        self, examples: Examples, offsets: NDArray[np.int64], texts: NDArray[np.int64]
    ) -> list[Matrix]:
        places, _ = ranges(offsets, texts)
        owners = np.repeat(np.arange(len(texts)), examples.known_counts[texts])
        inputs = examples.features[places].astype(np.float32).reshape(-1, FEATURES)
        first = self.parameters[0].T @ inputs.T + self.parameters[1][:, None]
        second, corrections = self._upper_layers(first)
        evidence = examples.base[texts] - examples.spelling[texts] @ self.spelling_slopes
        evidence += sum_by(owners, corrections.reshape(-1, evidence.shape[1]), len(texts))
        counts = examples.word_counts[texts, None]
        scales = counts**-self.damping
        logits = evidence * scales + examples.log_priors[texts]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        probabilities = odds / odds.sum(axis=1, keepdims=True)
        hits = probabilities * examples.right[texts]
        hit = hits.sum(axis=1, keepdims=True)
        # The loss is -log(hit + noise), so a mislabelled text has a bounded pull.
        d_evidence = (probabilities * hit - hits) / (hit + LABEL_NOISE) / len(texts) * scales
        d_out = d_evidence[owners].ravel()
        d_second = np.outer(self.parameters[4], d_out) * (second > 0)
        d_first = self.parameters[2] @ d_second * (first > 0)
        return [
            (d_first @ inputs).T,
            d_first.sum(axis=1),
            first @ d_second.T,
            d_second.sum(axis=1),
            second @ d_out,
            -np.einsum("tc,tck->k", d_evidence, examples.spelling[texts]) * self.spelling_slopes,
            -(d_evidence * evidence * np.log(counts)).sum()[None],
        ]

    def fit(self, examples: Examples, epochs: int) -> Iterator[None]:
        """Train by Adam, yielding after each epoch."""
        random = np.random.default_rng(0)
        steps = max(len(examples.base) // _TEXTS_A_STEP, 1)
        adam = Adam(self.parameters, _LEARNING_RATE, epochs * steps)
        offsets = offsets_of(examples.known_counts)
        for _ in range(epochs):
            for texts in np.array_split(random.permutation(len(examples.base)), steps):
                adam.step(self.gradients(examples, offsets, texts))
            yield
