"""The kernels that go from UTF-8 to a language and a confidence."""

from __future__ import annotations

import struct

import numpy as np

from polyglot_id.backends.polyglot.candidates import MARGIN, take_best, weigh
from polyglot_id.backends.polyglot.plan import CHARACTERS, NEVER
from polyglot_id.backends.polyglot.room import (
    JOB,
    RANKED_CONFIDENCES,
    RANKED_LABELS,
    RUNNERS_UP,
    SAMPLE,
    STAGES,
    STATE,
    TEXT_BYTES,
)
from polyglot_id.backends.polyglot.score import (
    GLANCE,
    KIND,
    READ,
    choose_words,
    find_rows,
    latin_weight,
)
from polyglot_id.jit import Pointer, inlined, kernel, pointer, routine, start_of
from polyglot_id.machine import either
from polyglot_id.results import NO_LABEL
from polyglot_id.text.characters import HAN, LATIN
from polyglot_id.text.reader import main_script, read_words
from polyglot_id.text.room import WORDS
from polyglot_id.text.sample import LONG_BYTES, sample
from polyglot_id.text.words import END, FIELDS, MIXES_SCRIPTS, NEEDS_SCRUB, SCRIPT, START

# A job: some texts, and where their `k` best labels and confidences go. Describing a batch in
# memory lets one compiled kernel serve both, and with few arguments it is quick to call.
_DATA, _COUNT, _K, _STARTS, _ENDS, _LABELS, _CONFIDENCES, JOB_FIELDS = range(8)
JOB_RECORD = struct.Struct(f"{JOB_FIELDS}q")

# A text of this many words first gets a glance at every other one, and a long text at a sample.
_MANY_WORDS = 14
_FEWEST_SAMPLED = 4


@routine
def _words_in(kind: int, words: Pointer, count: int) -> int:
    found = 0
    for word in range(0, count * FIELDS, FIELDS):
        found += words[word + SCRIPT] == kind
    return found


@routine
def _lone_letters(words: Pointer, count: int) -> bool:
    """Whether there are only ASCII letters that stand alone, as in :D or aaaaaa."""
    word = 0
    while word < count * FIELDS and words[word + END] - words[word + START] == 1:
        word += FIELDS
    return word == count * FIELDS


@inlined
def _read(plan: Pointer, text: int, size: int, sampled: bool, room: int) -> tuple[int, int]:
    """A text's script (0 if it has none, or a sample can't tell) and its number of words."""
    table, words = pointer(plan[CHARACTERS], np.int32), pointer(room + WORDS, np.int64)
    count, flags, _ = read_words(text, size, table, room, NEEDS_SCRUB, 0)
    kind = words[SCRIPT] if count else 0
    if flags & MIXES_SCRIPTS:
        kind = main_script(words, count, latin_weight(plan, room, count))
        if sampled and 4 * _words_in(kind, words, count) < 3 * count:
            kind = 0
    if (sampled and count < _FEWEST_SAMPLED) or (kind == LATIN and _lone_letters(words, count)):
        kind = 0
    return kind, count


@inlined
def _answer(plan: Pointer, room: int, k: int, labels: Pointer, confidences: Pointer) -> None:
    found, factor = weigh(plan, room, MARGIN if k == 1 else NEVER)
    place = 0
    while place < k:
        label, mass = take_best(plan, room, found)
        if label == NO_LABEL:
            if place and mass:  # keyboard mashing is no runner-up
                continue
            found, mass = 0, 0.0
        labels[place], confidences[place] = label, mass * factor if mass * factor < 1 else 1.0
        place += 1


@inlined
def _classify(job: Pointer, plan: Pointer, rooms: int) -> None:
    """Three texts are under way at once, so that each one's memory arrives while the others run."""
    starts, ends = pointer(job[_STARTS], np.int64), pointer(job[_ENDS], np.int64)
    count, k = job[_COUNT], job[_K]
    turn, again = 0, False
    while turn < count + 2:
        # If a glance leaves doubt, the text goes through all three steps again, whole.
        row = turn - 2 if again else turn
        if row < count:
            room = rooms + row % STAGES * TEXT_BYTES
            state = pointer(room + STATE, np.int64)
            text, size = job[_DATA] + starts[row], ends[row] - starts[row]
            kind, words, sampled = state[KIND], state[READ], size > LONG_BYTES and not again
            if size > LONG_BYTES or not again:
                if sampled:
                    text, size = room + SAMPLE, sample(text, size, room + SAMPLE)
                kind, words = _read(plan, text, size, sampled, room)
            # Han characters alternate with their pairs, so their stride is odd.
            stride = either(again or words < _MANY_WORDS, 1, either(kind == HAN, 3, 2))
            choose_words(plan, kind, 0, words, stride, room)
            state[GLANCE] = sampled or stride > 1
        row = turn - 2 if again else turn - 1
        if 0 <= row < count:
            find_rows(plan, rooms + row % STAGES * TEXT_BYTES)
        row = turn - 2
        if row >= 0:
            room = rooms + row % STAGES * TEXT_BYTES
            confidences = pointer(job[_CONFIDENCES] + 8 * k * row, np.float64)
            _answer(plan, room, k, pointer(job[_LABELS] + 4 * k * row, np.int32), confidences)
            again = pointer(room + STATE, np.int64)[GLANCE] != 0
        turn += not again


@kernel
def classify(plan: int, rooms: int, text: bytes) -> tuple[int, float]:
    """The label and confidence of one text. If it is empty, run the batch that JOB describes.

    If RUNNERS_UP is set, that many more are written to RANKED_LABELS and RANKED_CONFIDENCES.
    """
    job, runners_up = pointer(rooms + JOB, np.int64), pointer(rooms + RUNNERS_UP, np.int64)
    if len(text):
        job[_DATA], job[_COUNT], job[_K] = start_of(text), 1, 1 + runners_up[0]
        job[_LABELS], job[_CONFIDENCES] = rooms + RANKED_LABELS, rooms + RANKED_CONFIDENCES
        # Its start and end lie just past the record.
        job[_STARTS], job[_ENDS] = rooms + JOB + 8 * JOB_FIELDS, rooms + JOB + 8 * JOB_FIELDS + 8
        job[JOB_FIELDS], job[JOB_FIELDS + 1], runners_up[0] = 0, len(text), 0
    _classify(job, pointer(plan, np.int64), rooms)
    label = pointer(rooms + RANKED_LABELS, np.int32)[0]
    return label, pointer(rooms + RANKED_CONFIDENCES, np.float64)[0]
