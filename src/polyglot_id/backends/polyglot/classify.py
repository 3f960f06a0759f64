"""The kernels that go from UTF-8 to a language and a confidence."""

from __future__ import annotations

import struct

import numpy as np

from polyglot_id.backends.polyglot.candidates import MARGIN, take_best, weigh
from polyglot_id.backends.polyglot.plan import CHARACTERS, NEVER
from polyglot_id.backends.polyglot.room import JOB, SAMPLE, STAGES, STATE, TEXT_BYTES
from polyglot_id.backends.polyglot.score import READ, choose_words, find_rows, latin_weight
from polyglot_id.jit import Pointer, kernel, pointer, routine, start_of
from polyglot_id.results import NO_LABEL
from polyglot_id.text.reader import main_script, read_words
from polyglot_id.text.room import WORDS
from polyglot_id.text.sample import SAMPLE_BYTES, sample
from polyglot_id.text.words import MIXES_SCRIPTS, NEEDS_SCRUB, SCRIPT

# A job: some texts, and where their `k` best labels and confidences go. Describing a batch in
# memory lets one compiled kernel serve both, and with few arguments it is quick to call.
_DATA, _COUNT, _K, _STARTS, _ENDS, _LABELS, _CONFIDENCES, JOB_FIELDS = range(8)
JOB_RECORD = struct.Struct(f"{JOB_FIELDS}q")

# A sample settles a long text if it has this many words and gives this confidence.
_LONG_BYTES = 2 * SAMPLE_BYTES
_SAMPLE_WORDS = 12
_SAMPLE_CONFIDENCE = 0.97


@routine
def _read(plan: Pointer, text: int, size: int, room: int) -> None:
    table, words = pointer(plan[CHARACTERS], np.int32), pointer(room + WORDS, np.int64)
    count, flags, _ = read_words(text, size, table, room, NEEDS_SCRUB, 0)
    kind = words[SCRIPT] if count else 0
    if flags & MIXES_SCRIPTS:
        kind = main_script(words, count, latin_weight(plan, words, count))
    choose_words(plan, kind, 0, count, room)


@routine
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


@routine
def _classify(job: Pointer, plan: Pointer, rooms: int) -> None:
    """Three texts are under way at once, so that each one's memory arrives while the others run."""
    starts, ends = pointer(job[_STARTS], np.int64), pointer(job[_ENDS], np.int64)
    count, k = job[_COUNT], job[_K]
    turn, again = 0, False
    while turn < count + 2:
        # If a long text's sample leaves doubt, it goes through all three steps again, whole.
        row = turn - 2 if again else turn
        if row < count:
            room = rooms + row % STAGES * TEXT_BYTES
            text, size = job[_DATA] + starts[row], ends[row] - starts[row]
            if size > _LONG_BYTES and not again:
                text, size = room + SAMPLE, sample(text, size, room + SAMPLE)
            _read(plan, text, size, room)
        row = turn - 2 if again else turn - 1
        if 0 <= row < count:
            find_rows(plan, rooms + row % STAGES * TEXT_BYTES)
        row = turn - 2
        if row >= 0:
            room = rooms + row % STAGES * TEXT_BYTES
            confidences = pointer(job[_CONFIDENCES] + 8 * k * row, np.float64)
            _answer(plan, room, k, pointer(job[_LABELS] + 4 * k * row, np.int32), confidences)
            again = (
                not again
                and ends[row] - starts[row] > _LONG_BYTES
                and (
                    confidences[0] < _SAMPLE_CONFIDENCE
                    or pointer(room + STATE, np.int64)[READ] < _SAMPLE_WORDS
                )
            )
        turn += not again


@kernel
def classify(plan: int, rooms: int, text: bytes) -> tuple[int, float]:
    """The label and confidence of one text. If it is empty, run the batch that JOB describes."""
    job = pointer(rooms + JOB, np.int64)
    if len(text):
        job[_DATA], job[_COUNT], job[_K] = start_of(text), 1, 1
        for field in range(_STARTS, JOB_FIELDS):  # each column is one value, just past the record
            job[field] = rooms + JOB + 8 * (JOB_FIELDS + field)
        job[JOB_FIELDS + _STARTS], job[JOB_FIELDS + _ENDS] = 0, len(text)
    _classify(job, pointer(plan, np.int64), rooms)
    label = pointer(rooms + JOB + 8 * (JOB_FIELDS + _LABELS), np.int32)[0]
    return label, pointer(rooms + JOB, np.float64)[JOB_FIELDS + _CONFIDENCES]
