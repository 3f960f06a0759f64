"""The cheapest way to give each of a run of words one of several states, in linear time."""

from __future__ import annotations

import numpy as np

from polyglot_id._native.jit import Pointer, pointer, routine
from polyglot_id._native.machine import either, lowest_bit, smaller, widen
from polyglot_id.models.words.layout import LANES, MAX_WIDTH
from polyglot_id.models.words.vectors import (
    add,
    choose,
    fill,
    filled,
    lanes_below,
    least,
    load,
    minimum,
    store,
    subtract,
)

# A search's memory, by byte offset. The caller fills ENTRY_COSTS once, and WORD_COSTS each step.
ENTRY_COSTS, WORD_COSTS, _PATHS, _OPENINGS, _TRAIL = range(0, 10 * MAX_WIDTH, 2 * MAX_WIDTH)
MAX_STEPS = 0xFFFF
_LOWEST = 2 * MAX_STEPS  # the trail's last entry holds the best path's cost
SEARCH_BYTES = _TRAIL + 4 * (MAX_STEPS + 1)


@routine
def advance(search: int, width: int, step: int, switch_cost: int) -> None:
    """Extend the best path into each state by one word.

    Path costs are kept relative to the best, so a switch costs just its own price.
    """
    trail = pointer(search + _TRAIL, np.uint16)
    if step == 0:
        fill(search + _PATHS, width, 0xFFFF)
        switch_cost = trail[_LOWEST] = 0
    lowest, base, best = filled(0xFFFF), filled(trail[_LOWEST]), 0
    for column in range(0, width, LANES):
        entering = add(load(search + ENTRY_COSTS, column), filled(switch_cost))
        staying = subtract(load(search + _PATHS, column), base)
        opening = choose(staying, entering, load(search + _OPENINGS, column), filled(step))
        paths = add(minimum(staying, entering), load(search + WORD_COSTS, column))
        store(search + _OPENINGS, column, opening)
        store(search + _PATHS, column, paths)
        lowest = minimum(lowest, paths)
    trail[_LOWEST] = cost = least(lowest)
    for column in range(width - LANES, -1, -LANES):
        lanes = lanes_below(load(search + _PATHS, column), filled(smaller(cost + 1, 0xFFFF)))
        best = either(lanes != 0, column + lowest_bit(lanes), best)
    trail[2 * step], trail[2 * step + 1] = best, pointer(search + _OPENINGS, np.uint16)[best]


@routine
def trace(search: int, steps: int, segments: Pointer) -> int:
    """Write the best path's segments as (state, first step), last one first. Returns how many."""
    trail = pointer(search + _TRAIL, np.uint16)
    count = 0
    while steps:
        segments[2 * count] = trail[2 * steps - 2]
        segments[2 * count + 1] = steps = smaller(widen(trail[2 * steps - 1]), steps - 1)
        count += 1
    return count
