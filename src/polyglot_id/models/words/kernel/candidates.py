"""From a text's summed costs to the labels in reach, and from those to languages."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import (
    count_bits,
    float_bits,
    lowest_bit,
    select,
    without_lowest_bit,
)
from polyglot_id._native.compiler.language import inlined
from polyglot_id._text.characters import LATIN
from polyglot_id.models.words.kernel.scratch import Slot, Work
from polyglot_id.models.words.kernel.vectors import (
    add,
    filled,
    lanes_below,
    least,
    load,
    minimum,
    scale,
    store,
)
from polyglot_id.models.words.layout import LANES, STEPS_PER_NAT
from polyglot_id.models.words.records import BoundModel, BoundScript
from polyglot_id.models.words.rules import (
    CODE_SIGN,
    GRAMMAR_SURPRISE,
    MARGIN,
    MOST_AHEAD,
    MOST_CODE_SIGNS,
    NEVER,
)

NO_COLUMN = -1


@inlined
def final_costs(model: BoundModel, work: Work, script: BoundScript, slot: Slot, words: int) -> int:
    """Write a text's damped totals plus the priors to `work.costs`. Returns the best permitted."""
    words *= (words > 1) | (slot.kind != LATIN) | (slot.surprises > GRAMMAR_SURPRISE)
    priors, blocked, lowest = script.prior_costs, script.blocked, filled(NEVER)
    for column in range(0, script.width, LANES):
        costs = add(scale(load(slot.totals, column), model.damping, words), load(priors, column))
        store(work.costs, column, costs)
        lowest = minimum(lowest, add(costs, load(blocked, column)))
    store(work.costs, script.width, filled(NEVER))
    best, bonus = least(lowest), CODE_SIGN * min(slot.text.code_signs, MOST_CODE_SIGNS)
    for number in range(len(script.code_columns) if bonus else 0):
        column = script.code_columns[number]
        work.costs[column] = max(work.costs[column] - bonus, 0)
        best = min(best, work.costs[column])
    return best


@inlined
def _columns_below(work: Work, first: int, limit: int) -> int:
    """A bit for each of 64 columns whose cost is below `limit`."""
    limits = filled(min(limit, NEVER))
    low = lanes_below(load(work.costs, first), limits)
    return low | lanes_below(load(work.costs, first + LANES), limits) << LANES


@inlined
def _count_below(work: Work, script: BoundScript, limit: int) -> int:
    count = 0
    for first in range(0, script.width, 2 * LANES):
        count += count_bits(_columns_below(work, first, limit))
    return count


@inlined
def odds_of(model: BoundModel, work: Work, script: BoundScript, column: int, best: int) -> float:
    """A label's odds against the `best` cost. Only one that is ruled out can be ahead."""
    behind = max(min(work.costs[column] - best, MOST_AHEAD - 1), -MOST_AHEAD)
    return model.odds[MOST_AHEAD + behind] * script.columns[column].rounding


@inlined
def _ranked(odds: float, number: int) -> int:
    """Orders odds and ends in 255 less their number, for a maximum with no branch."""
    return float_bits(odds) & -256 | 255 - number


@inlined
def survey(
    model: BoundModel, work: Work, script: BoundScript, best: int, reach: int
) -> tuple[int, int, float]:
    """Of the labels within `reach`: their number, the likeliest column and their total odds.

    The number is 0 if one that is ruled out or shares its language could change the answer.
    """
    count = top = 0
    total, needs_listing = 0.0, False
    for first in range(0, script.width, 2 * LANES):
        columns = _columns_below(work, first, best + reach)
        count += count_bits(columns)
        while columns:
            column = first + lowest_bit(columns)
            columns = without_lowest_bit(columns)
            odds = odds_of(model, work, script, column, best)
            total, top = total + odds, max(top, _ranked(odds, column))
            needs_listing |= work.costs[column] - best < script.columns[column].needs_listing
    return select(needs_listing, 0, count), 255 - (top & 255), total


@inlined
def list_languages(
    model: BoundModel, work: Work, script: BoundScript, best: int, reach: int
) -> int:
    """Make the permitted languages within `reach` the candidates, and return their number."""
    count, language = 0, -1
    for first in range(0, script.width, 2 * LANES):
        columns = _columns_below(work, first, best + reach)
        while columns:
            column = first + lowest_bit(columns)
            columns = without_lowest_bit(columns)
            if script.blocked[column]:
                continue
            if script.columns[column].language != language:  # its labels are adjacent
                language, candidate = script.columns[column].language, work.candidates[count]
                candidate.odds = candidate.mass = 0
                count += 1
            candidate, odds = work.candidates[count - 1], odds_of(model, work, script, column, best)
            if odds > candidate.odds:
                candidate.column, candidate.odds = column, odds
            candidate.mass += odds * (work.costs[column] - best < MARGIN)
    work.candidate_count = count
    return count


@inlined
def list_runners_up(
    model: BoundModel, work: Work, script: BoundScript, best: int, wanted: int, spare: float
) -> None:
    """Make `wanted` languages or more the candidates, if as many are permitted.

    Columns past the margin are no part of the total, so they share the `spare` that doubt leaves.
    """
    reach, step = select(wanted < len(script.columns), MARGIN, NEVER), STEPS_PER_NAT
    while reach < NEVER and _count_below(work, script, best + reach) <= wanted:
        reach, step = reach + step, step + step // 2
    while list_languages(model, work, script, best, reach) <= wanted and reach < NEVER:
        reach = select(reach < 4 * MARGIN, 2 * reach, NEVER)  # some were siblings, or ruled out
    far = 0.0
    for column in range(len(script.columns)):
        is_far = (work.costs[column] >= best + MARGIN) & (script.blocked[column] == 0)
        far += odds_of(model, work, script, column, best) * is_far
    share = 1 / (1 + far / (spare or 1.0))
    for number in range(work.candidate_count):
        candidate = work.candidates[number]
        candidate.mass += candidate.odds * share * (candidate.mass == 0)


@inlined
def take_best(work: Work) -> tuple[int, float]:
    """Remove the best candidate. Returns its column and mass."""
    top = 0
    for number in range(work.candidate_count):
        top = max(top, _ranked(work.candidates[number].mass, number))
    if top < 256:
        return NO_COLUMN, 0.0
    best = work.candidates[255 - (top & 255)]
    mass, best.mass = best.mass, 0
    return best.column, mass
