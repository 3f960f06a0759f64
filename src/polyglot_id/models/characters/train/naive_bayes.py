"""Fit `naive-bayes` with scikit-learn, and keep its weights in sparse form."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize_scalar
from sklearn.naive_bayes import MultinomialNB
from tqdm import trange

from polyglot_id.models.characters.alphabet import Alphabet, Runs
from polyglot_id.models.characters.naive_bayes import NaiveBayes, Scorer, softmax
from polyglot_id.models.characters.saved import SavedModel
from polyglot_id.models.characters.settings import NaiveBayesSettings, NetworkSettings
from polyglot_id.models.characters.train.batches import crop
from polyglot_id.models.characters.train.counts import count_ngrams
from polyglot_id.models.characters.train.examples import Examples

# Confidence is fitted on parts of texts too, since whole ones are hardly ever wrong.
_CALIBRATION_WINDOWS = NetworkSettings(shortest_window=5, window=200)
_CALIBRATION_TEXTS = 20_000
_CLASSES_AT_ONCE = 16  # scikit-learn holds several dense rows of all n-grams for each class


def train_naive_bayes(
    examples: Examples, settings: NaiveBayesSettings, seed: int, progress: bool
) -> SavedModel:
    texts, _, targets = examples.train
    alphabet = Alphabet.learn(texts, settings.lowercase, settings.min_character_count)
    runs = alphabet.encode(texts)
    numbers = trange(len(examples.classes), desc="Counting", unit="label", disable=not progress)
    keys, counts = count_ngrams(
        (runs.take(np.flatnonzero(targets == number)) for number in numbers), settings.longest_ngram
    )
    commonest = np.sort(np.argsort(-counts.sum(axis=0), kind="stable")[: settings.max_ngrams])
    keys, counts = keys[commonest], counts[:, commonest]
    unseen = np.log(settings.alpha / (counts.sum(axis=1) + settings.alpha * len(keys)))
    weights = _log_probabilities(counts, settings.alpha).tocsc()
    tensors: dict[str, NDArray[Any]] = {
        "keys": keys,
        "sizes": _narrow(np.diff(weights.indptr)),
        "classes": _narrow(weights.indices),
        "weights": (weights.data - unseen[weights.indices]).astype(np.float16),
        "unseen": unseen,
        "priors": np.log(np.bincount(targets) / len(targets)),
    }
    model = SavedModel(
        NaiveBayes.name, settings, alphabet, examples.classes, examples.scripts(), tensors
    )
    texts, _, targets = examples.validation
    step = 1 + len(texts) // _CALIBRATION_TEXTS
    windows = crop(
        alphabet.encode(texts[::step]), _CALIBRATION_WINDOWS, np.random.default_rng(seed)
    )
    sharpness = _fit_sharpness(Scorer(model), windows, targets[::step])
    return replace(model, tensors=tensors | {"sharpness": np.array([sharpness])})


def _log_probabilities(counts: sparse.csr_array, alpha: float) -> sparse.csr_array:
    """Of the n-grams that each class has seen. Its summed counts fit just as its texts would."""
    blocks = []
    for first in range(0, counts.shape[0], _CLASSES_AT_ONCE):
        block = counts[first : first + _CLASSES_AT_ONCE].tocoo()
        fitted = MultinomialNB(alpha=alpha).fit(block, np.arange(block.shape[0]))
        seen = fitted.feature_log_prob_[block.row, block.col]
        blocks.append(sparse.coo_array((seen, (block.row, block.col)), block.shape))
    return sparse.vstack(blocks, format="csr")


def _narrow(values: NDArray[np.intp]) -> NDArray[np.unsignedinteger]:
    return values.astype(np.min_scalar_type(values.max()))


def _fit_sharpness(scorer: Scorer, runs: Runs, targets: NDArray[np.int64]) -> float:
    """The factor on the evidence that gives held-out texts the least log loss."""
    evidence, rows = scorer.evidence(runs), np.arange(len(targets))

    def loss(sharpness: float) -> float:
        right = softmax(evidence * sharpness)[rows, targets]
        return float(-np.log(right + 1e-4).mean())  # the floor bounds what a wrong label costs

    return float(minimize_scalar(loss, bounds=(0.01, 10)).x)
