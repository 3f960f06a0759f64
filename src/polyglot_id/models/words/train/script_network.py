"""Fit the network of `script_choice.py` to mixtures of scripts."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.policy import Policy
from polyglot_id._text.characters import HAN
from polyglot_id._text.clean import clean_one
from polyglot_id._text.plain import split
from polyglot_id.models.words.backend import KernelSelector
from polyglot_id.models.words.bound_model import Binding
from polyglot_id.models.words.format import Model
from polyglot_id.models.words.reference import Reference, network_inputs, without_repeats
from polyglot_id.models.words.script_choice import INPUTS, LEAST_CLARITY, UNITS, Network
from polyglot_id.models.words.train.adam import Adam
from polyglot_id.models.words.train.mixtures import Mixture

Matrix = NDArray[np.float32]

_MOST_PARTS = 3
_STEPS, _TEXTS_A_STEP, _LEARNING_RATE = 20_000, 512, 5e-3
_DECAY = 1e-4  # keeps the network smooth where there are no examples


class Choices(NamedTuple):
    """By text and part. A text with fewer parts is padded with zeros."""

    inputs: Matrix
    clarities: Matrix  # the log of the part's confidence
    is_prose: NDArray[np.bool_]


def measure(model: Model, mixtures: Iterable[Mixture]) -> Choices:
    reference, kernels = Reference(model), KernelSelector(Binding(model, Policy(), ""))
    rows = []
    for raw, answer in mixtures:
        text = clean_one(raw)[0]
        if not (words := without_repeats(split(text))):
            continue
        parts = reference.parts(text, words)
        inputs = network_inputs(text, parts)
        kinds = [*parts, 0][: len(inputs)]
        if answer not in kinds or not 1 < len(kinds) <= _MOST_PARTS:
            continue
        clarities, spare = np.ones(_MOST_PARTS), _MOST_PARTS - len(kinds)
        for place, (kind, part) in enumerate(parts.items()):
            if part["only_lone"]:
                clarities[place] = [*reference.rank_in_script(text, words, kind), (0, 0, 0)][0][2]
            else:  # the same, but sooner
                own = (word.letters for word in words if word.script == kind and not word.is_pair)
                clarities[place] = kernels.select_one((" " * (kind != HAN)).join(own)).confidence
        is_prose = np.equal(kinds + [-1] * spare, answer)
        rows.append((np.pad(inputs, ((0, spare), (0, 0))), clarities, is_prose))
    inputs, clarities, is_prose = map(np.array, zip(*rows, strict=True))
    logs = np.log(np.maximum(clarities, LEAST_CLARITY), dtype=np.float32)
    return Choices(inputs.astype(np.float32), logs, is_prose)


def gradients(parameters: list[Matrix], choices: Choices) -> list[Matrix]:
    """Of the mean of minus the log of the chance that is given to the prose."""
    (own, rest, out, clarity), (inputs, clarities, is_prose) = parameters, choices
    others = inputs.sum(axis=1, keepdims=True) - inputs
    hidden = np.maximum(inputs @ own + others @ rest, 0)
    scores = np.where(inputs.any(axis=2), hidden @ out + clarity * clarities, -np.inf)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    d_scores = (odds / odds.sum(axis=1, keepdims=True) - is_prose) / len(inputs)
    d_hidden = (d_scores[..., None] * out * (hidden > 0)).reshape(-1, UNITS)
    return [
        inputs.reshape(-1, INPUTS).T @ d_hidden,
        others.reshape(-1, INPUTS).T @ d_hidden,
        d_scores.ravel() @ hidden.reshape(-1, UNITS),
        (d_scores * clarities).sum()[None],
    ]


def fit_network(choices: Choices, steps: int = _STEPS) -> dict[str, Matrix]:
    random = np.random.default_rng(0)
    shapes = (INPUTS, UNITS), (INPUTS, UNITS), (UNITS,), (1,)
    parameters = [random.normal(0, 0.15, shape).astype(np.float32) for shape in shapes]
    adam = Adam(parameters, _LEARNING_RATE, steps)
    for _ in range(steps):
        texts = random.integers(len(choices.inputs), size=_TEXTS_A_STEP)
        slopes = gradients(parameters, Choices._make(column[texts] for column in choices))
        adam.step([slope + _DECAY * each for slope, each in zip(slopes, parameters, strict=True)])
    return dict(zip(Network.__annotations__, parameters, strict=True))
