"""From a text's final costs to its answer, its confidence and its runners-up."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import exp
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Array
from polyglot_id._text.characters import TRADITIONAL
from polyglot_id._text.kernel.scripts import han_form
from polyglot_id.models.words import familiarity
from polyglot_id.models.words.kernel.candidates import (
    NO_COLUMN,
    final_costs,
    list_runners_up,
    take_best,
)
from polyglot_id.models.words.kernel.lookup import count_unknown
from polyglot_id.models.words.kernel.scratch import Slot, Work
from polyglot_id.models.words.layout import STEPS_PER_NAT
from polyglot_id.models.words.records import Answer, BoundModel
from polyglot_id.models.words.rules import LEAST_DOUBT
from polyglot_id.results import NO_LABEL

_log_odds = inlined(familiarity.log_odds)


@inlined
def count_words(work: Work, slot: Slot) -> tuple[int, int]:
    """How many of a text's listed words are known, and how many are not."""
    unknown = count_unknown(work.lookups, slot.first_listed, slot.last_listed)
    return slot.last_listed - slot.first_listed - unknown, unknown


@inlined
def measure_doubt(model: BoundModel, work: Work, slot: Slot, top: int) -> float:
    """The odds that a text's likeliest column is a mere guess. It also sets the gate."""
    signals, column = slot.signals, model.scripts[slot.kind].columns[top]
    known, unknown = count_words(work, slot)
    each = 1 / max(known + unknown, 1)
    signals.length = model.lengths[min(known + unknown, familiarity.ENOUGH_WORDS)]
    signals.regret = slot.totals[top] / (STEPS_PER_NAT * max(known + slot.spelled, 1))
    signals.surprisal = slot.surprises / STEPS_PER_NAT * each - column.entropy
    signals.unknown, signals.skipped = unknown * each, (unknown - slot.spelled) * each
    signals.unseen, signals.prior = column.unseen, column.prior
    slot.gate = _log_odds(model.gate, signals) + column.crowding
    return exp(-_log_odds(model.familiarity, signals)) + LEAST_DOUBT


@compiled_once
def _is_traditional(model: BoundModel, work: Work, slot: Slot) -> bool:
    """Its words may be a sample, and its bytes may be escapes, so both are asked."""
    reader = work.reader
    words = reader.folded[
        reader.words[slot.text.first].start : reader.words[slot.text.last - 1].end
    ]
    form = han_form(reader.table, words) or han_form(reader.table, slot.whole)
    return (form or model.neutral_form) == TRADITIONAL


@inlined
def write_answer(
    model: BoundModel, work: Work, slot: Slot, column: int, mass: float, answer: Answer
) -> float:
    """Returns its confidence within the script."""
    chosen = model.scripts[slot.kind].columns[column]
    is_plain = chosen.traditional == chosen.simplified
    is_simplified = is_plain or not _is_traditional(model, work, slot)
    answer.label = chosen.simplified if is_simplified else chosen.traditional
    share = min(mass / (slot.total * (1 + slot.doubt)), 1.0) * (answer.label != NO_LABEL)
    answer.confidence = slot.chance * (slot.column_chance * share)
    return share


@inlined
def _rank_columns(model: BoundModel, work: Work, slot: Slot, out: Array[Answer]) -> Array[Answer]:
    script, count = model.scripts[slot.kind], 0
    best = final_costs(model, work, script, slot, count_words(work, slot)[0] + slot.spelled)
    list_runners_up(model, work, script, best, len(out), slot.doubt * slot.total)
    while count < len(out):
        column, mass = take_best(work)
        if column == NO_COLUMN:
            break
        write_answer(model, work, slot, column, mass, out[count])
        count += out[count].label != NO_LABEL  # text in no language is no runner-up
    return out[:count]


@compiled_once
def merge_rankings(
    model: BoundModel, one: Array[Answer], other: Array[Answer], factor: float, out: Array[Answer]
) -> Array[Answer]:
    """The confidences of `one` are multiplied. A language that is in both has its better place."""
    count = 0
    while count < len(out) and len(one) + len(other):
        if len(other) == 0 or (len(one) and one[0].confidence * factor >= other[0].confidence):
            label, confidence, one = one[0].label, one[0].confidence * factor, one[1:]
        else:
            label, confidence, other = other[0].label, other[0].confidence, other[1:]
        out[count].label, out[count].confidence, place = label, confidence, 0
        while model.languages[out[place].label] != model.languages[label]:
            place += 1
        count += place == count
    return out[:count]


@compiled_once
def rank(model: BoundModel, work: Work, slot: Slot, out: Array[Answer]) -> Array[Answer]:
    """The best languages of a text that is done, as many as `out` has room for."""
    if slot.answer.label == NO_LABEL:
        return out[:0]
    room = work.column_ranking[: min(len(out), len(work.column_ranking))]
    columns = _rank_columns(model, work, slot, room if slot.pick_count else out)
    if not slot.pick_count:
        return columns
    return merge_rankings(model, slot.picks[: slot.pick_count], columns, slot.chance, out)
