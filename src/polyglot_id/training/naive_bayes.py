"""Fit `naive-bayes` with scikit-learn, and keep its weights in sparse form."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from sklearn.naive_bayes import MultinomialNB
from tqdm import tqdm

from polyglot_id.backends.characters.alphabet import Alphabet, Runs
from polyglot_id.backends.characters.ngrams import ngram_keys
from polyglot_id.backends.characters.saved import SavedModel
from polyglot_id.backends.characters.settings import NaiveBayesSettings, NetworkSettings
from polyglot_id.backends.naive_bayes import NaiveBayes, Scorer, softmax
from polyglot_id.training.batches import crop
from polyglot_id.training.examples import Examples

# Confidence is fitted on parts of texts too, since whole ones are hardly ever wrong.
_CALIBRATION_WINDOWS = NetworkSettings(shortest_window=5, window=200)


def train_naive_bayes(
    examples: Examples, settings: NaiveBayesSettings, seed: int, progress: bool
) -> SavedModel:
    texts, _, targets = examples.train
    alphabet = Alphabet.learn(texts, settings.lowercase, settings.min_character_count)
    runs = alphabet.encode(texts)
    numbers = np.arange(len(examples.classes))
    counted = [
        np.unique(
            ngram_keys(runs.take(np.flatnonzero(targets == number)), settings.longest_ngram)[0],
            return_counts=True,
        )
        for number in tqdm(numbers, "Counting", unit="label", disable=not progress)
    ]
    keys, counts = _commonest(counted, settings.max_ngrams)
    # One row of summed counts for each class fits just as its texts would, one by one.
    fitted = MultinomialNB(alpha=settings.alpha, class_prior=np.bincount(targets) / len(targets))
    fitted.fit(counts, numbers)

    unseen = np.log(settings.alpha / (counts.sum(axis=1) + settings.alpha * len(keys)))
    ngrams, classes = np.nonzero(counts.T)
    tensors: dict[str, NDArray[Any]] = {
        "keys": keys,
        "sizes": _narrow(np.bincount(ngrams)),
        "classes": _narrow(classes),
        "weights": (fitted.feature_log_prob_[classes, ngrams] - unseen[classes]).astype(np.float16),
        "unseen": unseen,
        "priors": fitted.class_log_prior_,
    }
    model = SavedModel(
        NaiveBayes.name, settings, alphabet, examples.classes, examples.scripts(), tensors
    )
    held_out = alphabet.encode(examples.validation.texts)
    windows = crop(held_out, _CALIBRATION_WINDOWS, np.random.default_rng(seed))
    sharpness = _fit_sharpness(Scorer(model), windows, examples.validation.targets)
    return replace(model, tensors=tensors | {"sharpness": np.array([sharpness])})


def _commonest(
    counted: list[tuple[NDArray[np.uint32], NDArray[np.intp]]], most: int
) -> tuple[NDArray[np.uint32], NDArray[np.float64]]:
    """The `most` commonest keys, and their counts with a row for each class."""
    keys, columns = np.unique(np.concatenate([keys for keys, _ in counted]), return_inverse=True)
    totals = np.bincount(columns, np.concatenate([counts for _, counts in counted]))
    keys = np.sort(keys[np.argsort(-totals, kind="stable")[:most]])
    table = np.zeros((len(counted), len(keys)))
    for row, (own, counts) in zip(table, counted, strict=True):
        _, kept, found = np.intersect1d(keys, own, assume_unique=True, return_indices=True)
        row[kept] = counts[found]
    return keys, table


def _narrow(values: NDArray[np.intp]) -> NDArray[np.unsignedinteger]:
    return values.astype(np.min_scalar_type(values.max()))


def _fit_sharpness(scorer: Scorer, runs: Runs, targets: NDArray[np.int64]) -> float:
    """The factor on the evidence that gives held-out texts the least log loss."""
    evidence, rows = scorer.evidence(runs), np.arange(len(targets))

    def loss(sharpness: float) -> float:
        right = softmax(evidence * sharpness)[rows, targets]
        return float(-np.log(right + 1e-4).mean())  # the floor bounds what a wrong label costs

    return float(minimize_scalar(loss, bounds=(0.01, 10)).x)
