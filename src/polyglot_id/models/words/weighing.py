"""Decide whether the words scored so far settle a text's language, and how sure that is."""

from __future__ import annotations

import numpy as np

from polyglot_id._native.jit import Pointer, pointer, routine
from polyglot_id._native.machine import either, larger, smaller, widen
from polyglot_id.models.words import familiarity
from polyglot_id.models.words.candidates import (
    MARGIN,
    final_costs,
    fit_far_masses,
    list_languages,
    survey,
    take_best,
    weight_of,
)
from polyglot_id.models.words.familiarity import log_odds
from polyglot_id.models.words.layout import (
    FIRST_COLUMN,
    STEPS_PER_NAT,
    SURPRISE,
    UNKNOWN_SURPRISE,
    WIDTH,
    WORD_ROWS,
)
from polyglot_id.models.words.plan import (
    ENTROPY,
    FAMILIARITY,
    HABIT_FIELDS,
    HABITS,
    LABELS,
    LOGS,
    MAX_SPELLED,
    NEVER,
    PRIOR,
    UNSEEN,
)
from polyglot_id.models.words.room import (
    DONE,
    FIRST_LISTED,
    IF_IN_DOUBT,
    KIND,
    LAST_LISTED,
    ROWS,
    SIGNAL_ROOM,
    SLOT_TOTALS,
    SPELLED,
    STEP,
    SURPRISES,
    TO_SUM,
    TO_WEIGH,
    UNKNOWN,
    UNKNOWN_BEFORE,
)
from polyglot_id.models.words.score import script_record
from polyglot_id.models.words.unknown import request_spelling
from polyglot_id.models.words.vectors import add_rows, fill
from polyglot_id.results import NO_LABEL

_FEWEST_GLANCED = 4
_FIRST_SPELLED = 3
_ENOUGH_KNOWN = 12  # with this many known words, spelling more than a few adds little
# Some of a text's words are enough if one language is alone in reach, and on average this
# close to each word's best label.
_LITTLE_REGRET = STEPS_PER_NAT
# It must lead by more at a glance and, if many words are unknown, for each that is not spelled.
_GLANCE_LEAD, _LEAD_A_WORD = 2 * STEPS_PER_NAT, STEPS_PER_NAT
_LEAST_DOUBT = 1e-4
_NO_ANSWER = NO_LABEL, 0.0, 0, 0.0


@routine
def _doubt(plan: Pointer, room: int, text: Pointer, place: int, regret: int, unknown: int) -> float:
    """The odds that a text is in no known language, given its best label's place and regret."""
    signals = pointer(room + SIGNAL_ROOM, np.float64)
    habits = pointer(plan[HABITS] + 8 * HABIT_FIELDS * place, np.float64)
    words, skipped = text[LAST_LISTED] - text[FIRST_LISTED], unknown - text[SPELLED]
    each = 1 / larger(words, 1)
    signals[familiarity.WORDS] = pointer(plan[LOGS], np.float64)[words]
    signals[familiarity.REGRET] = regret / (STEPS_PER_NAT * larger(words - skipped, 1))
    signals[familiarity.SURPRISAL] = text[SURPRISES] / STEPS_PER_NAT * each - habits[ENTROPY]
    signals[familiarity.UNKNOWN], signals[familiarity.SKIPPED] = unknown * each, skipped * each
    signals[familiarity.UNSEEN], signals[familiarity.PRIOR] = habits[UNSEEN], habits[PRIOR]
    doubt: float = np.exp(-log_odds(pointer(plan[FAMILIARITY], np.float64), signals))
    return doubt + _LEAST_DOUBT


