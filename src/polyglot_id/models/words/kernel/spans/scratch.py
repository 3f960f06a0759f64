"""The memory that finding spans needs."""

from __future__ import annotations

from polyglot_id._native.memory import Array, Int32, Record, Scratch, UInt16, area
from polyglot_id.models.words.kernel.scratch import Work
from polyglot_id.models.words.layout import MAX_WIDTH
from polyglot_id.models.words.records import FoundSpan

MAX_STEPS = 0xFFFF
SCORED_WORDS = 64  # at a time


class Segment(Record):
    """Words that share a state: a script's lane, or a label's column."""

    state: Int32
    first: Int32
    last: Int32


class Ending(Record):
    """The last segment of the best path up to some word."""

    state: UInt16
    first: UInt16


class Search(Record):
    width: int
    lowest: int  # the cost of the best path so far
    entry_costs: Array[UInt16] = area(MAX_WIDTH)  # of entering each state; NEVER bars it
    word_costs: Array[UInt16] = area(MAX_WIDTH)  # of the next word
    paths: Array[UInt16] = area(MAX_WIDTH)  # the cost of the best path that ends in each state
    openings: Array[UInt16] = area(MAX_WIDTH)  # the step at which that path entered it
    endings: Array[Ending] = area(MAX_STEPS)


class SpanWork(Scratch):
    work: Work
    is_chat: int  # these two are of the run that is being split by label
    own_column: int
    kinds: Array[Int32] = area(MAX_WIDTH)  # the script of each lane
    spelled: Array[UInt16] = area(MAX_WIDTH * SCORED_WORDS)  # the costs of unknown words
    search: Search
    by_script: Array[Segment] = area(MAX_STEPS)
    windows: Array[Segment] = area(MAX_STEPS)
    in_window: Array[Segment] = area(MAX_STEPS)
    by_label: Array[Segment] = area(MAX_STEPS)
    spans: Array[FoundSpan] = area(MAX_STEPS)
