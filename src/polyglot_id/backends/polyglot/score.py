"""Add up what a text's words cost each label, in steps that each prefetch for the next."""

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
from polyglot_id.backends.polyglot.plan import CHARACTERS, MAX_WORDS, SCRIPTS, SLOPES
from polyglot_id.backends.polyglot.room import CHOSEN, COSTS, LETTERS, ROWS, SPELLING, STATE, TOTALS
from polyglot_id.backends.polyglot.spell import prefetch_row, spell
from polyglot_id.backends.polyglot.vectors import (
    add,
    filled,
    load,
    load_bytes,
    minimum,
    scale,
    store,
)
from polyglot_id.jit import Pointer, pointer, routine
from polyglot_id.machine import byte, larger, prefetch, smaller
from polyglot_id.text.characters import LATIN
from polyglot_id.text.reader import WORD_WEIGHT, read_letters
from polyglot_id.text.room import FOLDED, WORDS
from polyglot_id.text.words import END, FIELDS, SCRIPT, START, word_key

# A room's STATE: the script being scored; how many words were read, listed and known; and
# whether the list is a glance at the text, which `weigh` clears if that was enough.
KIND, READ, LISTED, KNOWN, GLANCE = range(5)

_LONGEST_NAME = 5  # words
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
    row = larger(find(word_bucket(script, key), key, WORD_PAYLOAD_BITS), UNKNOWN_ROW)
    address: int = script[WORD_ROWS] + row * script[WIDTH]
    return address


@routine
def latin_share(plan: Pointer, room: int, word: int) -> int:
    """How much of a mixed text a Latin word makes up. Names and brands count for little."""
    script, words = script_record(plan, LATIN), pointer(room + WORDS, np.int64)
    if script[WORD_ROWS] and words[word + END] - words[word + START] > 1:
        return byte(word_row(script, word_key(room, words, word)), script[WIDTH] + TEXT_SHARE)
    return WORD_WEIGHT // 3


@routine
def latin_weight(plan: Pointer, room: int, count: int) -> int:
    """The same for all of a text's Latin words."""
    words = pointer(room + WORDS, np.int64)
    weight = heaviest = latin_words = 0
    for word in range(0, count * FIELDS, FIELDS):
        if words[word + SCRIPT] == LATIN:
            share = latin_share(plan, room, word)
            if share <= WORD_WEIGHT:  # only common words show that there is a sentence
                share = smaller(share, WORD_WEIGHT // 2)
            weight, heaviest, latin_words = weight + share, larger(heaviest, share), latin_words + 1
    # One common word may be part of a name, as Pro is. Many words are text, however rare.
    return larger((weight - heaviest) * 5 // 8, (latin_words - _LONGEST_NAME) * WORD_WEIGHT)


@routine
def choose_words(plan: Pointer, kind: int, first: int, count: int, stride: int, room: int) -> None:
    """List every `stride`th of `count` words that is in one script, and prefetch its bucket."""
    script, words = script_record(plan, kind), pointer(room + WORDS, np.int64)
    chosen, state = pointer(room + CHOSEN, np.int64), pointer(room + STATE, np.int64)
    step = FIELDS * larger(stride, count // MAX_WORDS + 1 | 1)
    word, listed, last_key = first * FIELDS, 0, 0
    while script[WORD_ROWS] and word < (first + count) * FIELDS:
        chosen[listed] = word
        pointer(room + ROWS, np.int64)[listed] = key = word_key(room, words, word)
        # Saying a word again tells nothing new.
        listed += (words[word + SCRIPT] == kind) & (key != last_key)
        last_key = key
        prefetch(word_bucket(script, key))
        word += step
    state[KIND], state[READ], state[LISTED], state[GLANCE] = kind, count, listed, 0


@routine
def find_rows(plan: Pointer, room: int) -> None:
    """Swap the keys in ROWS for the known words' rows, and leave the unknown words in CHOSEN."""
    rows, chosen = pointer(room + ROWS, np.int64), pointer(room + CHOSEN, np.int64)
    state = pointer(room + STATE, np.int64)
    script = script_record(plan, state[KIND])
    width, unknown_row, known = script[WIDTH], script[WORD_ROWS], 0
    for number in range(state[LISTED]):
        word = chosen[number]
        rows[known] = row = word_row(script, rows[number])
        prefetch_row(row, width)
        chosen[number - known] = word
        known += row != unknown_row
    state[KNOWN] = known


@routine
def sum_rows(width: int, count: int, room: int) -> None:
    """Write the sum of the first `count` ROWS to TOTALS."""
    rows = pointer(room + ROWS, np.int64)
    for column in range(0, width, LANES):
        total = filled(0)
        for number in range(count):
            total = add(total, load_bytes(rows[number], column))
        store(room + TOTALS, column, total)


@routine
def spelled_costs(plan: Pointer, script: Pointer, word: int, room: int) -> None:
    """Write an unknown word's costs to COSTS, from its spelling."""
    words, letters = pointer(room + WORDS, np.int64), pointer(room + LETTERS, np.int32)
    table, slopes = pointer(plan[CHARACTERS], np.int32), pointer(plan[SLOPES], np.int64)
    length = read_letters(room + FOLDED, words, word, table, letters)
    spell(script, letters, length, room + SPELLING, room + COSTS)
    for column in range(0, script[WIDTH], LANES):
        costs = load(room + COSTS, column)
        near = scale(minimum(costs, filled(_NEAR)), slopes[0])
        middle = scale(minimum(costs, filled(_MIDDLE)), slopes[1])
        far = scale(minimum(costs, filled(_FAR)), slopes[2])
        store(room + COSTS, column, add(add(near, middle), far))
