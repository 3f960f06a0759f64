"""The OpenAlex paper's Bayesian simulation: which procedure is best for a whole database."""

from __future__ import annotations

import dataclasses
import math
import os
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from polyglot_id.errors import DataError, needs_extra, whole_number
from polyglot_id.evaluation.metrics import f_score
from polyglot_id.evaluation.simulation.estimates import Estimate, Simulation
from polyglot_id.evaluation.simulation.population import Counts, find_population
from polyglot_id.evaluation.simulation.posterior import draw, tally
from polyglot_id.evaluation.study import Study

BETAS = (0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0)
GAMMAS = (0.0, 0.5, 1.0, 2.0)
DRAWS = 100_000
FEWEST_DRAWS = 100
MOST_PROCEDURE_DRAWS = 100_000_000
"""The limit on procedures times draws, which keeps the draws within 800 MB."""

_CREDIBLE = (0.025, 0.975)
_DENSITY_BINS = 512


def simulate(
    study: Study | str | os.PathLike[str],
    counts: Counts | None = None,
    *,
    betas: Sequence[float] = BETAS,
    gammas: Sequence[float] = GAMMAS,
    draws: int = DRAWS,
    seed: int = 0,
) -> Simulation:
    """Estimate how each procedure of a study would do on a whole database.

    Args:
        study: What `evaluate` returned, or its JSON file.
        counts: The database's works by language: `"openalex"`, `"sample"`, a table, or a mapping
            such as `{"en": 900, "other": 100}`. By default, OpenAlex for a study of records and
            the sample's own mix for plain texts.
        betas: How much recall counts, against precision.
        gammas: How much speed counts, against precision.
        draws: How many times the database is simulated.
        seed: The same seed gives the same result.
    """
    study = study if isinstance(study, Study) else Study.load(study)
    answers = {each.name: study.credited(each) for each in study.procedures}
    speeds = [study.speed(each) for each in study.procedures]
    return simulate_answers(study, answers, speeds, counts, betas, gammas, draws, seed)


def simulate_answers(
    study: Study,
    answers: Mapping[str, Sequence[str]],
    speeds: Sequence[float],
    counts: Counts | None,
    betas: Sequence[float],
    gammas: Sequence[float],
    draws: int,
    seed: int,
    thresholds: Mapping[str, float] | None = None,
) -> Simulation:
    """As `simulate`, for any named answers to the study's rows."""
    betas, gammas = _grid("beta", betas), _grid("gamma", gammas)
    if not answers:
        raise DataError("The study has no procedure that finished, so there is nothing to compare.")
    try:
        draws = whole_number("draws", draws, FEWEST_DRAWS, MOST_PROCEDURE_DRAWS // len(answers))
        seed = whole_number("seed", seed, 0)
    except ValueError as error:
        raise DataError(str(error)) from None
    population = find_population(study, counts)
    tallies = tally(study, answers, population)
    measures = draw(tallies, draws, seed)
    estimates = [
        dataclasses.replace(estimate, threshold=(thresholds or {}).get(estimate.procedure))
        for gamma in gammas
        for beta in betas
        for estimate in _estimates(list(answers), measures, speeds, beta, gamma)
    ]
    coverage = sum(tallies.sizes) / population.counts.total()
    return Simulation(population.description, coverage, draws, seed, betas, gammas, estimates)


def _grid(name: str, values: Sequence[float]) -> tuple[float, ...]:
    if not (len(values) and all(math.isfinite(value) and 0 <= value <= 1000 for value in values)):
        raise DataError(f"Each {name} must be from 0 to 1000, with at least one: got {values!r}.")
    return tuple(sorted({float(value) for value in values}))


def _estimates(
    names: list[str],
    measures: NDArray[np.float32],
    speeds: Sequence[float],
    beta: float,
    gamma: float,
) -> list[Estimate]:
    draws = measures.shape[-1]
    best, winners = np.full(draws, -1, np.float32), np.zeros(draws, np.int32)
    summaries = []
    for number, (precision, recall, speed) in enumerate(zip(*measures, speeds, strict=True)):
        scores = f_score(precision, recall, np.float32(speed), beta, gamma)
        winners[scores > best] = number
        np.maximum(best, scores, out=best)
        scores.sort()
        low, high = (float(scores[int(share * draws)]) for share in _CREDIBLE)
        summaries.append((_mode(scores), float(scores.mean()), low, high))
    ratios = (np.bincount(winners, minlength=len(names)) / draws).tolist()
    return [
        Estimate(name, beta, gamma, *summary, ratio)
        for name, summary, ratio in zip(names, summaries, ratios, strict=True)
    ]


def _mode(ordered: NDArray[np.float32]) -> float:
    """The peak of a Gaussian kernel density estimate of sorted values."""
    with needs_extra("evaluate"):
        from scipy.ndimage import gaussian_filter1d

    if ordered[0] == ordered[-1]:
        return float(ordered[0])
    edges = np.linspace(float(ordered[0]), float(ordered[-1]), _DENSITY_BINS + 1)
    counts = np.diff(np.searchsorted(ordered, edges.astype(np.float32)))
    # A density's peak needs a wider kernel than its height: the rate is n^(-1/7), not n^(-1/5).
    width = float(ordered.std()) * len(ordered) ** (-1 / 7) / (edges[1] - edges[0])
    peak = int(gaussian_filter1d(counts.astype(float), max(width, 1), mode="reflect").argmax())
    return float(edges[peak : peak + 2].mean())
