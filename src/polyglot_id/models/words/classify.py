"""The kernels that go from UTF-8 to languages and confidences."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from polyglot_id._native.jit import kernel, pointer, routine, start_of, text_kernel
from polyglot_id._native.machine import smaller, widen
from polyglot_id._text.reader import clear_room
from polyglot_id._text.room import GROUP_BYTES, GROUP_TEXTS, MAX_BYTES
from polyglot_id.models.words.groups import answer_group
from polyglot_id.models.words.room import (
    RANKED_CONFIDENCES,
    RANKED_LABELS,
    SLOT_BYTES,
    SLOTS,
    STEP,
    TO_GLANCE,
    WHOLE,
    WHOLE_SIZE,
)


@routine
def _fill_slot(room: int, number: int, source: int, size: int) -> int:
    text, size = pointer(room + SLOTS + SLOT_BYTES * number, np.int64), smaller(size, MAX_BYTES)
    text[STEP], text[WHOLE], text[WHOLE_SIZE] = TO_GLANCE, source, size
    return size


@text_kernel
def classify_one(plan: int, room: int, k: int, text: bytes) -> tuple[int, float]:
    """The best label and its confidence. The `k` best are in the room's RANKED areas."""
    labels, confidences = room + RANKED_LABELS, room + RANKED_CONFIDENCES
    clear_room(room)
    _fill_slot(room, 0, start_of(text), len(text))
    answer_group(pointer(plan, np.int64), room, 1, k > 1, k, labels, confidences)
    return widen(pointer(labels, np.int32)[0]), pointer(confidences, np.float64)[0]


@kernel
def classify(
    plan: int,
    room: int,
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    k: int,
    labels: NDArray[np.int32],
    confidences: NDArray[np.float64],
) -> None:
    """Write the `k` best labels and confidences of each text."""
    row = 0
    while row < len(starts):
        first, size = row, 0
        clear_room(room)
        while (row < len(starts)) & (row - first < GROUP_TEXTS) & (size < GROUP_BYTES):
            size += _fill_slot(
                room, row - first, start_of(data) + starts[row], ends[row] - starts[row]
            )
            row += 1
        places = start_of(labels) + 4 * k * first, start_of(confidences) + 8 * k * first
        answer_group(pointer(plan, np.int64), room, row - first, k > 1, k, places[0], places[1])
