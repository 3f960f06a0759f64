"""From a text's summed costs to its candidate languages and their confidence."""

from __future__ import annotations

import numpy as np

from polyglot_id.backends.polyglot import familiarity
from polyglot_id.backends.polyglot.familiarity import log_odds
from polyglot_id.backends.polyglot.layout import (
    FIRST_COLUMN,
    LANES,
    STEPS_PER_NAT,
    SURPRISE,
    UNKNOWN_SURPRISE,
    WIDTH,
    WORD_ROWS,
)
from polyglot_id.backends.polyglot.plan import (
    BLOCKED,
    COLUMN_FIELDS,
    COLUMNS,
    DAMPING,
    ENTROPY,
    FAMILIARITY,
    LABEL,
    LANGUAGE,
    LOGS,
    NEVER,
    ODDS,
    ODDS_RANGE,
    PRIOR,
    PRIOR_COSTS,
    ROUNDING,
    UNSEEN,
)
from polyglot_id.backends.polyglot.room import CANDIDATES, CHOSEN, COSTS, SIGNAL_ROOM, STATE, TOTALS
from polyglot_id.backends.polyglot.score import (
    GLANCE,
    KIND,
    KNOWN,
    LISTED,
    script_record,
    spelled_costs,
    sum_rows,
)
from polyglot_id.backends.polyglot.vectors import (
    add,
    filled,
    lanes_below,
    least,
    load,
    minimum,
    scale,
    store,
)
from polyglot_id.jit import Pointer, pointer, routine
from polyglot_id.machine import either, larger, lowest_bit, smaller, without_lowest_bit
from polyglot_id.results import NO_LABEL

# Labels further behind the best than this hold too little probability to count.
MARGIN = 6 * STEPS_PER_NAT
_FIRST_SPELLED, _MOST_SPELLED = 3, 48
_ENOUGH_KNOWN = 12  # with this many known words, spelling more than a few adds little
# A glance is enough if most of its words are known, and one language is alone in reach and
# on average this close to each word's best label.
_GLANCE_REGRET = STEPS_PER_NAT
_LEAST_DOUBT = 1e-4

# A candidate is a language: a record of float64s.
_COLUMN, _WEIGHT, _MASS, _FAR_MASS = range(4)
_CANDIDATE_FIELDS = 4


@routine
def _gather(
    plan: Pointer, script: Pointer, words: int, room: int, reach: int
) -> tuple[int, int, float]:
    """List the permitted languages within `reach` of the best, by the costs in TOTALS.

    Returns their number, the best column whether permitted or not, and the total weight.
    """
    first, width = script[FIRST_COLUMN], script[WIDTH]
    damping = pointer(plan[DAMPING], np.int64)[words]
    lowest = filled(NEVER)
    for column in range(0, width, LANES):
        costs = add(
            scale(load(room + TOTALS, column), damping), load(plan[PRIOR_COSTS], first + column)
        )
        store(room + COSTS, column, costs)
        lowest = minimum(lowest, add(costs, load(plan[BLOCKED], first + column)))
    best_cost = least(lowest)
    if best_cost == NEVER:
        return 0, 0, 1.0

    candidates, columns = pointer(room + CANDIDATES, np.float64), pointer(plan[COLUMNS], np.float64)
    limits = filled(smaller(best_cost + reach, NEVER))
    at, language = -_CANDIDATE_FIELDS, -1.0
    top, top_weight, total = 0, 0.0, 0.0
    for block in range(0, width, LANES):
        lanes = lanes_below(load(room + COSTS, block), limits)
        while lanes:
            column = block + lowest_bit(lanes)
            lanes = without_lowest_bit(lanes)
            record = (first + column) * COLUMN_FIELDS
            behind = pointer(room + COSTS, np.uint16)[column] - best_cost
            step = ODDS_RANGE + larger(smaller(behind, ODDS_RANGE - 1), -ODDS_RANGE)
            weight = pointer(plan[ODDS], np.float64)[step] * columns[record + ROUNDING]
            near = weight if behind < MARGIN else 0.0
            total += near
            if weight > top_weight:
                top, top_weight = column, weight
            if pointer(plan[BLOCKED], np.uint16)[first + column]:
                continue
            if columns[record + LANGUAGE] != language:  # a language's labels are adjacent
                language = columns[record + LANGUAGE]
                at += _CANDIDATE_FIELDS
                candidates[at + _WEIGHT] = candidates[at + _MASS] = candidates[at + _FAR_MASS] = 0
            if weight > candidates[at + _WEIGHT]:
                candidates[at + _COLUMN], candidates[at + _WEIGHT] = first + column, weight
            candidates[at + _MASS] += near
            candidates[at + _FAR_MASS] += weight
    return at // _CANDIDATE_FIELDS + 1, top, total


