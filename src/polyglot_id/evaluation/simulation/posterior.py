"""Draws of each procedure's precision and recall over a whole database."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polyglot_id.errors import DataError
from polyglot_id.evaluation.simulation.population import ANY_GROUP, Cell, Population
from polyglot_id.evaluation.study import Study

UNSAMPLED = "unsampled"
_RIGHT, _FALSE, _MISSED = range(3)


@dataclass(frozen=True)
class Tallies:
    """`outcomes[procedure, cell]` holds true positives, false positives and false negatives."""

    cells: list[Cell]
    sizes: list[int]
    outcomes: NDArray[np.int64]


def tally(study: Study, answers: Mapping[str, Sequence[str]], population: Population) -> Tallies:
    """Count outcomes by language and metadata group.

    A cell with no rows in the sample would have a uniform posterior: noise, and no evidence. So
    a language's unsampled groups become one cell, with its outcomes in all groups, and a language
    with no rows at all is left out.
    """
    groups = study.groups if study.groups and population.is_grouped else None
    groups = groups or [ANY_GROUP] * len(study.gold)
    row_of = {code: population.row_of(code) for code in set(study.gold).union(*answers.values())}
    sampled = {(row_of[code], group) for code, group in zip(study.gold, groups, strict=True)}
    languages = {language for language, _ in sampled}
    sizes: Counter[Cell] = Counter()
    for (language, group), count in sorted(population.counts.items()):
        if language in languages:
            sizes[language, group if (language, group) in sampled else UNSAMPLED] += count
    if not sizes.total():
        raise DataError(
            "The counts have no works in any language of the sample. "
            "Add the sample's languages to them, or use the counts 'sample'."
        )
    outcomes = []
    for given in answers.values():
        counts: Counter[tuple[str | None, str, int]] = Counter()
        triples = Counter(zip(study.gold, given, groups, strict=True))
        for (gold, answer, group), count in triples.items():
            events = [(gold, _RIGHT)] if answer == gold else [(gold, _MISSED), (answer, _FALSE)]
            for code, outcome in events:
                counts[row_of[code], group, outcome] += count
                counts[row_of[code], UNSAMPLED, outcome] += count
        outcomes.append([[counts[*cell, outcome] for outcome in range(3)] for cell in sizes])
    return Tallies(list(sizes), list(sizes.values()), np.array(outcomes, np.int64))


def draw(tallies: Tallies, draws: int, seed: int) -> NDArray[np.float32]:
    """Precision and recall, each with a row for a procedure and a column for a draw.

    A draw is the mean of one Beta variate for each cell, under one set of Dirichlet weights
    that all the procedures share.
    """
    random = np.random.default_rng(seed)
    procedures = len(tallies.outcomes)
    measures = np.zeros((2, procedures, draws), np.float32)
    total = np.zeros(draws, np.float32)
    for cell, size in enumerate(tallies.sizes):
        weights = random.standard_gamma(size + 1, draws).astype(np.float32)
        total += weights  # Gamma variates over their sum are Dirichlet
        gammas = _Gammas(random, draws, most_uses=4 * procedures)
        for procedure, (right, *wrong) in enumerate(tallies.outcomes[:, cell].tolist()):
            for sums, errors in zip(measures, wrong, strict=True):
                hits, misses = gammas.take(right + 1), gammas.take(errors + 1)
                sums[procedure] += hits / (hits + misses) * weights  # that ratio is Beta
    measures /= total
    return measures


class _Gammas:
    """Gamma variates, made once for each shape: the paper's study would need 1.5 billion.

    Each use of a shape starts one place further along its series. So every variate within one
    draw is a different one, and their joint distribution is exact.
    """

    def __init__(self, random: np.random.Generator, draws: int, most_uses: int) -> None:
        self._random = random
        self._draws = draws
        self._length = draws + most_uses
        self._series: dict[int, NDArray[np.float32]] = {}
        self._uses: Counter[int] = Counter()

    def take(self, shape: int) -> NDArray[np.float32]:
        if shape not in self._series:
            series = self._random.standard_gamma(shape, self._length, np.float32)
            self._series[shape] = np.maximum(series, np.finfo(np.float32).tiny)  # never 0 / 0
        start = self._uses[shape]
        self._uses[shape] += 1
        return self._series[shape][start : start + self._draws]
