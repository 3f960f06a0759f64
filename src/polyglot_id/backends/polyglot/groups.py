"""Take a group of texts from bytes to answers, a step at a time.

While one text waits for memory the others have work to do, and short loops become long ones.
"""

from __future__ import annotations

import numpy as np
from numba import types

from polyglot_id.backends.polyglot.candidates import take_best
from polyglot_id.backends.polyglot.plan import CHARACTERS
from polyglot_id.backends.polyglot.room import (
    COUNTS,
    DONE,
    GLANCE,
    KIND,
    LISTED,
    LOOKED_UP,
    PENDING,
    RANKING,
    SAMPLES,
    SLOT_BYTES,
    SLOTS,
    STEP,
    TO_GLANCE,
    TO_LIST,
    TO_READ,
    TO_SUM,
    WHOLE,
    WHOLE_SIZE,
)
from polyglot_id.backends.polyglot.score import find_rows, latin_weight, list_words
from polyglot_id.backends.polyglot.unknown import spell_requested
from polyglot_id.backends.polyglot.weighing import weigh
from polyglot_id.jit import INT, INT64S, Pointer, apart, pointer, routine
from polyglot_id.machine import either, larger
from polyglot_id.results import NO_LABEL
from polyglot_id.text.characters import HAN, LATIN
from polyglot_id.text.reader import FIRST, LAST, add_text, find_words, main_script, mixes_scripts
from polyglot_id.text.room import WORDS
from polyglot_id.text.sample import LONG_BYTES, SAMPLE_BYTES, sample
from polyglot_id.text.words import END, FIELDS, SCRIPT, START, split_words

# A text first gets a glance at this many words or a few more, spread over it or over its sample.
_GLANCED_WORDS = 6
_FEWEST_SAMPLED = 4


@routine
def _script_of(plan: Pointer, room: int, first: int, last: int, sampled: bool) -> int:
    """The script of some words: 0 if they have none, or if they are a sample that can't tell."""
    words = pointer(room + WORDS, np.int32)
    kind = either(last > first, words[first + SCRIPT], 0)
    if mixes_scripts(words, first, last):
        kind, others = main_script(words, first, last, latin_weight(plan, room, first, last)), 0
        for word in range(first, last, FIELDS):
            others += words[word + SCRIPT] != kind
        kind = either(sampled & (4 * FIELDS * others > last - first), 0, kind)
    word = first  # ASCII letters that stand alone, as in :D or aaaaaa, are no text
    while word < last and words[word + END] - words[word + START] == 1:
        word += FIELDS
    too_few = sampled & (last - first < FIELDS * _FEWEST_SAMPLED)
    return either(too_few | (kind == LATIN) & (word == last), 0, kind)


@apart(types.Tuple((INT, types.float64)), INT64S, INT, INT, INT, INT, INT, INT)
def answer_group(
    plan: Pointer, room: int, count: int, ranks: int, k: int, labels: int, confidences: int
) -> tuple[int, float]:
    """Write `k` labels and confidences for each of the first `count` slots.

    `ranks` is as for `weigh`. This returns the last two things that it gave.
    """
    table, pending = pointer(plan[CHARACTERS], np.int32), pointer(room + PENDING, np.int64)
    counts = pointer(room + COUNTS, np.int64)
    counts[LISTED] = counts[LOOKED_UP] = found = 0
    factor = 0.0
    for number in range(count):
        pending[number] = slot = room + SLOTS + SLOT_BYTES * number
        pointer(slot, np.int64)[RANKING] = number
    while count:
        added = False
        for number in range(count):
            text = pointer(pending[number], np.int64)
            if text[STEP] <= TO_READ:
                source, size, added = text[WHOLE], text[WHOLE_SIZE], True
                if (text[STEP] == TO_GLANCE) & (size > LONG_BYTES):
                    source = room + SAMPLES + SAMPLE_BYTES * number
                    size = sample(text[WHOLE], size, source)
                add_text(room, text, source, size)
        if added:
            split_words(room, table)

        for number in range(count):
            text = pointer(pending[number], np.int64)
            step = text[STEP]
            if step > TO_LIST:
                continue
            sampled = (step == TO_GLANCE) & (text[WHOLE_SIZE] > LONG_BYTES)
            if step != TO_LIST:
                find_words(room, text, table, 0)
                text[KIND] = _script_of(plan, room, text[FIRST], text[LAST], sampled)
            words = either(step == TO_GLANCE, text[LAST] - text[FIRST], 0)
            # Han characters alternate with their pairs, so their stride is odd.
            stride = larger(words // (FIELDS * _GLANCED_WORDS), 1) | (text[KIND] == HAN)
            list_words(plan, room, text, stride)
            text[GLANCE], text[STEP] = sampled | (stride > 1), TO_SUM
        find_rows(room)

        left = 0
        for number in range(count):
            pending[left] = slot = pending[number]
            text = pointer(slot, np.int64)
            label, mass, found, factor = weigh(plan, room, slot, ranks != 0)
            if text[STEP] == DONE:
                place = k * text[RANKING]
                end = place + k
                while True:
                    if label == NO_LABEL:
                        mass, found = 0.0, either(k > 1, 0, found)
                    pointer(labels, np.int32)[place] = label
                    pointer(confidences, np.float64)[place] = (
                        mass * factor if mass * factor < 1 else 1.0
                    )
                    place += 1
                    if place == end:
                        break
                    label, mass = take_best(plan, room, found)
                    if label == NO_LABEL:  # keyboard mashing is no runner-up
                        label, mass = take_best(plan, room, found)
            else:
                if (text[STEP] == TO_READ) & (text[WHOLE_SIZE] <= LONG_BYTES):
                    text[STEP] = TO_LIST  # it has all been read
                left += 1
        spell_requested(plan, room)
        count = left
    return found, factor
