"""Decide whether the words scored so far settle a text's language, and how sure that is."""

from __future__ import annotations

import numpy as np

from polyglot_id.backends.polyglot import familiarity
from polyglot_id.backends.polyglot.candidates import (
    MARGIN,
    final_costs,
    fit_far_masses,
    list_languages,
    survey,
    take_best,
    weight_of,
)
from polyglot_id.backends.polyglot.familiarity import log_odds
from polyglot_id.backends.polyglot.layout import (
    FIRST_COLUMN,
    STEPS_PER_NAT,
    SURPRISE,
    UNKNOWN_SURPRISE,
    WIDTH,
    WORD_ROWS,
)
from polyglot_id.backends.polyglot.plan import (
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
from polyglot_id.backends.polyglot.room import (
    DONE,
    FIRST_LISTED,
    GLANCE,
    KIND,
    LAST_LISTED,
    ROWS,
    SIGNAL_ROOM,
    SLOT_TOTALS,
    SPELLED,
    STEP,
    SURPRISES,
    TO_READ,
    TO_SUM,
    TO_WEIGH,
    UNKNOWN,
    UNKNOWN_BEFORE,
)
from polyglot_id.backends.polyglot.score import script_record
from polyglot_id.backends.polyglot.unknown import request_spelling
from polyglot_id.backends.polyglot.vectors import add_rows, fill
from polyglot_id.jit import Pointer, pointer, routine
from polyglot_id.machine import either, larger, smaller, widen
from polyglot_id.results import NO_LABEL

_FIRST_SPELLED = 3
_ENOUGH_KNOWN = 12  # with this many known words, spelling more than a few adds little
# Some of a text's words are enough if one language is alone in reach, and on average this
# close to each word's best label.
_LITTLE_REGRET = STEPS_PER_NAT
# It must lead by more at a glance and, if many words are unknown, for each that is not spelled.
# With these leads, under one answer in 2,000 differs from that of reading every word.
_GLANCE_LEAD, _LEAD_A_WORD = 2 * STEPS_PER_NAT, STEPS_PER_NAT
_LEAST_DOUBT = 1e-4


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
def weigh(plan: Pointer, room: int, slot: int, ranks: bool) -> tuple[int, float, int, float]:
    """Take a text whose words are looked up one STEP on.

    Once it is DONE, this gives its label and mass, how many candidates to search for runners-up
    (all, with `ranks`), and what turns a mass into a confidence.
    """
    text, totals = pointer(slot, np.int64), pointer(slot + SLOT_TOTALS, np.uint16)
    script, before = script_record(plan, text[KIND]), pointer(room + UNKNOWN_BEFORE, np.int64)
    first, last, width, glance = (
        text[FIRST_LISTED],
        text[LAST_LISTED],
        script[WIDTH],
        text[GLANCE] != 0,
    )
    unknown = before[last] - before[first]
    known, step, wanted = last - first - unknown, text[STEP], 0
    text[STEP] = either(glance, TO_READ, DONE)
    if (width == 0) | glance & (2 * unknown > known):
        return NO_LABEL, 0.0, 0, 0.0
    if step == TO_SUM:
        fill(slot + SLOT_TOTALS, width, 0)
        add_rows(room + ROWS + 8 * first, last - first, width, slot + SLOT_TOTALS)
        text[SURPRISES] = totals[width + SURPRISE] + unknown * UNKNOWN_SURPRISE * STEPS_PER_NAT
        # Spelling is slow, so it stops once most words are scored and leave a single candidate.
        text[SPELLED], wanted = 0, smaller(3 * unknown - known + 3 >> 2, _FIRST_SPELLED)
        wanted = either((known >= _ENOUGH_KNOWN) | glance, 0, larger(wanted, 0))

    spelled = text[SPELLED]
    if (known > 0) | (wanted == 0):
        best = final_costs(plan, script, known + spelled, slot + SLOT_TOTALS, room)
        if best == NEVER:
            text[STEP] = DONE
            return NO_LABEL, 0.0, 0, 0.0
        reach = MARGIN + either(wanted > 0, _LEAD_A_WORD * unknown, _GLANCE_LEAD * glance)
        labels, top, total = survey(plan, script, room, best, reach)
        found = 0 if labels else list_languages(plan, script, room, best, reach)
        alone = labels + found == 1
        enough = alone & (totals[top] <= _LITTLE_REGRET * known)
        if glance > enough:
            return NO_LABEL, 0.0, 0, 0.0
        most = smaller(
            either(known < _ENOUGH_KNOWN, unknown, known // 6), smaller(unknown, MAX_SPELLED)
        )
        more = either(alone, 0, smaller(2 * spelled + 1, most))
        wanted = either(wanted > 0, either(enough, 0, wanted), more)
        if wanted <= spelled:
            text[STEP], place, doubt = DONE, script[FIRST_COLUMN] + top, 0.0
            if script[WORD_ROWS]:
                doubt = _doubt(plan, room, text, place, widen(totals[top]), unknown)
            if ranks:
                found = list_languages(plan, script, room, best, NEVER)
                fit_far_masses(room, found, doubt * total)
            if labels > 0 and not ranks:
                label, mass = (
                    pointer(plan[LABELS], np.int64)[place],
                    weight_of(plan, script, room, top, best),
                )
            else:
                label, mass = take_best(plan, room, found)
            return label, mass, found, 1 / (total * (1 + doubt))

    for number in range(spelled, wanted):
        word = pointer(room + UNKNOWN, np.int64)[
            before[first] + number * larger(unknown // MAX_SPELLED, 1)
        ]
        request_spelling(room, word, slot + SLOT_TOTALS)
    text[SPELLED], text[STEP] = wanted, TO_WEIGH
    return NO_LABEL, 0.0, 0, 0.0
