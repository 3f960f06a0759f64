# mypy: disable-error-code="no-any-return"
"""Score words by their character n-grams.

Each pass runs over all the words with no branch to miss, so that its memory reads overlap.
"""

from __future__ import annotations

from llvmlite import ir

from polyglot_id._native.compiler.intrinsics import (
    constant_bytes,
    lowest_bit,
    prefetch,
    product,
    select,
)
from polyglot_id._native.compiler.language import compiled_once, inlined, kernel, operation
from polyglot_id._native.compiler.lowering import I1, I64, Code
from polyglot_id._native.memory import Array, Int16, Int32, UInt16
from polyglot_id.models.words.kernel.buckets import MISSING, bucket_of, find_all, tag_of
from polyglot_id.models.words.kernel.scratch import POSTINGS_A_PASS, SPELLED_TOGETHER, Speller
from polyglot_id.models.words.kernel.vectors import (
    Costs,
    add,
    add_rows,
    filled,
    least,
    load,
    load_bytes,
    minimum,
    prefetch_row,
    row_of,
    store,
    subtract,
)
from polyglot_id.models.words.layout import (
    CLOSING,
    EMPTY_KEY,
    GRAM_PAYLOAD_BITS,
    KEY_FACTOR,
    LANES,
    MAX_WIDTH,
    OPENING,
    ORDER,
    POSTINGS_PER_UNIT,
)
from polyglot_id.models.words.records import Grams
from polyglot_id.models.words.rules import NEVER

_HEADROOM = 0x4000  # postings subtract, and costs are unsigned
_no_row = constant_bytes(bytes(MAX_WIDTH))


@inlined
def extend_key(key: int, letter: int) -> int:
    """The key of an n-gram with one more letter."""
    return product(key ^ letter, KEY_FACTOR)


@inlined
def costs_of(speller: Speller, word: int) -> Array[UInt16]:
    return speller.costs[MAX_WIDTH * word : MAX_WIDTH * (word + 1)]


@inlined
def _write_keys(speller: Speller, letters: Array[Int32], bounds: Array[int]) -> int:
    """Ask for the longest n-gram at each letter and at each word's end. Returns how many."""
    count = 0
    for word in range(len(bounds) - 1):
        first, last = bounds[word], bounds[word + 1]
        one = two = three = four = extend_key(EMPTY_KEY, OPENING)
        for place in range(first, last + (last > first)):
            position, wanted = speller.positions[count], speller.wanted[count]
            letter = select(place < last, letters[min(place, last - 1)], CLOSING)
            position.keys[4] = extend_key(four, letter)
            position.keys[3] = four = extend_key(three, letter)
            position.keys[2] = three = extend_key(two, letter)
            position.keys[1] = two = extend_key(one, letter)
            position.keys[0] = one = extend_key(EMPTY_KEY, letter)
            position.first_cost = MAX_WIDTH * word
            wanted.position, wanted.order = count, min(place - first + 1, ORDER - 1)
            count += 1
    return count


@inlined
def _look_up(speller: Speller, grams: Grams, left: int) -> int:
    """Shorten each n-gram until it has a row, which has all its shorter n-grams summed in.

    Those on the way may have lists of postings. Returns how many do.
    """
    table, bucket_count, row_count, found = grams.buckets, grams.bucket_count, grams.row_count, 0
    while left:
        for number in range(left):
            wanted = speller.wanted[number]
            key = speller.positions[wanted.position].keys[wanted.order]
            speller.buckets[number] = bucket = bucket_of(table, bucket_count, key)
            speller.tags[number] = tag_of(key, GRAM_PAYLOAD_BITS)
            prefetch(bucket, 0)
        find_all(speller.buckets, speller.tags[:left], GRAM_PAYLOAD_BITS)
        kept = 0
        for number in range(left):
            position, order = speller.wanted[number].position, speller.wanted[number].order
            speller.positions[position].payload = payload = speller.tags[number]
            speller.lists[found].start = POSTINGS_PER_UNIT * (payload - row_count)
            speller.lists[found].position = speller.wanted[kept].position = position
            speller.wanted[kept].order = order - 1
            found += (payload >= row_count) & (payload != MISSING)
            kept += (payload >= row_count) & (order != 0)
        left = kept
    return found


