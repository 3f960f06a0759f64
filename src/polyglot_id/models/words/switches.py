"""Find where a run of words changes its script or its label."""

from __future__ import annotations

import numpy as np

from polyglot_id._native.jit import Pointer, pointer, routine
from polyglot_id._native.machine import byte, either, is_among, larger, smaller, widen
from polyglot_id._text.characters import HAN, HANGUL, LATIN
from polyglot_id._text.reader import (
    word_weight,
)
from polyglot_id._text.room import WORDS
from polyglot_id._text.utf8 import read_code
from polyglot_id._text.words import END, FIELDS, SCRIPT, START
from polyglot_id.models.words.layout import (
    FIRST_COLUMN,
    LANES,
    MAX_WIDTH,
    STEPS_PER_NAT,
    TEXT_SHARE,
    WIDTH,
    WORD_ROWS,
)
from polyglot_id.models.words.plan import (
    BLOCKED,
    NEVER,
    PRIOR_COSTS,
)
from polyglot_id.models.words.room import (
    COSTS,
    COUNTS,
    LABEL_SEGMENTS,
    LISTED,
    LOOKED_UP,
    ROWS,
    SCORED_WORDS,
    SCRIPT_SEGMENTS,
    SEARCH,
    SPELLED_COSTS,
    UNKNOWN_BEFORE,
)
from polyglot_id.models.words.score import (
    find_rows,
    latin_share,
    list_word,
    script_record,
)
from polyglot_id.models.words.unknown import request_spelling, spell_requested
from polyglot_id.models.words.vectors import (
    add,
    fill,
    filled,
    load,
    load_bytes,
    minimum,
    store,
    subtract,
)
from polyglot_id.models.words.viterbi import ENTRY_COSTS, WORD_COSTS, advance, trace

# The cost of a change between two words, by what lies between them: a space, a comma or the
# like, or the end of a sentence. Scripts are costed in word weights, labels in steps.
_SCRIPT_SWITCH = (32, 16, 12)
# Labels are searched for up to three times: readily and without spelling, to rule a change out;
# warily, to find the languages; and readily again, among those alone.
_SCREEN, _FIND, _REFINE = range(3)
_WARY_SWITCH = tuple(int(nats * STEPS_PER_NAT) for nats in (7.25, 6.0, 3.0))
_READY_SWITCH = tuple(int(nats * STEPS_PER_NAT) for nats in (2.5, 1.5, 0.5))
# Small differences would add up between close languages.
_IGNORED_COST = STEPS_PER_NAT // 4
# The most that a word can cost rises with its TEXT_SHARE: "the" marks a change, a name does not.
_NAME_COST, _COST_A_SHARE = 2 * STEPS_PER_NAT, 4
_REFINED_SHARE = 24  # for every word, once the languages are known

_SPACE = ord(" ")
_ends_sentence = is_among(map(ord, ".!?\n。！？؟।…"))


@routine
def _break_before(text: int, words: Pointer, word: int) -> int:
    """0 if just spaces come before a word, 1 if other marks do, and 2 if a sentence ends."""
    at, end, strength = widen(words[word - FIELDS + END]), widen(words[word + START]), 0
    while at < end:
        code, at = read_code(text, at, end)
        if code != _SPACE:
            strength = larger(strength, 2 if _ends_sentence(code) else 1)
    return strength


@routine
def split_by_script(plan: Pointer, text: int, first: int, count: int, room: int) -> int:
    """Write (script, first word) segments, last first. A few foreign words don't make one."""
    search, segments = room + SEARCH, pointer(room + SCRIPT_SEGMENTS, np.int64)
    words = pointer(room + WORDS + 4 * first, np.int32)
    kinds, present = pointer(room + COSTS, np.int16), 0
    for word in range(0, count * FIELDS, FIELDS):
        lane = 0
        while lane < present and kinds[lane] != words[word + SCRIPT]:
            lane += 1
        if lane == present and present < LANES:
            kinds[lane], present = words[word + SCRIPT], present + 1
    store(search + ENTRY_COSTS, 0, filled(NEVER))
    for step in range(count):
        word = step * FIELDS
        kind = words[word + SCRIPT]
        weight = word_weight(words, word)
        if kind == LATIN:
            weight = latin_share(plan, room, first + word)
        for lane in range(present):
            hanja = kind == HAN and kinds[lane] == HANGUL
            cost = 0 if kinds[lane] == kind else weight // 3 if hanja else weight
            pointer(search + WORD_COSTS, np.uint16)[lane] = cost
            pointer(search + ENTRY_COSTS, np.uint16)[lane] = 0
        advance(
            search, LANES, step, _SCRIPT_SWITCH[_break_before(text, words, word) if step else 0]
        )
    found = trace(search, count, segments)
    for segment in range(found):
        segments[2 * segment] = kinds[segments[2 * segment]]
    return found


