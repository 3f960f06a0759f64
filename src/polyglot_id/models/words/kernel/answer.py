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
    fit_far_masses,
    list_languages,
    take_best,
)
from polyglot_id.models.words.kernel.lookup import count_unknown
from polyglot_id.models.words.kernel.scratch import Slot, Work
from polyglot_id.models.words.layout import STEPS_PER_NAT
from polyglot_id.models.words.records import Answer, BoundModel
from polyglot_id.models.words.rules import LEAST_DOUBT, NEVER
from polyglot_id.results import NO_LABEL

_log_odds = inlined(familiarity.log_odds)


@inlined
def count_words(work: Work, slot: Slot) -> tuple[int, int]:
    """How many of a text's listed words are known, and how many are not."""
    unknown = count_unknown(work.lookups, slot.first_listed, slot.last_listed)
    return slot.last_listed - slot.first_listed - unknown, unknown


@inlined
def measure_doubt(model: BoundModel, work: Work, slot: Slot, top: int) -> float:
    """The odds that a text is in no known language, given its likeliest column."""
    signals, column = slot.signals, model.scripts[slot.kind].columns[top]
    known, unknown = count_words(work, slot)
    each = 1 / max(known + unknown, 1)
    signals.length = model.lengths[known + unknown]
    signals.regret = slot.totals[top] / (STEPS_PER_NAT * max(known + slot.spelled, 1))
    signals.surprisal = slot.surprises / STEPS_PER_NAT * each - column.entropy
    signals.unknown, signals.skipped = unknown * each, (unknown - slot.spelled) * each
    signals.unseen, signals.prior = column.unseen, column.prior
    return exp(-_log_odds(model.familiarity, signals)) + LEAST_DOUBT


@compiled_once
def _is_traditional(work: Work, slot: Slot) -> bool:
    """Its words may be a sample, and its bytes may be escapes, so both are asked."""
    reader = work.reader
    words = reader.folded[
        reader.words[slot.text.first].start : reader.words[slot.text.last - 1].end
    ]
    return (han_form(reader.table, words) or han_form(reader.table, slot.whole)) == TRADITIONAL


@inlined
def write_answer(
    model: BoundModel, work: Work, slot: Slot, column: int, mass: float, answer: Answer
) -> float:
    """Returns its confidence within the script. Chinese that both forms share is simplified."""
    chosen = model.scripts[slot.kind].columns[column]
    is_plain = chosen.label == chosen.simplified
    answer.label = chosen.label if is_plain or _is_traditional(work, slot) else chosen.simplified
    share = min(mass / (slot.total * (1 + slot.doubt)), 1.0) * (chosen.label != NO_LABEL)
    answer.confidence = slot.chance * share
    return share


@compiled_once
def rank(model: BoundModel, work: Work, slot: Slot, out: Array[Answer]) -> int:
    """Write the best languages of a text that is done. Returns how many there are room for."""
    if slot.answer.label == NO_LABEL:
        return 0
    script, count = model.scripts[slot.kind], 0
    best = final_costs(model, work, script, slot.totals, count_words(work, slot)[0] + slot.spelled)
    list_languages(model, work, script, best, NEVER)
    fit_far_masses(work, slot.doubt * slot.total)
    while count < len(out):
        column, mass = take_best(work)
        if column == NO_COLUMN:
            break
        write_answer(model, work, slot, column, mass, out[count])
        count += out[count].label != NO_LABEL  # keyboard mashing is no runner-up
    return count
