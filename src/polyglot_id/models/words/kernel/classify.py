"""The kernels that go from texts to languages and confidences."""

from __future__ import annotations

from polyglot_id._native.compiler.entries import PythonObject
from polyglot_id._native.compiler.intrinsics import bytes_of, copy
from polyglot_id._native.compiler.language import inlined, kernel, kernel_with_gil
from polyglot_id._native.memory import Array, Bytes, Int32
from polyglot_id._text.kernel.packing import string_utf8
from polyglot_id._text.kernel.reader import start_reading
from polyglot_id._text.kernel.scratch import GROUP_BYTES, GROUP_TEXTS
from polyglot_id.models.words.familiarity import Signals
from polyglot_id.models.words.kernel.answer import rank
from polyglot_id.models.words.kernel.groups import answer_group, fill_slot
from polyglot_id.models.words.kernel.scratch import Slot, Work
from polyglot_id.models.words.records import BoundModel
from polyglot_id.results import NO_LABEL


@inlined
def _answer_string(model: BoundModel, work: Work, string: PythonObject) -> Slot:
    start_reading(work.reader, model.characters)
    fill_slot(model, work.slots[0], string_utf8(work.reader.packer, string))
    answer_group(model, work, 1)
    return work.slots[0]


@inlined
def _answer_rows(
    model: BoundModel, work: Work, data: Bytes, starts: Array[int], ends: Array[int]
) -> int:
    """Answer as many of the first texts as make a group. Returns how many."""
    count = size = 0
    start_reading(work.reader, model.characters)
    while (count < min(len(starts), GROUP_TEXTS)) & (size < GROUP_BYTES):
        fill_slot(model, work.slots[count], data[starts[count] : ends[count]])
        count, size = count + 1, size + len(work.slots[count].whole)
    answer_group(model, work, count)
    return count


@kernel_with_gil
def classify_one(work: Work, model: BoundModel, string: PythonObject) -> tuple[int, float]:
    answer = _answer_string(model, work, string).answer
    return answer.label, answer.confidence


@kernel_with_gil
def rank_one(work: Work, model: BoundModel, string: PythonObject, k: int) -> Bytes:
    """Up to `k` records of the type `Answer`."""
    slot = _answer_string(model, work, string)
    count = rank(model, work, slot, work.ranking[: min(k, len(work.ranking))])
    return bytes_of(work.ranking[:count])


@kernel
def classify(
    work: Work,
    model: BoundModel,
    data: Bytes,
    starts: Array[int],
    ends: Array[int],
    k: int,
    labels: Array[Int32],
    confidences: Array[float],
) -> None:
    """Write the `k` best labels and confidences of each text."""
    row = 0
    while row < len(starts):
        for number in range(_answer_rows(model, work, data, starts[row:], ends[row:])):
            slot = work.slots[number]
            labels[k * row], confidences[k * row] = slot.answer.label, slot.answer.confidence
            found = rank(model, work, slot, work.ranking[: min(k, len(work.ranking))]) if k > 1 else 0
            for place in range(1, k):
                labels[k * row + place] = work.ranking[place].label if place < found else NO_LABEL
                confidences[k * row + place] = work.ranking[place].confidence if place < found else 0
            row += 1


@kernel
def measure_signals(
    work: Work,
    model: BoundModel,
    data: Bytes,
    starts: Array[int],
    ends: Array[int],
    signals: Array[Signals],
) -> None:
    """For training: what the confidence of each text rests on. Texts with none are passed over."""
    row = 0
    while row < len(starts):
        for number in range(_answer_rows(model, work, data, starts[row:], ends[row:])):
            slot = work.slots[number]
            if slot.answer.label != NO_LABEL and slot.doubt > 0:
                copy(bytes_of(signals[row : row + 1]), 0, bytes_of(slot.signals))
            row += 1
