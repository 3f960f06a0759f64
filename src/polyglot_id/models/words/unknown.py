"""Spell out the words that a model lacks, several at a time."""

from __future__ import annotations

import numpy as np

from polyglot_id._native.jit import Pointer, pointer, routine
from polyglot_id._native.machine import widen
from polyglot_id._text.reader import read_letters
from polyglot_id._text.room import FOLDED, WORDS
from polyglot_id._text.words import SCRIPT
from polyglot_id.models.words.layout import (
    LANES,
    MAX_WIDTH,
    SPELLING_KNOTS,
    STEPS_PER_NAT,
    WIDTH,
)
from polyglot_id.models.words.plan import CHARACTERS, SLOPES
from polyglot_id.models.words.room import (
    BOUNDS,
    COUNTS,
    LETTERS,
    REQUESTED,
    REQUESTS,
    SPELLING,
    TARGETS,
)
from polyglot_id.models.words.score import script_record
from polyglot_id.models.words.spell import MOST_WORDS, spell
from polyglot_id.models.words.vectors import add, filled, load, minimum, scale, store

_NEAR, _MIDDLE, _FAR = (STEPS_PER_NAT * knot for knot in SPELLING_KNOTS)


@routine
def request_spelling(room: int, word: int, totals: int) -> None:
    """Have `spell_requested` add a word's costs to those at `totals`."""
    counts, requests = pointer(room + COUNTS, np.int64), pointer(room + REQUESTS, np.int64)
    requests[counts[REQUESTED]], requests[counts[REQUESTED] + 1] = word, totals
    counts[REQUESTED] += 2


@routine
def spell_requested(plan: Pointer, room: int) -> None:
    counts, requests = pointer(room + COUNTS, np.int64), pointer(room + REQUESTS, np.int64)
    words, table = pointer(room + WORDS, np.int32), pointer(plan[CHARACTERS], np.int32)
    bounds, targets = pointer(room + BOUNDS, np.int64), pointer(room + TARGETS, np.int64)
    while counts[REQUESTED]:  # a script at a time
        kind, taken, left = words[requests[0] + SCRIPT], 0, 0
        for request in range(0, counts[REQUESTED], 2):
            word, totals = requests[request], requests[request + 1]
            if (words[word + SCRIPT] == kind) & (taken < MOST_WORDS):
                letters = pointer(room + LETTERS + 4 * bounds[taken], np.int32)
                length = read_letters(room + FOLDED, words, word, table, letters)
                bounds[taken + 1], targets[taken] = bounds[taken] + length, totals
                taken += 1
            else:
                requests[left], requests[left + 1] = word, totals
                left += 2
        counts[REQUESTED], script, slopes = left, script_record(plan, widen(kind)), plan[SLOPES]
        spell(script, pointer(room + LETTERS, np.int32), bounds, taken, room + SPELLING)
        for word in range(taken):
            for column in range(0, script[WIDTH], LANES):
                costs = load(room + SPELLING + 2 * MAX_WIDTH * word, column)
                near = scale(minimum(costs, filled(_NEAR)), slopes)
                middle = scale(minimum(costs, filled(_MIDDLE)), slopes + 2)
                far = scale(minimum(costs, filled(_FAR)), slopes + 4)
                total = add(load(targets[word], column), add(add(near, middle), far))
                store(targets[word], column, total)