@routine
def _sum_known(room: int, slot: int, width: int, known: int, unknown: int) -> int:
    """Start a text's totals. Returns how many words to spell out so that most are scored."""
    text, totals = pointer(slot, np.int64), slot + SLOT_TOTALS
    fill(totals, width, 0)
    add_rows(room + ROWS + 8 * text[FIRST_LISTED], known + unknown, width, totals)
    surprises = pointer(totals, np.uint16)[width + SURPRISE]
    text[SURPRISES], text[SPELLED] = surprises + unknown * UNKNOWN_SURPRISE * STEPS_PER_NAT, 0
    wanted = larger(smaller(3 * unknown - known + 3 >> 2, _FIRST_SPELLED), 0)
    return either((known >= _ENOUGH_KNOWN) | (text[IF_IN_DOUBT] != DONE), 0, wanted)


@routine
def _spell_more(room: int, slot: int, unknown: int, wanted: int) -> None:
    text = pointer(slot, np.int64)
    first = pointer(room + UNKNOWN_BEFORE, np.int64)[text[FIRST_LISTED]]
    words, spacing = pointer(room + UNKNOWN + 8 * first, np.int64), unknown // MAX_SPELLED
    for number in range(text[SPELLED], wanted):
        request_spelling(room, words[number * larger(spacing, 1)], slot + SLOT_TOTALS)
    text[SPELLED], text[STEP] = wanted, TO_WEIGH


@routine
def weigh(plan: Pointer, room: int, slot: int, ranks: bool) -> tuple[int, float, int, float]:
    """Take a text whose words are looked up one STEP on.

    Once it is DONE, this gives its label and confidence. With `ranks`, it also gives how many
    candidates were listed, and what turns a mass among them into a confidence.
    """
    text, totals = pointer(slot, np.int64), pointer(slot + SLOT_TOTALS, np.uint16)
    script, before = script_record(plan, text[KIND]), pointer(room + UNKNOWN_BEFORE, np.int64)
    unknown = before[text[LAST_LISTED]] - before[text[FIRST_LISTED]]
    known, step, wanted = text[LAST_LISTED] - text[FIRST_LISTED] - unknown, text[STEP], 0
    text[STEP], glance = text[IF_IN_DOUBT], text[IF_IN_DOUBT] != DONE
    too_few = (known < larger(2 * unknown, _FEWEST_GLANCED)) & (script[WORD_ROWS] != 0)
    if (script[WIDTH] == 0) | glance & too_few:
        return _NO_ANSWER
    if step == TO_SUM:
        wanted = _sum_known(room, slot, script[WIDTH], known, unknown)

    spelled = text[SPELLED]
    if (known > 0) | (wanted == 0):
        best = final_costs(plan, script, known + spelled, slot + SLOT_TOTALS, room)
        if best == NEVER:
            return _NO_ANSWER
        lead = either(wanted > 0, _LEAD_A_WORD * unknown, _GLANCE_LEAD * glance)
        labels, top, total = survey(plan, script, room, best, MARGIN + lead)
        found = 0 if labels else list_languages(plan, script, room, best, MARGIN + lead)
        alone = labels + found == 1
        enough = alone & (totals[top] <= _LITTLE_REGRET * known)
        if glance & (not enough):
            return _NO_ANSWER
        # Spelling is slow, so it stops once a single candidate is left.
        most = smaller(either(known < _ENOUGH_KNOWN, unknown, known // 6), unknown)
        more = either(alone, 0, smaller(2 * spelled + 1, smaller(most, MAX_SPELLED)))
        wanted = either(wanted > 0, either(enough, 0, wanted), more)
        if wanted <= spelled:
            text[STEP], place, doubt = DONE, script[FIRST_COLUMN] + top, 0.0
            if script[WORD_ROWS]:
                doubt = _doubt(plan, room, text, place, widen(totals[top]), unknown)
            if ranks:
                found = list_languages(plan, script, room, best, NEVER)
                fit_far_masses(room, found, doubt * total)
            if found:
                label, mass = take_best(plan, room, found)
            else:
                label = pointer(plan[LABELS], np.int64)[place]
                mass = weight_of(plan, script, room, top, best)
            factor = 1 / (total * (1 + doubt))
            confidence = mass * factor if mass * factor < 1 else 1.0
            return label, confidence * (label != NO_LABEL), found, factor
    _spell_more(room, slot, unknown, wanted)
    return _NO_ANSWER
