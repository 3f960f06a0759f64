"""Take a group of texts from bytes to answers, a step at a time.

While one text waits for memory the others have work to do, and short loops become long ones.
"""

from __future__ import annotations

import numpy as np
from numba import types

from polyglot_id._native.jit import INT, INT64S, Pointer, apart, pointer, routine
from polyglot_id._native.machine import either, larger
from polyglot_id._text.characters import HAN, LATIN
from polyglot_id._text.reader import FIRST, LAST, add_text, find_words, main_script, mixes_scripts
from polyglot_id._text.room import WORDS
from polyglot_id._text.sample import LONG_BYTES, SAMPLE_BYTES, sample
from polyglot_id._text.words import END, FIELDS, SCRIPT, START, split_words
from polyglot_id.models.words.candidates import take_best
from polyglot_id.models.words.plan import CHARACTERS
from polyglot_id.models.words.room import (
    COUNTS,
    DONE,
    IF_IN_DOUBT,
    KIND,
    LISTED,
    LOOKED_UP,
    NUMBER,
    PENDING,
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
from polyglot_id.models.words.score import find_rows, latin_weight, list_words
from polyglot_id.models.words.unknown import spell_requested
from polyglot_id.models.words.weighing import weigh
from polyglot_id.results import NO_LABEL

# A text first gets a glance at this many words or more, spread over it. If a long one's sample
# leaves doubt, the whole of it gets a longer glance.
_WORDS_OF_SHORT, _WORDS_OF_SAMPLE, _WORDS_OF_LONG = 6, 16, 48
_FEWEST_SAMPLED = 4


@routine
def _script_of(plan: Pointer, room: int, text: Pointer, sampled: bool) -> int:
    """The script of some words: 0 if they have none, or if they are a sample that can't tell."""
    words, first, last = pointer(room + WORDS, np.int32), text[FIRST], text[LAST]
    kind = either(last > first, words[first + SCRIPT], 0)
    if mixes_scripts(words, first, last):
        kind, others = main_script(words, first, last, latin_weight(plan, room, text)), 0
        for word in range(first, last, FIELDS):
            others += words[word + SCRIPT] != kind
        kind = either(sampled & (4 * FIELDS * others > last - first), 0, kind)
    word = first  # ASCII letters that stand alone, as in :D or aaaaaa, are no text
    while word < last and words[word + END] - words[word + START] == 1:
        word += FIELDS
    too_few = sampled & (last - first < FIELDS * _FEWEST_SAMPLED)
    return either(too_few | (kind == LATIN) & (word == last), 0, kind)


@routine
def _is_sampled(text: Pointer) -> bool:
    """Whether it is long, and has had no glance yet."""
    sampled: bool = (text[STEP] == TO_GLANCE) & (text[WHOLE_SIZE] > LONG_BYTES)
    return sampled


@routine
def _add(room: int, text: Pointer) -> None:
    """Add a text, or its sample, to those to be split."""
    source, size = text[WHOLE], text[WHOLE_SIZE]
    if _is_sampled(text):
        source = room + SAMPLES + SAMPLE_BYTES * text[NUMBER]
        size = sample(text[WHOLE], size, source)
    add_text(room, text, source, size)


@routine
def _choose_words(plan: Pointer, room: int, text: Pointer) -> None:
    """List some or all of a split text's words."""
    step, sampled, stride = text[STEP], _is_sampled(text), 1
    if step != TO_LIST:
        find_words(room, text, pointer(plan[CHARACTERS], np.int32), 0)
        text[KIND] = _script_of(plan, room, text, sampled)
        words = (text[LAST] - text[FIRST]) // FIELDS
        if words >= 2 * _WORDS_OF_SHORT:
            glanced = either(sampled, _WORDS_OF_SAMPLE, _WORDS_OF_SHORT)
            stride = larger(words // either(step == TO_READ, _WORDS_OF_LONG, glanced), 1)
            stride |= text[KIND] == HAN  # its characters alternate with their pairs
    list_words(plan, room, text, stride)
    text[STEP] = TO_SUM
    text[IF_IN_DOUBT] = either(sampled, TO_READ, either(stride > 1, TO_LIST, DONE))


@routine
def _write_runners_up(
    plan: Pointer, room: int, found: int, factor: float, k: int, labels: Pointer, sure: Pointer
) -> None:
    found = either(labels[0] == NO_LABEL, 0, found)
    for place in range(1, k):
        label, mass = take_best(plan, room, found)
        if label == NO_LABEL:  # keyboard mashing is no runner-up
            label, mass = take_best(plan, room, found)
        labels[place], sure[place] = label, mass * factor


@apart(types.Tuple((INT, types.float64)), INT64S, INT, INT, INT, INT, INT, INT)
def answer_group(
    plan: Pointer, room: int, count: int, ranks: int, k: int, labels: int, confidences: int
) -> tuple[int, float]:
    """Write `k` labels and confidences for each of the first `count` slots.

    `ranks` is as for `weigh`, and the result is the end of its last.
    """
    pending, counts = pointer(room + PENDING, np.int64), pointer(room + COUNTS, np.int64)
    counts[LISTED] = counts[LOOKED_UP] = 0
    found, factor = 0, 0.0
    for number in range(count):
        pending[number] = room + SLOTS + SLOT_BYTES * number
        pointer(pending[number], np.int64)[NUMBER] = number
    while count:
        added = left = 0
        for number in range(count):
            if pointer(pending[number], np.int64)[STEP] <= TO_READ:
                _add(room, pointer(pending[number], np.int64))
                added += 1
        if added:
            split_words(room, pointer(plan[CHARACTERS], np.int32))
        for number in range(count):
            if pointer(pending[number], np.int64)[STEP] <= TO_LIST:
                _choose_words(plan, room, pointer(pending[number], np.int64))
        find_rows(room)
        for number in range(count):
            pending[left] = slot = pending[number]
            label, confidence, found, factor = weigh(plan, room, slot, ranks != 0)
            # What is written for a text that is not done is written over later.
            place = k * pointer(slot, np.int64)[NUMBER]
            best = pointer(labels + 4 * place, np.int32)
            sure = pointer(confidences + 8 * place, np.float64)
            best[0], sure[0] = label, confidence
            _write_runners_up(plan, room, found, factor, k, best, sure)
            left += pointer(slot, np.int64)[STEP] != DONE
        spell_requested(plan, room)
        count = left
    return found, factor
