"""The kernels that go from UTF-8 to a language and a confidence."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from polyglot_id.backends.polyglot import familiarity
from polyglot_id.backends.polyglot.familiarity import log_odds
from polyglot_id.backends.polyglot.layout import (
    FIRST_COLUMN,
    LABEL_COUNT,
    LANES,
    STEPS_PER_NAT,
    SURPRISE,
    UNKNOWN_SURPRISE,
    WIDTH,
    WORD_ROWS,
)
from polyglot_id.backends.polyglot.plan import (
    BLOCKED,
    CANDIDATES,
    CHARACTERS,
    COLUMN_FIELDS,
    COLUMNS,
    COSTS,
    DAMPING,
    ENTROPY,
    FAMILIARITY,
    LABEL,
    LANGUAGE,
    LETTERS,
    MAX_BYTES,
    NEVER,
    ODDS,
    ODDS_RANGE,
    PRIOR,
    PRIOR_COSTS,
    ROUNDING,
    SAMPLE,
    SCRUBBED,
    SIGNAL_ROOM,
    TOTALS,
    UNKNOWN_WORDS,
    UNSEEN,
    WORD_ROOM,
)
from polyglot_id.backends.polyglot.score import latin_weight, look_up, script_record, spelled_costs
from polyglot_id.backends.polyglot.vectors import (
    add,
    filled,
    lanes_below,
    least,
    load,
    lowest_bit,
    minimum,
    scale,
    store,
)
from polyglot_id.jit import Pointer, kernel, pointer, routine, start_of
from polyglot_id.results import NO_LABEL
from polyglot_id.text.sample import SAMPLE_BYTES, sample
from polyglot_id.text.scrub import scrub
from polyglot_id.text.words import MIXES_SCRIPTS, NEEDS_SCRUB, SCRIPT, main_script, split_words

# Labels further behind the best than this hold too little probability to count.
MARGIN = 9 * STEPS_PER_NAT
_MOST_SPELLED = 48
# A sample settles a long text if it has this many words and gives this confidence.
_SAMPLE_WORDS = 16
_SAMPLE_CONFIDENCE = 0.97

# A candidate is a language: a record of float64s.
_COLUMN, _WEIGHT, _MASS, _FAR_MASS = range(4)
_CANDIDATE_FIELDS = 4


@routine
def _gather(
    plan: Pointer, script: Pointer, words: int, room: int, reach: int
) -> tuple[int, int, float]:
    """List the permitted languages within `reach` of the best, by the costs in TOTALS.

    Returns their number, the best column whether permitted or not, and the total weight.
    """
    first, width = script[FIRST_COLUMN], script[WIDTH]
    damping = pointer(plan[DAMPING], np.int64)[words]
    lowest = filled(NEVER)
    for column in range(0, width, LANES):
        costs = add(
            scale(load(room + TOTALS, column), damping), load(plan[PRIOR_COSTS], first + column)
        )
        store(room + COSTS, column, costs)
        lowest = minimum(lowest, add(costs, load(plan[BLOCKED], first + column)))
    best_cost = least(lowest)
    if best_cost == NEVER:
        return 0, 0, 1.0

    candidates, columns = pointer(room + CANDIDATES, np.float64), pointer(plan[COLUMNS], np.float64)
    limits = filled(min(best_cost + reach, NEVER))
    at, language = -_CANDIDATE_FIELDS, -1.0
    top, top_weight, total = 0, 0.0, 0.0
    for block in range(0, width, LANES):
        lanes = lanes_below(load(room + COSTS, block), limits)
        while lanes:
            column = block + lowest_bit(lanes)
            lanes &= lanes - 1
            record = (first + column) * COLUMN_FIELDS
            behind = pointer(room + COSTS, np.uint16)[column] - best_cost
            step = ODDS_RANGE + max(min(behind, ODDS_RANGE - 1), -ODDS_RANGE)
            weight = pointer(plan[ODDS], np.float64)[step] * columns[record + ROUNDING]
            near = weight if behind < MARGIN else 0.0
            total += near
            if weight > top_weight:
                top, top_weight = column, weight
            if pointer(plan[BLOCKED], np.uint16)[first + column]:
                continue
            if columns[record + LANGUAGE] != language:  # a language's labels are adjacent
                language = columns[record + LANGUAGE]
                at += _CANDIDATE_FIELDS
                candidates[at + _WEIGHT] = candidates[at + _MASS] = candidates[at + _FAR_MASS] = 0
            if weight > candidates[at + _WEIGHT]:
                candidates[at + _COLUMN], candidates[at + _WEIGHT] = first + column, weight
            candidates[at + _MASS] += near
            candidates[at + _FAR_MASS] += weight
    return at // _CANDIDATE_FIELDS + 1, top, total


@routine
def take_best(plan: Pointer, room: int, count: int) -> tuple[int, float]:
    """Remove the best candidate from the list. Returns its label and mass."""
    candidates = pointer(room + CANDIDATES, np.float64)
    best, best_mass = -1, 0.0
    for at in range(0, count * _CANDIDATE_FIELDS, _CANDIDATE_FIELDS):
        mass = candidates[at + _MASS] if candidates[at + _MASS] else candidates[at + _FAR_MASS]
        if mass > best_mass:
            best, best_mass = at, mass
    if best < 0:
        return NO_LABEL, 0.0
    candidates[best + _MASS] = candidates[best + _FAR_MASS] = 0
    record = int(candidates[best + _COLUMN]) * COLUMN_FIELDS
    return int(pointer(plan[COLUMNS], np.float64)[record + LABEL]), best_mass


@routine
def weigh(
    plan: Pointer, kind: int, words: Pointer, count: int, room: int, reach: int
) -> tuple[int, float]:
    """List the candidates for the words of one script.

    Returns their number, and what turns a candidate's mass into its confidence.
    """
    script = script_record(plan, kind)
    width = script[WIDTH]
    if script[LABEL_COUNT] == 0:
        return 0, 0.0
    known, unknown = 1, 0
    if script[WORD_ROWS]:
        known, unknown = look_up(script, kind, words, count, room)
    else:
        store(room + TOTALS, 0, filled(0))
    totals = pointer(room + TOTALS, np.uint16)
    surprise = totals[width + SURPRISE] + unknown * UNKNOWN_SURPRISE * STEPS_PER_NAT

    # Spelling is slow, so it is skipped if the known words leave a single candidate.
    spelled, settled = 0, known > unknown
    while True:
        if not settled:
            spelled = min(unknown, _MOST_SPELLED)
            for number in range(spelled):
                word = pointer(room + UNKNOWN_WORDS, np.int64)[number * unknown // spelled]
                spelled_costs(plan, script, words, word, room)
                for column in range(0, width, LANES):
                    both = add(load(room + TOTALS, column), load(room + COSTS, column))
                    store(room + TOTALS, column, both)
        found, top, total = _gather(plan, script, known + spelled, room, reach)
        if not settled or not unknown or _contenders(room, found) <= 1:
            break
        settled = False
    if not script[WORD_ROWS]:
        return found, 1 / total

    signals = pointer(room + SIGNAL_ROOM, np.float64)
    label = pointer(plan[COLUMNS] + 8 * COLUMN_FIELDS * (script[FIRST_COLUMN] + top), np.float64)
    every = max(known + unknown, 1)
    signals[familiarity.WORDS] = np.log(every)
    signals[familiarity.REGRET] = totals[top] / (STEPS_PER_NAT * max(known + spelled, 1))
    signals[familiarity.SURPRISAL] = surprise / (STEPS_PER_NAT * every) - label[ENTROPY]
    signals[familiarity.UNKNOWN] = unknown / every
    signals[familiarity.SKIPPED] = (unknown - spelled) / every
    signals[familiarity.UNSEEN] = label[UNSEEN]
    signals[familiarity.PRIOR] = label[PRIOR]
    doubt = np.exp(-log_odds(pointer(plan[FAMILIARITY], np.float64), signals))
    return found, 1 / (total * (1 + doubt))


@routine
def _contenders(room: int, count: int) -> int:
    candidates, near = pointer(room + CANDIDATES, np.float64), 0
    for at in range(0, count * _CANDIDATE_FIELDS, _CANDIDATE_FIELDS):
        near += candidates[at + _MASS] > 0
    return near


@routine
def _classify(
    plan: Pointer, text: int, size: int, room: int, reach: int
) -> tuple[int, float, int, float]:
    """Returns the best label and its confidence, and what `weigh` returned for the rest."""
    table = pointer(plan[CHARACTERS], np.int32)
    words, letters = pointer(room + WORD_ROOM, np.int64), pointer(room + LETTERS, np.int32)
    size = min(size, MAX_BYTES)
    sampling = size > 2 * SAMPLE_BYTES
    while True:
        part, part_size, scrubbed = text, size, False
        if sampling:
            part, part_size = room + SAMPLE, sample(text, size, room + SAMPLE)
        while True:
            count, flags = split_words(part, part_size, table, words, letters)
            if scrubbed or not flags & NEEDS_SCRUB:
                break
            part_size = scrub(part, part_size, table, room + SCRUBBED, 0)
            part, scrubbed = room + SCRUBBED, True
        kind = words[SCRIPT] if count else 0
        if flags & MIXES_SCRIPTS:
            kind = main_script(words, count, latin_weight(plan, words, count))
        found, factor = weigh(plan, kind, words, count, room, reach)
        label, mass = take_best(plan, room, found)
        confidence = 0.0 if label == NO_LABEL else min(mass * factor, 1.0)
        if not sampling or (count >= _SAMPLE_WORDS and confidence >= _SAMPLE_CONFIDENCE):
            return label, confidence, found, factor
        sampling = False


@kernel
def classify_all(
    plan_address: int,
    room: int,
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    labels: NDArray[np.int32],
    confidences: NDArray[np.float64],
) -> None:
    """Fill each text's row of `labels` and `confidences` with its best languages."""
    plan, k = pointer(plan_address, np.int64), labels.shape[1]
    reach = MARGIN if k == 1 else NEVER
    for row in range(len(starts)):
        text, size = start_of(data) + starts[row], ends[row] - starts[row]
        label, confidence, found, factor = _classify(plan, text, size, room, reach)
        labels[row, 0], confidences[row, 0] = label, confidence
        for place in range(1, k):
            mass = 1.0
            if labels[row, 0] != NO_LABEL:
                label, mass = take_best(plan, room, found)
                if label == NO_LABEL:  # keyboard mashing is no runner-up
                    label, mass = take_best(plan, room, found)
            labels[row, place] = label
            confidences[row, place] = 0.0 if label == NO_LABEL else mass * factor


@kernel
def classify_one(plan_address: int, room: int, text: bytes) -> tuple[int, float]:
    plan = pointer(plan_address, np.int64)
    label, confidence, _, _ = _classify(plan, start_of(text), len(text), room, MARGIN)
    return label, confidence
