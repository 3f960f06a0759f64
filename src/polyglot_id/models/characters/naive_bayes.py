"""The `naive-bayes` backend: multinomial Naive Bayes over character n-grams."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from polyglot_id.models.characters.alphabet import Runs
from polyglot_id.models.characters.base import CharacterBackend
from polyglot_id.models.characters.ngrams import NgramTable
from polyglot_id.models.characters.saved import SavedModel
from polyglot_id.models.characters.settings import NaiveBayesSettings


class NaiveBayes(CharacterBackend):
    """
    Args:
        model: A saved model's folder or file, or a Hub repository. The default is bundled.
        revision: A branch, tag or commit of that repository.
    """

    name = "naive-bayes"

    def _prepare(self, model: SavedModel) -> None:
        self._scorer = Scorer(model)
        self._sharpness = model.tensors["sharpness"].item()

    def probabilities(self, runs: Runs) -> NDArray[np.floating]:
        return softmax(self._scorer.evidence(runs) * self._sharpness)


class Scorer:
    """scikit-learn's joint log-likelihood, from the n-grams that each class has seen.

    Every other n-gram has one log-probability in a class, `unseen`; the table holds the excess.
    """

    def __init__(self, model: SavedModel) -> None:
        assert isinstance(model.settings, NaiveBayesSettings)
        tensors, count = model.tensors, len(model.classes)
        self._longest = model.settings.longest_ngram
        self._priors, self._unseen = (tensors[name].reshape(count) for name in ("priors", "unseen"))
        self._table = NgramTable(
            tensors["keys"], tensors["sizes"], tensors["classes"], tensors["weights"], count
        )

    def log_likelihoods(self, runs: Runs) -> NDArray[np.float64]:
        sums, known = self._table.sums(runs, self._longest)
        scores: NDArray[np.float64] = sums + known[:, None] * self._unseen + self._priors
        return scores

    def evidence(self, runs: Runs) -> NDArray[np.float64]:
        """N-grams overlap and repeat, so evidence grows more slowly than the text does."""
        return self.log_likelihoods(runs) / np.sqrt(runs.lengths)[:, None]


def softmax(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    # The floor keeps every class a candidate when `languages=` rules out the likely ones.
    odds: NDArray[np.float64] = np.exp(np.maximum(scores - scores.max(1, keepdims=True), -700))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds
