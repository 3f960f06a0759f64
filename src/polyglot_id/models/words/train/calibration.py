"""Fit `familiarity` on the trial model, so that confidence is the chance of being right."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.policy import Policy
from polyglot_id.models.words import KernelSelector
from polyglot_id.models.words.familiarity import SIGNALS, log_odds
from polyglot_id.models.words.layout import FAMILIARITY_TERMS
from polyglot_id.models.words.model import Model
from polyglot_id.models.words.plan import Plan
from polyglot_id.models.words.room import SIGNAL_ROOM, room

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
    terms = np.stack([log_odds(unit, signals.T) for unit in units], axis=1)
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
) -> tuple[Floats, Floats, Floats]:
    """The kernel's signals for each text, its answer's posterior, and whether that is right."""
    certain = replace(trial, settings=replace(trial.settings, familiarity=ALWAYS_FAMILIAR))
    selector = KernelSelector(Plan(certain, Policy(), ""))
    latest = np.frombuffer(room.memory, np.float64, SIGNALS, SIGNAL_ROOM)
    signals = np.empty((len(texts), SIGNALS))
    posteriors, right = np.empty((2, len(texts)))
    for row, (text, language) in enumerate(zip(texts, languages, strict=True)):
        latest[:] = 0
        found = selector.select_one(text)
        signals[row], posteriors[row] = latest, found.confidence
        right[row] = found.language == language
    return signals, posteriors, right
