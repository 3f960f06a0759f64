"""Score words by their character n-grams.

Each pass runs over all the words with no branch to miss, so that its memory reads overlap.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from polyglot_id._native.jit import INT, INT32S, INT64S, Pointer, apart, pointer, routine
from polyglot_id._native.machine import (
    I1,
    I16,
    as_bits,
    either,
    lowest_bit,
    operation,
    prefetch,
    product,
    read,
    repeat,
    smaller,
    widen,
    write,
)
from polyglot_id._text.reader import MAX_LETTERS
from polyglot_id._text.room import lay_out
from polyglot_id.models.words.buckets import (
    MISSING,
    bucket_address,
    find_all,
    tag_of,
)
from polyglot_id.models.words.layout import (
    CLOSING,
    GRAM_BUCKET_COUNT,
    GRAM_BUCKETS,
    GRAM_PAYLOAD_BITS,
    GRAM_ROW_COUNT,
    GRAM_ROWS,
    LANES,
    MAX_WIDTH,
    OPENING,
    ORDER,
    POSTINGS,
    POSTINGS_PER_UNIT,
    WIDTH,
)
from polyglot_id.models.words.vectors import (
    add,
    add_rows,
    filled,
    least,
    load,
    load_bytes,
    minimum,
    prefetch_row,
    store,
    subtract,
)

EMPTY_KEY = 0x2545F4914F6CDD1D
_KEY_FACTOR = 0x5851F42D4C957F2D
_HEADROOM = 0x4000  # postings subtract, and costs are unsigned

MOST_WORDS = 16
"""In one call."""
_POSITIONS = MOST_WORDS * (MAX_LETTERS + 2)
_POSTINGS_A_PASS = 2048
# A position is a record: the keys of the n-grams that end at it, shortest first, and its word.
_POSITION_FIELDS, _WORD = 8, ORDER

# The scratch memory, by byte offset. It starts with MAX_WIDTH costs for each word.
_NO_ROW, _KEYS, _ROWS, _WANTED, _BUCKETS, _TAGS, _LISTS, _PLACES, _WEIGHTS, SPELL_BYTES = lay_out(
    2 * MAX_WIDTH * MOST_WORDS,
    MAX_WIDTH,
    8 * _POSITION_FIELDS * _POSITIONS,
    *[8 * _POSITIONS] * 4,
    8 * ORDER * _POSITIONS,
    *[2 * (_POSTINGS_A_PASS + LANES)] * 2,
)


@routine
def extend_key(key: int, letter: int) -> int:
    """The key of an n-gram with one more letter."""
    return product(key ^ letter, _KEY_FACTOR)


@routine
def _write_keys(letters: Pointer, bounds: Pointer, count: int, room: int) -> int:
    """List the longest n-gram at each letter and at each word's end. Returns how many."""
    keys, wanted = pointer(room + _KEYS, np.int64), pointer(room + _WANTED, np.int64)
    listed = 0
    for word in range(count):
        first, last = bounds[word], bounds[word + 1]
        one = two = three = four = extend_key(EMPTY_KEY, OPENING)
        for place in range(first, last + (last > first)):
            at = _POSITION_FIELDS * listed
            letter = either(place < last, letters[smaller(place, last - 1)], CLOSING)
            keys[at + 4] = extend_key(four, letter)
            keys[at + 3] = four = extend_key(three, letter)
            keys[at + 2] = three = extend_key(two, letter)
            keys[at + 1] = two = extend_key(one, letter)
            keys[at] = one = extend_key(EMPTY_KEY, letter)
            keys[at + _WORD] = word
            wanted[listed] = at + smaller(place - first + 1, ORDER - 1)
            listed += 1
    return listed


@routine
def _postings_of(script: Pointer, entry: int) -> int:
    """The address of the list that an entry of _LISTS names."""
    unit = (entry >> 16) - script[GRAM_ROW_COUNT]
    address: int = script[POSTINGS] + 2 * POSTINGS_PER_UNIT * unit
    return address


