"""Fit the weights of `script_choice.py`, by softmax regression on mixtures of scripts."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from polyglot_id._text.clean import clean_one
from polyglot_id._text.plain import split
from polyglot_id.models.words.format import Model
from polyglot_id.models.words.reference import Reference, without_repeats
from polyglot_id.models.words.script_choice import COUNTS, NO_PROSE_ROW, SYMBOLS, Part, family_of

_MOST_PARTS, _STEPS = 3, 12
# Each family's weights are drawn towards those that all share, and these towards 0.
_OWN_PENALTY, _SHARED_PENALTY = 1.0, 0.1


def fit_script_weights(model: Model, mixtures: Iterable[tuple[str, int]]) -> NDArray[np.float64]:
    terms, present, right = _measure(Reference(model), mixtures)
    penalties = np.repeat([_OWN_PENALTY] * NO_PROSE_ROW + [_SHARED_PENALTY] * 2, COUNTS)
    weights = np.zeros(terms.shape[2], np.float32)
    for _ in range(_STEPS):  # of Newton's method
        scores = np.where(present, terms @ weights, np.float32(-np.inf))
        chances = np.exp(scores - scores.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        centred = terms - np.einsum("tp,tpw->tw", chances, terms)[:, None]
        flat = (centred * np.sqrt(chances)[..., None]).reshape(-1, len(weights))
        gradient = centred[right].sum(axis=0) - penalties * weights
        weights += np.linalg.solve(flat.T @ flat + np.diag(penalties), gradient).astype(np.float32)
    *own, no_prose, shared = weights.reshape(-1, COUNTS)
    return np.round([*(own + shared), no_prose], 3)


def _measure(
    reference: Reference, mixtures: Iterable[tuple[str, int]]
) -> tuple[NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_]]:
    """By text and part: what each weight multiplies, if the part exists, and if it is the prose."""
    terms, scripts, answers = [], [], []
    for raw, answer in mixtures:
        text = clean_one(raw)[0]
        if not (words := without_repeats(split(text))):
            continue
        parts = reference.parts(text, words)
        kinds = [*parts] + [0] * all(part["only_lone"] for part in parts.values())
        if answer not in kinds or not 1 < len(kinds) <= _MOST_PARTS:
            continue
        rows = np.zeros((_MOST_PARTS, NO_PROSE_ROW + 2, COUNTS), np.float32)
        for row, kind in zip(rows, kinds, strict=False):
            if kind:
                row[[family_of(kind), -1]] = np.log1p(
                    [parts[kind][x] for x in Part.__annotations__]
                )
            else:
                row[NO_PROSE_ROW, :2] = 1, bool(set(text) & set(SYMBOLS))
        terms.append(rows.reshape(_MOST_PARTS, -1))
        scripts.append(kinds + [-1] * (_MOST_PARTS - len(kinds)))
        answers.append([answer])
    return np.array(terms), np.array(scripts) >= 0, np.equal(scripts, answers)
