"""Fit the gate, the judge and `familiarity` on the trial model, in that order.

Confidence is then the chance of being right.
"""

from __future__ import annotations

import zlib
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.policy import Policy
from polyglot_id._native import library
from polyglot_id._native.memory import dtype_of
from polyglot_id._text.batch import StringBatch
from polyglot_id.models.words.backend import KernelSelector
from polyglot_id.models.words.bound_model import Binding
from polyglot_id.models.words.familiarity import log_odds
from polyglot_id.models.words.format import Fitted, Model, Script
from polyglot_id.models.words.judge import FIT_INPUTS, GATE, RARE_CANDIDATES
from polyglot_id.models.words.layout import FAMILIARITY_TERMS, MAX_WIDTH
from polyglot_id.models.words.records import Measured
from polyglot_id.models.words.train.judge_network import Hearings, fit_network
from polyglot_id.models.words.train.trial_texts import MIXED, RARE, STRANGER, TrialTexts

Floats = NDArray[np.float64]
Crowding = Mapping[tuple[str, str], float]

ALWAYS_FAMILIAR = [40.0] + [0.0] * (FAMILIARITY_TERMS - 1)
_STEPS = 40
_PENALTY = 2.0  # keeps a fit to little text near its start, where every text is familiar
_CROWDING_PENALTY = 1.0
# The judge also learns from texts that the gate would pass, since a user's policy can lower it.
_LOWEST_GATE, _PASSED_WEIGHT = GATE - 4, 0.15
# Each rare label is also heard without its profile, as a language that we lack.
_FOLDS, _LACKING_SHARE, _ABSENT = 3, 1.0, -1e4


def measure(binding: Binding, texts: Collection[str]) -> Any:
    measured = np.zeros(len(texts), dtype_of(Measured))
    library.measure_texts(binding.address, *StringBatch(list(texts)).utf8(), measured)
    return measured.view(np.recarray)


def _terms(measured: Any) -> Floats:
    return np.stack([log_odds(x, measured.signals) for x in np.eye(FAMILIARITY_TERMS)], axis=1)


def _sigmoid(values: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(values, -30, 30))))


def _rounded(values: Floats) -> list[float]:
    return [round(float(value), 5) for value in values]


def with_crowding(scripts: list[Script], crowding: Crowding) -> list[Script]:
    return [
        replace(each, labels=[x._replace(crowding=crowding.get(x[:2], 0.0)) for x in each.labels])
        for each in scripts
    ]


def fit_gate(trial: Model, texts: TrialTexts) -> tuple[list[float], Crowding]:
    """Logistic regression, with a term of its own for the language that each column answers."""
    measured = measure(Binding(trial, Policy(), ""), texts.texts)
    tags: dict[tuple[str, str], int] = {}
    numbers = np.zeros((1 + max(script.kind for script in trial.scripts), MAX_WIDTH), np.int64)
    for script in trial.scripts:
        own = [tags.setdefault(label[:2], len(tags)) for label in script.labels]
        numbers[script.kind, : len(own)] = own
    terms, tops = _terms(measured), numbers[measured.kind, measured.top]
    weights, is_other = texts.weights * (measured.kind == texts.scripts), texts.standings >= RARE
    coefficients, crowding = np.zeros(FAMILIARITY_TERMS), np.zeros(len(tags))
    for _ in range(_STEPS):
        chance = _sigmoid(terms @ coefficients + crowding[tops])
        errors, spreads = weights * (is_other - chance), weights * chance * (1 - chance)
        curvature = terms.T * spreads @ terms + np.eye(FAMILIARITY_TERMS)
        coefficients += np.linalg.solve(curvature, terms.T @ errors - coefficients) / 2
        slopes = np.bincount(tops, errors, len(tags)) - _CROWDING_PENALTY * crowding
        crowding += slopes / (np.bincount(tops, spreads, len(tags)) + _CROWDING_PENALTY) / 2
    return _rounded(coefficients), dict(zip(tags, _rounded(crowding), strict=True))


