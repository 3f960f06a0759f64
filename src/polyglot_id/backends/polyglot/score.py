"""Add up what a text's words cost each label."""

from __future__ import annotations

import numpy as np

from polyglot_id.backends.polyglot.buckets import BUCKET_BYTES, bucket_number, find
from polyglot_id.backends.polyglot.layout import (
    LANES,
    SCRIPT_FIELDS,
    SPELLING_KNOTS,
    STEPS_PER_NAT,
    TEXT_SHARE,
    UNKNOWN_ROW,
    WIDTH,
    WORD_BUCKET_COUNT,
    WORD_BUCKETS,
    WORD_PAYLOAD_BITS,
    WORD_ROWS,
)
from polyglot_id.backends.polyglot.plan import (
    COSTS,
    LETTERS,
    MAX_WORDS,
    ROWS,
    SCRIPTS,
    SLOPES,
    SPELLING,
    TOTALS,
    UNKNOWN_WORDS,
)
from polyglot_id.backends.polyglot.spell import prefetch_row, spell
from polyglot_id.backends.polyglot.vectors import (
    add,
    filled,
    load,
    load_bytes,
    minimum,
    prefetch,
    scale,
    store,
)
from polyglot_id.jit import Pointer, byte, pointer, routine
from polyglot_id.text.characters import LATIN
from polyglot_id.text.words import FIELDS, KEY, LENGTH, SCRIPT, START, WORD_WEIGHT

_NEAR, _MIDDLE, _FAR = (STEPS_PER_NAT * knot for knot in SPELLING_KNOTS)


@routine
def script_record(plan: Pointer, kind: int) -> Pointer:
    return pointer(plan[SCRIPTS] + 8 * SCRIPT_FIELDS * kind, np.int64)


@routine
def word_bucket(script: Pointer, key: int) -> int:
    address: int = script[WORD_BUCKETS] + BUCKET_BYTES * bucket_number(
        key, script[WORD_BUCKET_COUNT]
    )
    return address


@routine
def word_row(script: Pointer, key: int) -> int:
    """The address of a word's row. An unknown word gets the table's first."""
    row = max(find(word_bucket(script, key), key, WORD_PAYLOAD_BITS), UNKNOWN_ROW)
    address: int = script[WORD_ROWS] + row * script[WIDTH]
    return address


@routine
def latin_weight(plan: Pointer, words: Pointer, count: int) -> int:
    """How much of a mixed text its Latin words make up. Names and brands count for little."""
    script, weight = script_record(plan, LATIN), 0
    for word in range(0, count * FIELDS, FIELDS):
        if words[word + SCRIPT] == LATIN:
            if script[WORD_ROWS] and words[word + LENGTH] > 1:
                weight += byte(word_row(script, words[word + KEY]), script[WIDTH] + TEXT_SHARE)
            else:
                weight += WORD_WEIGHT // 2
    return weight


@routine
def look_up(script: Pointer, kind: int, words: Pointer, count: int, room: int) -> tuple[int, int]:
    """Sum the rows of the known words of one script, and list the unknown words.

    Returns how many there are of each. It works in passes, so that memory reads overlap.
    """
    rows, unknown = pointer(room + ROWS, np.int64), pointer(room + UNKNOWN_WORDS, np.int64)
    width = script[WIDTH]
    step = FIELDS * (count // MAX_WORDS + 1 | 1)  # odd, as Han characters and pairs alternate
    word = chosen = 0
    while word < count * FIELDS:
        unknown[chosen] = word
        chosen += words[word + SCRIPT] == kind
        prefetch(word_bucket(script, words[word + KEY]))
        word += step
    known = missed = 0
    for number in range(chosen):
        word = unknown[number]
        rows[known] = row = word_row(script, words[word + KEY])
        prefetch_row(row, width)
        unknown[missed] = word
        is_known = row != script[WORD_ROWS]
        known += is_known
        missed += 1 - is_known
    for column in range(0, width, LANES):
        total = filled(0)
        for number in range(known):
            total = add(total, load_bytes(rows[number], column))
        store(room + TOTALS, column, total)
    return known, missed


@routine
def spelled_costs(plan: Pointer, script: Pointer, words: Pointer, word: int, room: int) -> None:
    """Write an unknown word's costs to COSTS, from its spelling."""
    letters, slopes = pointer(room + LETTERS, np.int32), pointer(plan[SLOPES], np.int64)
    spell(script, letters, words[word + START], words[word + LENGTH], room + SPELLING, room + COSTS)
    for column in range(0, script[WIDTH], LANES):
        costs = load(room + COSTS, column)
        near = scale(minimum(costs, filled(_NEAR)), slopes[0])
        middle = scale(minimum(costs, filled(_MIDDLE)), slopes[1])
        far = scale(minimum(costs, filled(_FAR)), slopes[2])
        store(room + COSTS, column, add(add(near, middle), far))
