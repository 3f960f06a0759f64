"""From a text's summed costs to the labels in reach, and from those to languages."""

from __future__ import annotations

import numpy as np

from polyglot_id._native.jit import Pointer, pointer, routine
from polyglot_id._native.machine import (
    count_bits,
    either,
    float_bits,
    larger,
    lowest_bit,
    smaller,
    without_lowest_bit,
)
from polyglot_id.models.words.layout import FIRST_COLUMN, LANES, STEPS_PER_NAT, WIDTH
from polyglot_id.models.words.plan import (
    BLOCKED,
    DAMPING,
    LABELS,
    LANGUAGES,
    NEVER,
    ODDS,
    ODDS_RANGE,
    PRIOR_COSTS,
    ROUNDINGS,
    SPECIAL,
)
from polyglot_id.models.words.room import CANDIDATES, COSTS
from polyglot_id.models.words.vectors import (
    add,
    filled,
    lanes_below,
    least,
    load,
    minimum,
    scale,
    store,
)
from polyglot_id.results import NO_LABEL

MARGIN = 6 * STEPS_PER_NAT
"""Labels further behind the best than this hold too little probability to count."""

# A candidate is a language: a record of float64s.
_COLUMN, _WEIGHT, _MASS, _FAR_MASS = range(4)
_CANDIDATE_FIELDS = 4


@routine
def final_costs(plan: Pointer, script: Pointer, words: int, totals: int, room: int) -> int:
    """Write the damped `totals` plus the priors to COSTS. Returns the best permitted cost."""
    first, lowest = script[FIRST_COLUMN], filled(NEVER)
    for column in range(0, script[WIDTH], LANES):
        damped = scale(load(totals, column), plan[DAMPING] + 2 * words)
        costs = add(damped, load(plan[PRIOR_COSTS], first + column))
        store(room + COSTS, column, costs)
        lowest = minimum(lowest, add(costs, load(plan[BLOCKED], first + column)))
    store(room + COSTS, script[WIDTH], filled(NEVER))
    return least(lowest)


@routine
def _columns_below(room: int, first: int, limit: int) -> int:
    """A bit for each of 64 columns whose cost is below `limit`."""
    limits = filled(smaller(limit, NEVER))
    low: int = lanes_below(load(room + COSTS, first), limits)
    return low | lanes_below(load(room + COSTS, first + LANES), limits) << LANES


@routine
def weight_of(plan: Pointer, script: Pointer, room: int, column: int, best: int) -> float:
    """A label's odds against the `best` cost. Only one that is ruled out can be ahead."""
    behind = pointer(room + COSTS, np.uint16)[column] - best
    odds = pointer(plan[ODDS], np.float64)[
        ODDS_RANGE + larger(smaller(behind, ODDS_RANGE - 1), -ODDS_RANGE)
    ]
    weight: float = odds * pointer(plan[ROUNDINGS], np.float64)[script[FIRST_COLUMN] + column]
    return weight


@routine
def _ranked(weight: float, number: int) -> int:
    """Orders weights and ends in 255 less their number, for a maximum with no branch."""
    return float_bits(weight) & -256 | 255 - number


@routine
def survey(
    plan: Pointer, script: Pointer, room: int, best: int, reach: int
) -> tuple[int, int, float]:
    """Of the labels within `reach`: their number, the likeliest column and their total weight.

    The number is 0 if one that is ruled out or shares its language could change the answer.
    """
    count = top = 0
    total, special = 0.0, False
    within = pointer(plan[SPECIAL] + 8 * script[FIRST_COLUMN], np.int64)
    for first in range(0, script[WIDTH], 2 * LANES):
        columns = _columns_below(room, first, best + reach)
        count += count_bits(columns)
        while columns:
            column = first + lowest_bit(columns)
            columns = without_lowest_bit(columns)
            weight = weight_of(plan, script, room, column, best)
            total += weight
            top = larger(top, _ranked(weight, column))
            special |= pointer(room + COSTS, np.uint16)[column] - best < within[column]
    return either(special, 0, count), 255 - (top & 255), total


@routine
def list_languages(plan: Pointer, script: Pointer, room: int, best: int, reach: int) -> int:
    """Write the permitted languages within `reach` to CANDIDATES, and return their number."""
    candidates, at, language = pointer(room + CANDIDATES, np.float64), -_CANDIDATE_FIELDS, -1
    for first in range(0, script[WIDTH], 2 * LANES):
        columns = _columns_below(room, first, best + reach)
        while columns:
            column = first + lowest_bit(columns)
            columns = without_lowest_bit(columns)
            place = script[FIRST_COLUMN] + column
            if pointer(plan[BLOCKED], np.uint16)[place]:
                continue
            if pointer(plan[LANGUAGES], np.int64)[place] != language:  # its labels are adjacent
                language = pointer(plan[LANGUAGES], np.int64)[place]
                at += _CANDIDATE_FIELDS
                candidates[at + _WEIGHT] = candidates[at + _MASS] = candidates[at + _FAR_MASS] = 0
            weight = weight_of(plan, script, room, column, best)
            if weight > candidates[at + _WEIGHT]:
                candidates[at + _COLUMN], candidates[at + _WEIGHT] = place, weight
            candidates[at + _MASS] += weight * (
                pointer(room + COSTS, np.uint16)[column] - best < MARGIN
            )
            candidates[at + _FAR_MASS] += weight
    return at // _CANDIDATE_FIELDS + 1


@routine
def fit_far_masses(room: int, count: int, spare: float) -> None:
    """Candidates past the margin are no part of the total, so they share what doubt leaves."""
    candidates, far = pointer(room + CANDIDATES, np.float64), 0.0
    for at in range(0, count * _CANDIDATE_FIELDS, _CANDIDATE_FIELDS):
        far += candidates[at + _FAR_MASS] * (candidates[at + _MASS] == 0)
    share = 1 / (1 + far / spare) if far else 0.0
    for at in range(0, count * _CANDIDATE_FIELDS, _CANDIDATE_FIELDS):
        candidates[at + _MASS] += candidates[at + _FAR_MASS] * share * (candidates[at + _MASS] == 0)


@routine
def take_best(plan: Pointer, room: int, count: int) -> tuple[int, float]:
    """Remove the best candidate from the list. Returns its label and mass."""
    candidates, top = pointer(room + CANDIDATES, np.float64), 0
    for number in range(count):
        top = larger(top, _ranked(candidates[_CANDIDATE_FIELDS * number + _MASS], number))
    if top < 256:
        return NO_LABEL, 0.0
    best = _CANDIDATE_FIELDS * (255 - (top & 255))
    mass, candidates[best + _MASS] = candidates[best + _MASS], 0
    return pointer(plan[LABELS], np.int64)[int(candidates[best + _COLUMN])], mass
