"""The cheapest way to give each of a run of words one of several states, in linear time."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import lowest_bit, select
from polyglot_id._native.compiler.language import inlined
from polyglot_id._native.memory import Array
from polyglot_id.models.words.kernel.spans.scratch import Search, Segment
from polyglot_id.models.words.kernel.vectors import (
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
from polyglot_id.models.words.layout import LANES
from polyglot_id.models.words.rules import NEVER


@inlined
def start_search(search: Search, width: int) -> None:
    search.width, search.lowest = width, 0
    fill(search.paths, width, NEVER)
    fill(search.openings, width, 0)


@inlined
def advance(search: Search, step: int, switch_cost: int) -> None:
    """Extend the best path into each state by one word.

    Path costs are kept relative to the best, so a switch costs just its own price.
    """
    width, lowest, base, best = search.width, filled(NEVER), filled(search.lowest), 0
    for column in range(0, width, LANES):
        entering = add(load(search.entry_costs, column), filled(switch_cost))
        paths = load(search.paths, column)
        staying = choose(filled(NEVER), paths, paths, subtract(paths, base))  # barred stays barred
        opening = choose(staying, entering, load(search.openings, column), filled(step))
        paths = add(minimum(staying, entering), load(search.word_costs, column))
        store(search.openings, column, opening)
        store(search.paths, column, paths)
        lowest = minimum(lowest, paths)
    search.lowest = cost = least(lowest)
    for column in range(width - LANES, -1, -LANES):
        lanes = lanes_below(load(search.paths, column), filled(min(cost + 1, NEVER)))
        best = select(lanes != 0, column + lowest_bit(lanes), best)
    search.endings[step].state, search.endings[step].first = best, search.openings[best]


@inlined
def trace(search: Search, first: int, last: int, out: Array[Segment]) -> Array[Segment]:
    """The segments of the best path, whose steps were the words from `first` to `last`."""
    place, out = last - first, out[: last - first]
    while last > first:
        place -= 1
        ending, segment = search.endings[last - first - 1], out[place]
        segment.state, segment.first, segment.last = ending.state, first + ending.first, last
        last = segment.first
    return out[place:]


@inlined
def one_segment(state: int, first: int, last: int, out: Array[Segment]) -> Array[Segment]:
    out[0].state, out[0].first, out[0].last = state, first, last
    return out[:1]
