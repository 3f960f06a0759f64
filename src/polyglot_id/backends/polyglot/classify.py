"""The kernel that goes from UTF-8 to a language and a confidence."""

from __future__ import annotations

import struct

import numpy as np

from polyglot_id.backends.polyglot.groups import answer_group
from polyglot_id.backends.polyglot.room import (
    JOB,
    RANKED_CONFIDENCES,
    RANKED_LABELS,
    RUNNERS_UP,
    SLOT_BYTES,
    SLOTS,
    STEP,
    TO_GLANCE,
    WHOLE,
    WHOLE_SIZE,
)
from polyglot_id.jit import Pointer, pointer, routine, start_of, text_kernel
from polyglot_id.machine import smaller
from polyglot_id.text.reader import clear_room
from polyglot_id.text.room import GROUP_BYTES, GROUP_TEXTS, MAX_BYTES

# A job: some texts, and where their `k` best labels and confidences go. Describing a batch in
# memory lets one compiled kernel serve both, and with few arguments it is quick to call.
_DATA, _COUNT, _K, _STARTS, _ENDS, _LABELS, _CONFIDENCES, JOB_FIELDS = range(8)
JOB_RECORD = struct.Struct(f"{JOB_FIELDS}q")


@routine
def _run(job: Pointer, plan: Pointer, room: int) -> None:
    starts, ends = pointer(job[_STARTS], np.int64), pointer(job[_ENDS], np.int64)
    row, k = 0, job[_K]
    while row < job[_COUNT]:
        first, size = row, 0
        while (row < job[_COUNT]) & (row - first < GROUP_TEXTS) & (size < GROUP_BYTES):
            text = pointer(room + SLOTS + SLOT_BYTES * (row - first), np.int64)
            text[STEP], text[WHOLE] = TO_GLANCE, job[_DATA] + starts[row]
            text[WHOLE_SIZE] = smaller(ends[row] - starts[row], MAX_BYTES)
            row, size = row + 1, size + text[WHOLE_SIZE]
        clear_room(room)
        labels, confidences = job[_LABELS] + 4 * k * first, job[_CONFIDENCES] + 8 * k * first
        answer_group(plan, room, row - first, k - 1, k, labels, confidences)


@text_kernel
def classify(plan: int, room: int, text: bytes) -> tuple[int, float]:
    """The label and confidence of one text. If it is empty, run the batch that JOB describes.

    If RUNNERS_UP is set, that many more are written to RANKED_LABELS and RANKED_CONFIDENCES.
    """
    job, runners_up = pointer(room + JOB, np.int64), pointer(room + RUNNERS_UP, np.int64)
    if len(text):
        job[_DATA], job[_COUNT], job[_K] = start_of(text), 1, 1 + runners_up[0]
        job[_LABELS], job[_CONFIDENCES] = room + RANKED_LABELS, room + RANKED_CONFIDENCES
        # Its start and end lie just past the record.
        job[_STARTS], job[_ENDS] = room + JOB + 8 * JOB_FIELDS, room + JOB + 8 * JOB_FIELDS + 8
        job[JOB_FIELDS], job[JOB_FIELDS + 1], runners_up[0] = 0, len(text), 0
    _run(job, pointer(plan, np.int64), room)
    label = pointer(room + RANKED_LABELS, np.int32)[0]
    return label, pointer(room + RANKED_CONFIDENCES, np.float64)[0]