@routine
def _score_words(plan: Pointer, kind: int, first: int, count: int, spell: bool, room: int) -> None:
    """Write some words' ROWS, and the costs of the unknown ones to SPELLED_COSTS.

    One that is left unspelled, as those in another script are, costs every label 0.
    """
    script, words = script_record(plan, kind), pointer(room + WORDS, np.int32)
    counts, rows = pointer(room + COUNTS, np.int64), pointer(room + ROWS, np.int64)
    counts[LOOKED_UP], counts[LISTED] = 0, count
    for number in range(count):
        list_word(plan, room, kind, first + FIELDS * number, number)
    find_rows(room)
    for number in range(count):
        word, costs = first + FIELDS * number, room + SPELLED_COSTS + 2 * MAX_WIDTH * number
        if rows[number] == script[WORD_ROWS]:
            fill(costs, script[WIDTH], 0)
            if spell & (words[word + SCRIPT] == kind):
                request_spelling(room, word, costs)
    spell_requested(plan, room)


@routine
def _search(
    plan: Pointer, text: int, kind: int, first: int, count: int, stage: int, room: int
) -> int:
    script, words = script_record(plan, kind), pointer(room + WORDS + 4 * first, np.int32)
    search, width = room + SEARCH, script[WIDTH]
    for step in range(count):
        word, number = step * FIELDS, step % SCORED_WORDS
        if number == 0 and (stage != _REFINE or count > SCORED_WORDS):
            scored = smaller(count - step, SCORED_WORDS)
            _score_words(plan, kind, first + word, scored, stage != _SCREEN, room)
        row = pointer(room + ROWS, np.int64)[number]
        unknown, spelled = row == script[WORD_ROWS], room + SPELLED_COSTS + 2 * MAX_WIDTH * number
        share = either(stage == _REFINE, _REFINED_SHARE, byte(row, width + TEXT_SHARE))
        highest = filled(_NAME_COST + _COST_A_SHARE * share)
        for column in range(0, width, LANES):
            costs = load(spelled, column) if unknown else load_bytes(row, column)
            costs = minimum(subtract(costs, filled(_IGNORED_COST)), highest)
            store(search + WORD_COSTS, column, costs)
        strength = _break_before(text, words, word) if step else 0
        switch_cost = either(stage == _FIND, _WARY_SWITCH[strength], _READY_SWITCH[strength])
        advance(search, width, step, switch_cost)
    return trace(search, count, pointer(room + LABEL_SEGMENTS, np.int64))


@routine
def split_by_label(plan: Pointer, text: int, kind: int, first: int, count: int, room: int) -> int:
    """Write (column, first word) segments, last first, for the words of one script."""
    script, segments = script_record(plan, kind), pointer(room + LABEL_SEGMENTS, np.int64)
    entry_costs, segments[1] = room + SEARCH + ENTRY_COSTS, 0
    if not script[WORD_ROWS] or count == 1:
        return 1
    for column in range(0, script[WIDTH], LANES):
        place = script[FIRST_COLUMN] + column
        store(entry_costs, column, add(load(plan[PRIOR_COSTS], place), load(plan[BLOCKED], place)))
    stage = either(count > SCORED_WORDS, _FIND, _SCREEN)  # a long text seldom passes the screen
    while True:
        found = _search(plan, text, kind, first, count, stage, room)
        unknown = pointer(room + UNKNOWN_BEFORE, np.int64)[smaller(count, SCORED_WORDS)]
        blind = (stage == _SCREEN) & (3 * unknown > count)
        if (found == 1) & (not blind) | (stage == _REFINE):
            return found
        if stage == _FIND:
            fill(entry_costs, script[WIDTH], NEVER)
            for segment in range(found):
                pointer(entry_costs, np.uint16)[segments[2 * segment]] = 0
        stage += 1