@inlined
def _fetch(speller: Speller, grams: Grams, positions: int, lists: int) -> None:
    postings, rows, width, row_count = grams.postings, grams.rows, grams.width, grams.row_count
    for number in range(lists):
        prefetch(postings, speller.lists[number].start)
        prefetch(postings, speller.lists[number].start + LANES - 1)
    for number in range(positions):
        payload = speller.positions[number].payload
        row = row_of(rows, width, payload) if payload < row_count else _no_row()[:width]
        speller.rows[number] = row
        prefetch_row(row)


@operation
def _unpack(
    code: Code, postings: Array[Int16], first_cost: int, places: Array[UInt16], out: Array[Int16]
) -> int:
    """Write LANES postings as places among the costs, and weights. Gives the ends of lists."""
    first = [code.place(array, 2, I64(0), LANES) for array in (postings, places, out)]
    packed = code.read(first[0], Costs.lanes)
    labels = code.and_(packed, code.repeat(0xFF, Costs.lanes))
    signed = code.ashr(packed, code.repeat(8, Costs.lanes))
    code.write(first[1], code.add(labels, code.repeat(first_cost, Costs.lanes)))
    code.write(first[2], code.and_(signed, code.repeat(-2, Costs.lanes)))
    return code.as_bits(code.trunc(signed, ir.VectorType(I1, LANES)))


@inlined
def _apply_lists(speller: Speller, grams: Grams, count: int) -> None:
    """The lists are joined first: the end of each would be a missed branch."""
    postings, number, skipped = grams.postings, 0, 0
    while number < count:
        joined = 0
        while (number < count) & (joined < POSTINGS_A_PASS):
            found = speller.lists[number]
            ends = _unpack(
                postings[found.start + skipped :],
                speller.positions[found.position].first_cost,
                speller.places[joined:],
                speller.weights[joined:],
            )
            if ends:
                joined, number, skipped = joined + lowest_bit(ends) + 1, number + 1, 0
            else:
                joined, skipped = joined + LANES, skipped + LANES
        for posting in range(joined):
            speller.costs[speller.places[posting]] -= speller.weights[posting]


@compiled_once
def spell(speller: Speller, grams: Grams, letters: Array[Int32], bounds: Array[int]) -> None:
    """For each word, write how far each label is behind the one that spells it best.

    Word `i` is `letters[bounds[i]:bounds[i + 1]]`, and there are at most SPELLED_TOGETHER.
    """
    width, positions = grams.width, _write_keys(speller, letters, bounds)
    lists = _look_up(speller, grams, positions)
    _fetch(speller, grams, positions, lists)
    for word in range(len(bounds) - 1):
        for column in range(0, width, LANES):
            opening = add(filled(_HEADROOM), load_bytes(grams.rows, column))
            store(costs_of(speller, word), column, opening)
    _apply_lists(speller, grams, lists)
    position = 0
    for word in range(len(bounds) - 1):
        costs, length = costs_of(speller, word), bounds[word + 1] - bounds[word]
        first, position = position, position + length + (length > 0)
        add_rows(speller.rows[first:position], width, costs)
        lowest = filled(NEVER)
        for column in range(0, width, LANES):
            lowest = minimum(lowest, load(costs, column))
        lowest = filled(least(lowest))
        for column in range(0, width, LANES):
            store(costs, column, subtract(load(costs, column), lowest))


@kernel
def spell_words(
    speller: Speller, grams: Grams, letters: Array[Int32], bounds: Array[int], out: Array[UInt16]
) -> None:
    """For training: `spell` any number of words, into a row each of `out`."""
    for first in range(0, len(bounds) - 1, SPELLED_TOGETHER):
        count = min(len(bounds) - 1 - first, SPELLED_TOGETHER)
        spell(speller, grams, letters, bounds[first : first + count + 1])
        for word in range(count):
            for column in range(0, grams.width, LANES):
                costs = load(costs_of(speller, word), column)
                store(out, (first + word) * grams.width + column, costs)
