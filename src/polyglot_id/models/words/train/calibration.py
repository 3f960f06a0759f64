"""Fit `familiarity` on the trial model, so that confidence is the chance of being right."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.policy import Policy
from polyglot_id._native import library
from polyglot_id._native.memory import dtype_of
from polyglot_id._text.batch import StringBatch
from polyglot_id.models.words.backend import KernelSelector
from polyglot_id.models.words.bound_model import Binding
from polyglot_id.models.words.familiarity import Signals, log_odds
from polyglot_id.models.words.format import Model
from polyglot_id.models.words.layout import FAMILIARITY_TERMS

Floats = NDArray[np.float64]

ALWAYS_FAMILIAR = [40.0] + [0.0] * (FAMILIARITY_TERMS - 1)
_STEPS = 40
_PENALTY = 2.0  # keeps a fit to little text near its start, where every text is familiar


def fit_familiarity(
    trial: Model, texts: Sequence[str], languages: Sequence[str], weights: Floats
) -> list[float]:
    """Maximise the likelihood of `posterior * sigmoid(log_odds)`, by Fisher scoring."""
    signals, posteriors, right = _measure(trial, texts, languages)
    weights = weights * (posteriors > 0)
    posteriors = np.clip(posteriors, 1e-6, 0.9995)
    units = np.eye(FAMILIARITY_TERMS)
    terms = np.stack([log_odds(unit, signals) for unit in units], axis=1)
    coefficients = start = 4 * units[0]
    for _ in range(_STEPS):
        familiar = 1 / (1 + np.exp(-np.clip(terms @ coefficients, -30, 30)))
        chance = posteriors * familiar
        slopes = weights * (1 - familiar) / (1 - chance)
        gradient = terms.T @ (slopes * (right - chance)) - _PENALTY * (coefficients - start)
        curvature = terms.T * (slopes * chance * (1 - familiar)) @ terms + _PENALTY * units
        coefficients = coefficients + np.linalg.solve(curvature, gradient) / 2
    return [round(float(value), 5) for value in coefficients]


def _measure(
    trial: Model, texts: Sequence[str], languages: Sequence[str]
) -> tuple[NDArray[np.void], Floats, NDArray[np.bool_]]:
    """The kernel's signals for each text, its answer's posterior, and whether that is right."""
    certain = replace(trial, settings=replace(trial.settings, familiarity=ALWAYS_FAMILIAR))
    binding, batch = Binding(certain, Policy(), ""), StringBatch(list(texts))
    signals = np.zeros(len(texts), dtype_of(Signals))
    library.measure_signals(binding.address, *batch.utf8(), signals)
    found = KernelSelector(binding).select(batch, 1)
    return signals.view(np.recarray), found.confidences, np.equal(found.languages, languages)