@routine
def take_best(plan: Pointer, room: int, count: int) -> tuple[int, float]:
    """Remove the best candidate from the list. Returns its label and mass."""
    candidates = pointer(room + CANDIDATES, np.float64)
    best, best_mass = -1, 0.0
    for at in range(0, count * _CANDIDATE_FIELDS, _CANDIDATE_FIELDS):
        mass = candidates[at + _MASS] if candidates[at + _MASS] else candidates[at + _FAR_MASS]
        if mass > best_mass:
            best, best_mass = at, mass
    if best < 0:
        return NO_LABEL, 0.0
    candidates[best + _MASS] = candidates[best + _FAR_MASS] = 0
    record = int(candidates[best + _COLUMN]) * COLUMN_FIELDS
    return int(pointer(plan[COLUMNS], np.float64)[record + LABEL]), best_mass


@routine
def weigh(plan: Pointer, room: int, reach: int) -> tuple[int, float]:
    """List the candidates for the words that `find_rows` looked up.

    Returns their number, and what turns a candidate's mass into its confidence.
    """
    state = pointer(room + STATE, np.int64)
    script = script_record(plan, state[KIND])
    width, known, unknown = script[WIDTH], state[KNOWN], state[LISTED] - state[KNOWN]
    if not width or (state[GLANCE] and 3 * unknown > known + unknown):
        return 0, 0.0
    sum_rows(width, known, room)
    totals = pointer(room + TOTALS, np.uint16)
    surprise = totals[width + SURPRISE] + unknown * UNKNOWN_SURPRISE * STEPS_PER_NAT

    # Spelling is slow, so it stops once most words are scored and leave a single candidate.
    spelled, wanted = 0, larger(smaller((3 * unknown - known + 3) // 4, _FIRST_SPELLED), 0)
    wanted = either(known < _ENOUGH_KNOWN and not state[GLANCE], wanted, 0)
    most = either(known < _ENOUGH_KNOWN, unknown, smaller(unknown, known // 6))
    while True:
        while spelled < smaller(wanted, _MOST_SPELLED):
            word = pointer(room + CHOSEN, np.int64)[spelled * larger(unknown // _MOST_SPELLED, 1)]
            spelled_costs(plan, script, word, room)
            for column in range(0, width, LANES):
                both = add(load(room + TOTALS, column), load(room + COSTS, column))
                store(room + TOTALS, column, both)
            spelled += 1
        found, top, total = _gather(plan, script, known + spelled, room, reach)
        alone = _contenders(room, found) <= 1
        if state[GLANCE] and not (alone and totals[top] <= _GLANCE_REGRET * known):
            return 0, 0.0
        if alone or wanted >= most:
            break
        wanted = smaller(2 * wanted + 1, most)
    state[GLANCE] = 0
    if not script[WORD_ROWS]:
        return found, 1 / total

    signals = pointer(room + SIGNAL_ROOM, np.float64)
    label = pointer(plan[COLUMNS] + 8 * COLUMN_FIELDS * (script[FIRST_COLUMN] + top), np.float64)
    every = larger(known + unknown, 1)
    signals[familiarity.WORDS] = pointer(plan[LOGS], np.float64)[every]
    signals[familiarity.REGRET] = totals[top] / (STEPS_PER_NAT * larger(known + spelled, 1))
    signals[familiarity.SURPRISAL] = surprise / (STEPS_PER_NAT * every) - label[ENTROPY]
    signals[familiarity.UNKNOWN] = unknown / every
    signals[familiarity.SKIPPED] = (unknown - spelled) / every
    signals[familiarity.UNSEEN] = label[UNSEEN]
    signals[familiarity.PRIOR] = label[PRIOR]
    doubt = np.exp(-log_odds(pointer(plan[FAMILIARITY], np.float64), signals)) + _LEAST_DOUBT
    if reach > MARGIN:
        _fit_far_masses(room, found, doubt * total)
    return found, 1 / (total * (1 + doubt))


@routine
def _fit_far_masses(room: int, count: int, spare: float) -> None:
    """Candidates past the margin are no part of the total, so they share what doubt leaves."""
    candidates, far = pointer(room + CANDIDATES, np.float64), 0.0
    for at in range(0, count * _CANDIDATE_FIELDS, _CANDIDATE_FIELDS):
        far += 0.0 if candidates[at + _MASS] else candidates[at + _FAR_MASS]
    for at in range(0, count * _CANDIDATE_FIELDS, _CANDIDATE_FIELDS):
        candidates[at + _FAR_MASS] /= 1 + far / spare


@routine
def _contenders(room: int, count: int) -> int:
    candidates, near = pointer(room + CANDIDATES, np.float64), 0
    for at in range(0, count * _CANDIDATE_FIELDS, _CANDIDATE_FIELDS):
        near += candidates[at + _MASS] > 0
    return near