def _fold_of(language: str) -> int:
    return zlib.crc32(language.encode()) % _FOLDS


def _without_fold(script: Script, fold: int) -> Script:
    (table,) = script.profiles
    labels = [
        label._replace(prior=_ABSENT) if _fold_of(label.language) == fold else label
        for label in script.rare
    ]
    columns = table.labels[: len(script.labels)]
    return replace(script, profiles=(table._replace(labels=columns + labels),))


def _hear(trial: Model, texts: TrialTexts) -> tuple[Hearings, Floats]:
    binding = Binding(trial, Policy(), "")
    measured = measure(binding, texts.texts)
    rows = np.flatnonzero(measured.is_judged & (measured.kind == texts.scripts))
    hearing, texts, most = measured.hearing[rows], texts.take(rows), RARE_CANDIDATES + 1
    names = np.array([*(label.language for label in binding.labels), "und"], object)
    is_present = np.arange(most) < hearing.count[:, None]
    labels = np.where(is_present, hearing.candidates.label[:, :most], -1)
    is_right = (names[labels] == texts.languages[:, None]) & is_present
    is_right[np.arange(len(rows)), hearing.column] |= texts.standings < RARE
    fits = hearing.fit_inputs[:, : most * FIT_INPUTS].reshape(len(rows), most, FIT_INPUTS)
    is_present &= hearing.fits.prior[:, :most] > _ABSENT
    inputs = hearing.text_inputs.astype(np.float32), (fits * is_present[..., None]).astype("f4")
    weights = texts.weights * np.where(measured.gate[rows] > GATE, 1, _PASSED_WEIGHT)
    return Hearings(*inputs, is_present, is_right & is_present), weights


def fit_judge(trial: Model, texts: TrialTexts) -> dict[str, list[float]]:
    trial = replace(trial, settings=replace(trial.settings, least_gate=_LOWEST_GATE))
    parts, folds = [_hear(trial, texts)], np.array(list(map(_fold_of, texts.languages)))
    for fold in range(_FOLDS):
        lacking = texts.take((texts.standings == RARE) & (folds == fold))
        lacking.standings[:], lacking.weights[:] = STRANGER, lacking.weights * _LACKING_SHARE
        scripts = [_without_fold(script, fold) for script in trial.scripts]
        parts.append(_hear(replace(trial, scripts=scripts), lacking))
    hearings, weights = zip(*parts, strict=True)
    joined = Hearings._make(map(np.concatenate, zip(*hearings, strict=True)))
    return fit_network(joined, np.concatenate(weights))


def fit_familiarity(trial: Model, texts: TrialTexts) -> list[float]:
    """Maximise the likelihood of `posterior * sigmoid(log_odds)`, by Fisher scoring."""
    settings: Fitted = replace(trial.settings, familiarity=ALWAYS_FAMILIAR)
    binding = Binding(replace(trial, settings=settings), Policy(), "")
    found = KernelSelector(binding).select(StringBatch(list(texts.texts)), 1)
    terms, right = _terms(measure(binding, texts.texts)), np.equal(found.languages, texts.languages)
    by_column = np.isin(found.languages, [x.language for s in trial.scripts for x in s.labels])
    weights = texts.weights * (found.confidences > 0) * by_column * (texts.standings != MIXED)
    posteriors, units = np.clip(found.confidences, 1e-6, 0.9995), np.eye(FAMILIARITY_TERMS)
    coefficients = start = 4 * units[0]
    for _ in range(_STEPS):
        familiar = _sigmoid(terms @ coefficients)
        chance = posteriors * familiar
        slopes = weights * (1 - familiar) / (1 - chance)
        gradient = terms.T @ (slopes * (right - chance)) - _PENALTY * (coefficients - start)
        curvature = terms.T * (slopes * chance * (1 - familiar)) @ terms + _PENALTY * units
        coefficients = coefficients + np.linalg.solve(curvature, gradient) / 2
    return _rounded(coefficients)
