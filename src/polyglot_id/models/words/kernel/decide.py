"""Decide whether the words scored so far settle a text's language, or which to score next.

The reference reads and spells every word. Most texts are settled long before that.
"""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import select
from polyglot_id._native.compiler.language import inlined
from polyglot_id.models.words.kernel.answer import count_words, measure_doubt, write_answer
from polyglot_id.models.words.kernel.candidates import (
    final_costs,
    list_languages,
    odds_of,
    survey,
    take_best,
)
from polyglot_id.models.words.kernel.judge import judge_text
from polyglot_id.models.words.kernel.scratch import DONE, TO_DECIDE, TO_SUM, Slot, Work
from polyglot_id.models.words.kernel.unknown import request_spelling
from polyglot_id.models.words.kernel.vectors import add_rows, fill
from polyglot_id.models.words.layout import STEPS_PER_NAT, SURPRISE, UNKNOWN_SURPRISE
from polyglot_id.models.words.records import BoundModel
from polyglot_id.models.words.rules import MARGIN, NEVER

_FEWEST_IN_FIRST_PASS = 4
_FIRST_SPELLED, _MOST_SPELLED = 3, 48
_ENOUGH_KNOWN = 12  # with this many known words, spelling more than a few adds little
# Some of a text's words are enough if one language is alone in reach, and on average this
# close to each word's best label.
_LITTLE_REGRET = STEPS_PER_NAT
# It must lead by more in a first pass and, if many words are unknown, for each of those.
_FIRST_PASS_LEAD, _LEAD_A_WORD = 2 * STEPS_PER_NAT, STEPS_PER_NAT


@inlined
def _sum_rows(work: Work, slot: Slot, width: int, unknown: int) -> None:
    fill(slot.totals, width, 0)
    add_rows(work.lookups.rows[slot.first_listed : slot.last_listed], width, slot.totals)
    slot.surprises = slot.totals[width + SURPRISE] + unknown * UNKNOWN_SURPRISE * STEPS_PER_NAT
    slot.spelled = 0


@inlined
def _spelled_at_first(known: int, unknown: int) -> int:
    """How many words to spell so that most of a short text is scored."""
    wanted = max(min(3 * unknown - known + 3 >> 2, _FIRST_SPELLED), 0)
    return select(known >= _ENOUGH_KNOWN, 0, wanted)


@inlined
def _spelled_next(known: int, unknown: int, spelled: int) -> int:
    most = min(select(known < _ENOUGH_KNOWN, unknown, known // 6), unknown)
    return min(2 * spelled + 1, min(most, _MOST_SPELLED))


@inlined
def _spell_more(work: Work, slot: Slot, unknown: int, wanted: int, spacing: int) -> None:
    first = work.lookups.unknown_before[slot.first_listed]
    words = work.lookups.unknown[first : first + unknown]
    for number in range(slot.spelled, wanted):
        request_spelling(work, words[number * spacing], slot.totals)
    slot.spelled, slot.step = wanted, TO_DECIDE


@inlined
def _try_to_answer(model: BoundModel, work: Work, slot: Slot, wanted: int) -> int:
    """Answer, unless more is needed. Returns how many words to have spelled by the next try."""
    script, is_first_pass = model.scripts[slot.kind], slot.if_in_doubt != DONE
    known, unknown = count_words(work, slot)
    best = final_costs(model, work, script, slot, known + slot.spelled)
    if best == NEVER:
        return 0
    reach = MARGIN + select(wanted > 0, _LEAD_A_WORD * unknown, _FIRST_PASS_LEAD * is_first_pass)
    labels, top, total = survey(model, work, script, best, reach)
    alone = (labels or list_languages(model, work, script, best, reach)) == 1
    is_enough = alone & (slot.totals[top] <= _LITTLE_REGRET * known)
    if is_first_pass & (not is_enough):
        return 0
    more = select(alone, 0, _spelled_next(known, unknown, slot.spelled))
    wanted = select(wanted > 0, select(is_enough, 0, wanted), more)
    if wanted <= slot.spelled:
        slot.gate = 0.0
        slot.doubt = measure_doubt(model, work, slot, top) if len(script.rows) else 0.0
        is_judged = slot.gate > script.columns[top].gate
        if is_judged & is_first_pass:
            return 0
        slot.step, slot.total, slot.top = DONE, total, top
        top_odds = odds_of(model, work, script, top, best)
        column, mass = (top, top_odds) if labels else take_best(work)
        slot.column = column
        slot.clarity = write_answer(model, work, slot, column, mass, slot.answer)
        if is_judged:
            judge_text(model, work, slot, top_odds / total, mass / total)
    return wanted


@inlined
def decide(model: BoundModel, work: Work, slot: Slot) -> None:
    """Take a text whose words are looked up one step on."""
    script, step, is_first_pass = model.scripts[slot.kind], slot.step, slot.if_in_doubt != DONE
    known, unknown = count_words(work, slot)
    slot.step, wanted = slot.if_in_doubt, 0
    too_few = (known < max(2 * unknown, _FEWEST_IN_FIRST_PASS)) & (len(script.rows) != 0)
    if (script.width == 0) | is_first_pass & too_few:
        return
    if step == TO_SUM:
        _sum_rows(work, slot, script.width, unknown)
        wanted = select(is_first_pass, 0, _spelled_at_first(known, unknown))
        if model.reads_all and unknown:
            _spell_more(work, slot, unknown, unknown, 1)
            return
    if (known > 0) | (wanted == 0):
        wanted = _try_to_answer(model, work, slot, wanted)
    if wanted > slot.spelled:
        _spell_more(work, slot, unknown, wanted, max(unknown // _MOST_SPELLED, 1))