@routine
def _look_up(script: Pointer, positions: int, room: int) -> int:
    """Shorten each n-gram until it has a row, which has all its shorter n-grams summed in.

    Those on the way may have lists of postings. Returns how many do.
    """
    keys, wanted = pointer(room + _KEYS, np.int64), pointer(room + _WANTED, np.int64)
    buckets, rows = pointer(room + _BUCKETS, np.int64), pointer(room + _ROWS, np.int64)
    lists, found, left = pointer(room + _LISTS, np.int64), 0, positions
    table, bucket_count = script[GRAM_BUCKETS], script[GRAM_BUCKET_COUNT]
    row_count, tags = script[GRAM_ROW_COUNT], pointer(room + _TAGS, np.uint32)
    while left:
        for number in range(left):
            key = keys[wanted[number]]
            buckets[number] = bucket = bucket_address(table, bucket_count, key)
            tags[number] = tag_of(key, GRAM_PAYLOAD_BITS)
            prefetch(bucket)
        find_all(buckets, tags, 0, left, GRAM_PAYLOAD_BITS)
        kept = 0
        for number in range(left):
            at = wanted[number]
            rows[at >> 3] = payload = widen(tags[number])
            lists[found], wanted[kept] = payload << 16 | at, at - 1
            found += (payload >= row_count) & (payload != MISSING)
            kept += (payload >= row_count) & (at & 7 != 0)
        left = kept

    for number in range(found):
        place = _postings_of(script, lists[number])
        prefetch(place)
        prefetch(place + 2 * LANES - 1)
    width, first_row = script[WIDTH], script[GRAM_ROWS]
    for position in range(positions):
        payload = rows[position]
        rows[position] = row = either(
            payload < row_count, first_row + width * payload, room + _NO_ROW
        )
        prefetch_row(row, width)
    return found


@operation(INT(INT, INT, INT, INT))
def _unpack(builder: Any, postings: Any, first_cost: Any, places: Any, weights: Any) -> Any:
    """Write LANES postings as places among the costs, and weights. Gives the ends of lists."""
    vector = ir.VectorType(I16, LANES)
    packed = read(builder, postings, vector)
    labels = builder.and_(packed, vector([0xFF] * LANES))
    signed = builder.ashr(packed, vector([8] * LANES))
    write(builder, places, builder.add(labels, repeat(builder, first_cost, vector)))
    write(builder, weights, builder.and_(signed, vector([-2] * LANES)))
    return as_bits(builder, builder.trunc(signed, ir.VectorType(I1, LANES)))


@routine
def _apply_lists(script: Pointer, count: int, room: int) -> None:
    """The lists are joined first: the end of each would be a missed branch."""
    keys, lists = pointer(room + _KEYS, np.int64), pointer(room + _LISTS, np.int64)
    places, weights = pointer(room + _PLACES, np.uint16), pointer(room + _WEIGHTS, np.int16)
    costs, number, skipped = pointer(room, np.uint16), 0, 0
    while number < count:
        joined = 0
        while (number < count) & (joined < _POSTINGS_A_PASS):
            entry = lists[number]
            ends = _unpack(
                _postings_of(script, entry) + 2 * skipped,
                MAX_WIDTH * keys[(entry & 0xFFF8) + _WORD],
                room + _PLACES + 2 * joined,
                room + _WEIGHTS + 2 * joined,
            )
            if ends:
                joined, number, skipped = joined + lowest_bit(ends) + 1, number + 1, 0
            else:
                joined, skipped = joined + LANES, skipped + LANES
        for posting in range(joined):
            costs[places[posting]] -= weights[posting]


@apart(types.void, INT64S, INT32S, INT64S, INT, INT)
def spell(script: Pointer, letters: Pointer, bounds: Pointer, count: int, room: int) -> None:
    """For each word, write how far each label is behind the one that spells it best.

    Word `i` is `letters[bounds[i]:bounds[i + 1]]`. `room` is SPELL_BYTES that began as zeros.
    """
    width = script[WIDTH]
    lists = _look_up(script, _write_keys(letters, bounds, count, room), room)
    for word in range(count):
        for column in range(0, width, LANES):
            opening = add(filled(_HEADROOM), load_bytes(script[GRAM_ROWS], column))
            store(room + 2 * MAX_WIDTH * word, column, opening)
    _apply_lists(script, lists, room)
    position = 0
    for word in range(count):
        costs, length = room + 2 * MAX_WIDTH * word, bounds[word + 1] - bounds[word]
        first, position = position, position + length + (length > 0)
        add_rows(room + _ROWS + 8 * first, position - first, width, costs)
        lowest = filled(0xFFFF)
        for column in range(0, width, LANES):
            lowest = minimum(lowest, load(costs, column))
        lowest = filled(least(lowest))
        for column in range(0, width, LANES):
            store(costs, column, subtract(load(costs, column), lowest))
