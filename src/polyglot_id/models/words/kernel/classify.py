"""The kernels that go from texts to languages and confidences."""

from __future__ import annotations

from polyglot_id._native.compiler.entries import PythonObject
from polyglot_id._native.compiler.intrinsics import bytes_of, copy
from polyglot_id._native.compiler.language import compiled_once, inlined, kernel, kernel_with_gil
from polyglot_id._native.memory import Array, Bytes, Int32
from polyglot_id._text.kernel.packing import string_utf8
from polyglot_id._text.kernel.reader import start_reading
from polyglot_id._text.kernel.scratch import GROUP_BYTES, GROUP_TEXTS
from polyglot_id.models.words.kernel.answer import merge_rankings, rank
from polyglot_id.models.words.kernel.candidates import NO_COLUMN
from polyglot_id.models.words.kernel.detections import new_detection, new_detections
from polyglot_id.models.words.kernel.groups import (
    answer_group,
    best_answer,
    fill_slot,
    has_rival,
    rival_of,
)
from polyglot_id.models.words.kernel.scratch import Work
from polyglot_id.models.words.records import Answer, BoundModel, Measured
from polyglot_id.results import NO_LABEL


@inlined
def _answer_string(model: BoundModel, work: Work, string: PythonObject) -> None:
    start_reading(work.reader, model.characters)
    fill_slot(model, work.slots[0], string_utf8(work.reader.packer, string))
    answer_group(model, work, 1)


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


@compiled_once
def _rank_text(model: BoundModel, work: Work, number: int, k: int) -> Array[Answer]:
    """The best languages of both of a text's scripts. One that is in both has its better place."""
    slot, k = work.slots[number], min(k, len(work.ranking))
    own = rank(model, work, slot, work.ranking[:k])
    if not has_rival(slot):
        return own
    rivals = rank(model, work, rival_of(work, number), work.rival_ranking[:k])
    return merge_rankings(model, own, rivals, 1.0, work.merged_ranking[:k])


@kernel_with_gil
def classify_one(work: Work, model: BoundModel, string: PythonObject) -> PythonObject:
    _answer_string(model, work, string)
    return new_detection(model.maker, best_answer(work, 0))


@kernel_with_gil
def rank_one(work: Work, model: BoundModel, string: PythonObject, k: int) -> PythonObject:
    """A list of up to `k` detections."""
    _answer_string(model, work, string)
    return new_detections(model.maker, _rank_text(model, work, 0, k))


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
            answer = best_answer(work, number)
            labels[k * row], confidences[k * row] = answer.label, answer.confidence
            if k > 1:
                ranking = _rank_text(model, work, number, k)
                for place in range(1, k):
                    is_found = place < len(ranking)
                    labels[k * row + place] = ranking[place].label if is_found else NO_LABEL
                    confidences[k * row + place] = ranking[place].confidence if is_found else 0.0
            row += 1


@kernel
def measure_texts(
    work: Work,
    model: BoundModel,
    data: Bytes,
    starts: Array[int],
    ends: Array[int],
    out: Array[Measured],
) -> None:
    """For training: what each text's answer rests on. Texts that are not scored are passed over."""
    row = 0
    while row < len(starts):
        for number in range(_answer_rows(model, work, data, starts[row:], ends[row:])):
            slot, measured = work.slots[number], out[row]
            if slot.top != NO_COLUMN and slot.doubt > 0:
                measured.kind, measured.top, measured.gate = slot.kind, slot.top, slot.gate
                measured.is_judged = slot.gate > model.scripts[slot.kind].columns[slot.top].gate
                copy(bytes_of(measured.signals), 0, bytes_of(slot.signals))
                copy(bytes_of(measured.hearing), 0, bytes_of(slot.hearing))
            row += 1
