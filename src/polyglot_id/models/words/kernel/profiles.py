"""Fit a text to the profiles of its script, as `profiles.py` describes, and keep the best."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import lowest_bit, prefetch, without_lowest_bit
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import CACHE_LINE
from polyglot_id._text.kernel.words import read_letters, word_key
from polyglot_id.models.words import profiles
from polyglot_id.models.words.judge import RARE_CANDIDATES, RULED_OUT
from polyglot_id.models.words.kernel.buckets import bucket_number
from polyglot_id.models.words.kernel.scratch import Profiler, Work
from polyglot_id.models.words.kernel.spell import extend_key
from polyglot_id.models.words.kernel.vectors import (
    add,
    fill,
    filled,
    high_bits,
    lanes_below,
    load,
    load_bytes,
    low_bits,
    scale,
    store,
    subtract,
    times,
)
from polyglot_id.models.words.layout import CLOSING, EMPTY_KEY, LANES, OPENING
from polyglot_id.models.words.profiles import HIT_BITS, WEIGHT_BITS
from polyglot_id.models.words.records import BoundProfiles, Hearing
from polyglot_id.models.words.rules import NEVER
from polyglot_id.results import NO_LABEL

_scrambler = inlined(profiles.scrambler)


@inlined
def _cut_trigrams(profiler: Profiler, length: int) -> None:
    letters = profiler.letters
    letters[0], letters[length + 1] = OPENING, CLOSING
    for at in range(length):
        key = extend_key(extend_key(EMPTY_KEY, letters[at]), letters[at + 1])
        key = extend_key(key, letters[at + 2])
        profiler.gram_rows[profiler.gram_count + at] = bucket_number(key, profiles.GRAM_ROWS)
    profiler.gram_count += length


@inlined
def choose_words(work: Work, first: int, last: int) -> None:
    """Take the keys and trigrams of some of the listed words from `first` to `last`."""
    profiler, listed = work.profiler, last - first
    profiler.word_count, profiler.gram_count = min(listed, profiles.MOST_WORDS), 0
    profiler.byte_count = 0
    for number in range(profiler.word_count):
        word = work.reader.words[work.lookups.words[first + number * listed // profiler.word_count]]
        profiler.keys[number] = word_key(work.reader, word)
        profiler.byte_count += word.letters_end - word.start
        if listed < profiles.TELLING_WORDS and profiler.gram_count < profiles.ENOUGH_GRAMS:
            _cut_trigrams(profiler, read_letters(work.reader, word, profiler.letters[1:]))
    profiler.gram_fraction[0] = profiler.gram_count << 16 - profiles.BIAS_BITS


@inlined
def _fetch(profiler: Profiler, table: BoundProfiles) -> None:
    buckets = len(table.bounds) - 1
    for number in range(profiler.word_count):
        prefetch(table.bounds, bucket_number(profiler.keys[number], buckets))
    for number in range(profiler.gram_count):
        start = profiler.gram_rows[number] * table.stride
        for at in range(start, start + table.stride + CACHE_LINE - 1, CACHE_LINE):
            prefetch(table.grams, at)
    for number in range(profiler.word_count):
        prefetch(table.postings, table.bounds[bucket_number(profiler.keys[number], buckets)])


@inlined
def _sum_grams(profiler: Profiler, table: BoundProfiles) -> None:
    """The low halves of a row's bytes are the first lanes, and the high halves the rest."""
    stride, grams, rows = table.stride, table.grams, profiler.gram_rows[: profiler.gram_count]
    for column in range(0, stride, LANES):
        low = high = filled(0)
        for number in range(len(rows)):
            weights = load_bytes(grams, rows[number] * stride + column)
            low = add(low, low_bits(weights, WEIGHT_BITS))
            high = add(high, high_bits(weights, WEIGHT_BITS))
        store(profiler.gram_totals, column, low)
        store(profiler.high_totals, column, high)
    for column in range(0, stride, LANES):
        store(profiler.gram_totals, stride + column, load(profiler.high_totals, column))


@inlined
def _sum_words(profiler: Profiler, table: BoundProfiles) -> None:
    totals, postings = profiler.word_totals, table.postings
    fill(totals, len(table.lanes), 0)
    for number in range(profiler.word_count):
        key = profiler.keys[number]
        bucket, scrambler = bucket_number(key, len(table.bounds) - 1), _scrambler(key)
        for place in range(table.bounds[bucket], table.bounds[bucket + 1]):
            posting = postings[place]
            weight = (posting & profiles.MOST_WEIGHT) + (1 << HIT_BITS)
            totals[posting >> WEIGHT_BITS ^ scrambler] += weight


@inlined
def add_candidate(profiler: Profiler, table: BoundProfiles, lane: int, hearing: Hearing) -> None:
    fit, own, total = hearing.fits[hearing.count], table.lanes[lane], profiler.word_totals[lane]
    fit.words, fit.hits = profiles.WORD_STEP * (total & (1 << HIT_BITS) - 1), total >> HIT_BITS
    fit.grams = (
        profiles.GRAM_STEP * profiler.gram_totals[lane] + profiler.gram_count * own.gram_bias
    )
    fit.score = fit.words + profiles.GRAM_SHARE * fit.grams
    fit.is_column, fit.prior, fit.size = 1.0 * (lane < table.first_rare), own.prior, own.size
    fit.usual_words, fit.usual_hits = own.usual_words, own.usual_hits
    fit.usual_grams, candidate = own.usual_grams, hearing.candidates[hearing.count]
    candidate.label = own.label if table.start_costs[lane] < RULED_OUT else NO_LABEL
    candidate.confidence = table.odds[lane]
    hearing.count += 1


@inlined
def _lanes_below(profiler: Profiler, table: BoundProfiles, first: int, limit: int) -> int:
    """Write the costs of a vector of lanes, and return a bit for each that is below `limit`."""
    words = times(low_bits(load(profiler.word_totals, first), HIT_BITS), profiles.WORD_GAIN)
    gains = add(words, times(load(profiler.gram_totals, first), profiles.GRAM_GAIN))
    grams = scale(load(table.gram_costs, first), profiler.gram_fraction, 0)
    costs = subtract(add(load(table.start_costs, first), grams), gains)
    store(profiler.costs, 0, costs)
    return lanes_below(costs, filled(limit)) & (1 << min(len(table.lanes) - first, LANES)) - 1


@compiled_once
def add_rare_candidates(profiler: Profiler, table: BoundProfiles, hearing: Hearing) -> None:
    """Sum every lane of a table, and make candidates of the best rare ones."""
    _fetch(profiler, table)
    _sum_words(profiler, table)
    _sum_grams(profiler, table)
    best, lanes, count, limit = profiler.best_costs, profiler.best_lanes, 0, NEVER
    for first in range(table.first_rare, len(table.lanes), LANES):
        found = _lanes_below(profiler, table, first, limit)
        while found:
            lane, cost = first + lowest_bit(found), profiler.costs[lowest_bit(found)]
            found = without_lowest_bit(found)
            if cost < limit:
                place, count = min(count, RARE_CANDIDATES - 1), min(count + 1, RARE_CANDIDATES)
                while place and best[place - 1] > cost:
                    best[place], lanes[place], place = best[place - 1], lanes[place - 1], place - 1
                best[place], lanes[place] = cost, lane
                limit = best[count - 1] if count == RARE_CANDIDATES else NEVER
    for place in range(count):
        add_candidate(profiler, table, lanes[place], hearing)
