"""Fit the network of `judge.py` to the hearings of texts whose languages are known."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyglot_id.models.words.judge import FIT_INPUTS, JUDGE_UNITS, TEXT_INPUTS, Judge
from polyglot_id.models.words.train.adam import Adam

Matrix = NDArray[np.float32]

_STEPS, _TEXTS_A_STEP, _LEARNING_RATE = 20_000, 768, 8e-3
_DECAY = 2e-5


class Hearings(NamedTuple):
    """By text and candidate. If no candidate is right, the language is none of them."""

    text_inputs: Matrix
    fit_inputs: Matrix
    is_present: NDArray[np.bool_]
    is_right: NDArray[np.bool_]


def gradients(parameters: list[Matrix], hearings: Hearings) -> list[Matrix]:
    """Of the mean of minus the log of the chance that is given to the right answer."""
    (text, fit, out, direct), (text_inputs, fit_inputs, is_present, is_right) = parameters, hearings
    flat = fit_inputs.reshape(-1, FIT_INPUTS)
    hidden = (flat @ fit).reshape(*is_present.shape, JUDGE_UNITS) + (text_inputs @ text)[:, None]
    hidden = np.maximum(hidden, 0).reshape(-1, JUDGE_UNITS)
    scores = (hidden @ out + flat @ direct).reshape(is_present.shape)
    odds = np.exp(np.clip(scores, -60, 60)) * is_present
    right = odds * is_right
    d_scores = odds / (odds.sum(axis=1, keepdims=True) + 1)
    d_scores -= right / np.maximum(right.sum(axis=1, keepdims=True), 1e-30)
    d_scores = d_scores.ravel() / len(odds)
    d_hidden = np.outer(d_scores, out) * (hidden > 0)
    return [
        text_inputs.T @ d_hidden.reshape(*odds.shape, JUDGE_UNITS).sum(axis=1),
        flat.T @ d_hidden,
        d_scores @ hidden,
        d_scores @ flat,
    ]


def fit_network(
    hearings: Hearings, weights: NDArray[np.float64], steps: int = _STEPS
) -> dict[str, list[float]]:
    random = np.random.default_rng(0)
    shapes = (TEXT_INPUTS, JUDGE_UNITS), (FIT_INPUTS, JUDGE_UNITS), (JUDGE_UNITS,), (FIT_INPUTS,)
    parameters = [random.normal(0, 0.15, shape).astype(np.float32) for shape in shapes]
    adam = Adam(parameters, _LEARNING_RATE, steps)
    for texts in random.choice(len(weights), (steps, _TEXTS_A_STEP), p=weights / weights.sum()):
        slopes = gradients(parameters, Hearings._make(column[texts] for column in hearings))
        adam.step([slope + _DECAY * each for slope, each in zip(slopes, parameters, strict=True)])
    return {
        name: each.ravel().astype(float).round(5).tolist()
        for name, each in zip(Judge.__annotations__, parameters, strict=True)
    }
