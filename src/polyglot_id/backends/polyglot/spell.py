"""Score a word by its character n-grams."""

from __future__ import annotations

import numpy as np
from numba import types

from polyglot_id.backends.polyglot.buckets import BUCKET_BYTES, MISSING, bucket_number, find
from polyglot_id.backends.polyglot.layout import (
    CLOSING,
    GRAM_BUCKET_COUNT,
    GRAM_BUCKETS,
    GRAM_PAYLOAD_BITS,
    GRAM_ROW_COUNT,
    GRAM_ROWS,
    LANES,
    OPENING,
    ORDER,
    POSTINGS,
    POSTINGS_PER_UNIT,
    WIDTH,
)
from polyglot_id.backends.polyglot.vectors import (
    add,
    filled,
    least,
    load,
    load_bytes,
    minimum,
    store,
    subtract,
)
from polyglot_id.jit import INT, INT32S, INT64S, Pointer, apart, pointer, routine
from polyglot_id.machine import byte, prefetch, product, smaller, widen
from polyglot_id.text.reader import MAX_LETTERS

EMPTY_KEY = 0x2545F4914F6CDD1D
_KEY_FACTOR = 0x5851F42D4C957F2D
_GRAMS = ORDER * (MAX_LETTERS + 3)
SPELL_ROOM = 4 * _GRAMS
"""How many int64s of scratch `spell` needs."""
_HEADROOM = 0x4000  # postings subtract, and costs are unsigned


@routine
def extend_key(key: int, letter: int) -> int:
    """The key of an n-gram with one more letter."""
    return product(key ^ letter, _KEY_FACTOR)


@routine
def prefetch_row(row: int, width: int) -> None:
    prefetch(row)
    if width > 64:
        prefetch(row + 64)
        prefetch(row + 128)


@apart(types.void, INT64S, INT32S, INT, INT, INT)
def spell(script: Pointer, letters: Pointer, length: int, room: int, costs: int) -> None:
    """Write to `costs` how far each label is behind the one that spells the word best.

    It works in passes, so that the memory reads of each pass overlap.
    """
    keys, buckets = pointer(room, np.int64), pointer(room + 8 * _GRAMS, np.int64)
    rows, lists = pointer(room + 16 * _GRAMS, np.int64), pointer(room + 24 * _GRAMS, np.int64)
    width, row_count = script[WIDTH], script[GRAM_ROW_COUNT]
    table, bucket_count = script[GRAM_BUCKETS], script[GRAM_BUCKET_COUNT]
    positions = length + 1 if length else 0

    # keys[ORDER * p + n] is the (n + 1)-gram that ends at position p; the opening is position 0.
    for order in range(ORDER):
        keys[order] = 0
    keys[0] = extend_key(EMPTY_KEY, OPENING)
    for position in range(1, positions + 1):
        letter = letters[position - 1] if position <= length else CLOSING
        for order in range(ORDER):
            at = ORDER * position + order
            keys[at] = key = extend_key(keys[at - ORDER - 1] if order else EMPTY_KEY, letter)
            buckets[at] = bucket = table + BUCKET_BYTES * bucket_number(key, bucket_count)
            if order:
                prefetch(bucket)

    rows[0] = script[GRAM_ROWS]
    rows_found, lists_found = 1, 0
    for position in range(1, positions + 1):
        for at in range(ORDER * position + smaller(position, ORDER - 1), ORDER * position - 1, -1):
            payload = find(buckets[at], keys[at], GRAM_PAYLOAD_BITS)
            if payload >= row_count:
                place = script[POSTINGS] + 2 * POSTINGS_PER_UNIT * (payload - row_count)
                lists[lists_found] = place
                lists_found += 1
                prefetch(place)
            elif payload != MISSING:  # a row has all its shorter n-grams summed in
                rows[rows_found] = row = script[GRAM_ROWS] + width * payload
                rows_found += 1
                prefetch_row(row, width)
                break

    for column in range(0, width, LANES):
        store(costs, column, filled(_HEADROOM))
    each = pointer(costs, np.uint16)
    for found in range(lists_found):
        place, weight = lists[found], 0
        while not weight & 1:
            weight = widen(pointer(place, np.int8)[1])
            each[byte(place, 0)] -= weight & -2
            place += 2

    lowest = filled(0xFFFF)
    for column in range(0, width, LANES):
        total = load(costs, column)
        for found in range(rows_found):
            total = add(total, load_bytes(rows[found], column))
        store(costs, column, total)
        lowest = minimum(lowest, total)
    lowest = filled(least(lowest))
    for column in range(0, width, LANES):
        store(costs, column, subtract(load(costs, column), lowest))
