"""The kernel that finds where a text's language changes: first by script, then by label."""

from __future__ import annotations

import numpy as np

from polyglot_id.backends.polyglot.classify import MARGIN, take_best, weigh
from polyglot_id.backends.polyglot.layout import (
    FIRST_COLUMN,
    LANES,
    STEPS_PER_NAT,
    WIDTH,
    WORD_ROWS,
)
from polyglot_id.backends.polyglot.plan import (
    BLOCKED,
    CHARACTERS,
    COLUMN_FIELDS,
    COLUMNS,
    COSTS,
    LABEL,
    LABEL_SEGMENTS,
    LETTERS,
    NEVER,
    ORIGINS,
    PRIOR_COSTS,
    SCRIPT_SEGMENTS,
    SCRUBBED,
    SEARCH,
    SPANS,
    WORD_ROOM,
)
from polyglot_id.backends.polyglot.score import (
    latin_weight,
    script_record,
    spelled_costs,
    word_bucket,
    word_row,
)
from polyglot_id.backends.polyglot.vectors import (
    add,
    filled,
    load,
    load_bytes,
    minimum,
    prefetch,
    store,
    subtract,
)
from polyglot_id.backends.polyglot.viterbi import ENTRY_COSTS, WORD_COSTS, advance, trace
from polyglot_id.jit import Pointer, byte, kernel, pointer, routine, start_of
from polyglot_id.results import NO_LABEL
from polyglot_id.text.characters import HAN, HANGUL, KIND_SHIFT, LAST_CODE, LATIN, SEPARATOR
from polyglot_id.text.scrub import scrub
from polyglot_id.text.utf8 import read_code
from polyglot_id.text.words import (
    END,
    FIELDS,
    KEY,
    LENGTH,
    MIXES_SCRIPTS,
    NEEDS_SCRUB,
    SCRIPT,
    START,
    split_words,
    word_weight,
)

BLOCK_CHARACTERS = 8192
"""The most that one call reads. Its words then fit the search's 16-bit steps."""

SPAN_FIELDS = 4  # start, end, label and confidence, as float64s

# The cost of a change between two words, by what lies between them: a space, a comma or the
# like, or the end of a sentence. Scripts are costed in word weights, labels in steps.
_SCRIPT_SWITCH = (30, 14, 8)
_LABEL_SWITCH = tuple(int(nats * STEPS_PER_NAT) for nats in (7.0, 5.5, 3.0))
# Once a text is known to mix some languages, it changes between them more readily.
_REPEAT_SWITCH = tuple(int(nats * STEPS_PER_NAT) for nats in (2.0, 1.5, 0.5))
# Small differences add up between close languages, and large ones come from single names.
_IGNORED_COST, _HIGHEST_COST = STEPS_PER_NAT // 2, 7 * STEPS_PER_NAT
# A span this short keeps the label that its surroundings gave it.
_FEW_WORDS = 8

_SPACE, _GREATER = b" >"
_SENTENCE_ENDS = tuple(map(ord, ".!?\n。！？؟।…"))


@routine
def _break_before(text: int, words: Pointer, word: int) -> int:
    """0 if just spaces come before a word, 1 if other marks do, and 2 if a sentence ends."""
    at, end, strength = words[word - FIELDS + END], words[word + START], 0
    while at < end:
        code, at = read_code(text, at, end)
        if code != _SPACE:
            strength = max(strength, 2 if code in _SENTENCE_ENDS else 1)
    return strength


@routine
def _split_by_script(plan: Pointer, text: int, words: Pointer, count: int, room: int) -> int:
    """Write (script, first word) segments, last first. A few foreign words don't make one."""
    search, segments = room + SEARCH, pointer(room + SCRIPT_SEGMENTS, np.int64)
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
        weight = word_weight(kind, words[word + LENGTH])
        if kind == LATIN:
            weight = latin_weight(plan, pointer(room + WORD_ROOM + 8 * word, np.int64), 1)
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
def _split_by_label(
    plan: Pointer, text: int, kind: int, words: Pointer, count: int, room: int
) -> int:
    """Write (column, first word) segments, last first, for the words of one script."""
    script = script_record(plan, kind)
    search, segments = room + SEARCH, pointer(room + LABEL_SEGMENTS, np.int64)
    first, width = script[FIRST_COLUMN], script[WIDTH]
    segments[1] = 0
    if not script[WORD_ROWS]:
        return 1
    for column in range(0, width, LANES):
        entry = add(load(plan[PRIOR_COSTS], first + column), load(plan[BLOCKED], first + column))
        store(search + ENTRY_COSTS, column, entry)
    switch_costs, found = _LABEL_SWITCH, 1
    for _ in range(2):
        for step in range(count):
            word = step * FIELDS
            prefetch(word_bucket(script, words[min(step + 4, count - 1) * FIELDS + KEY]))
            row = word_row(script, words[word + KEY])
            unknown = row == script[WORD_ROWS]
            # A word in another script is unknown, and left unspelled it costs every label 0.
            spelled = unknown and words[word + SCRIPT] == kind
            if spelled:
                spelled_costs(plan, script, words, word, room)
            for column in range(0, width, LANES):
                costs = load(room + COSTS, column) if spelled else load_bytes(row, column)
                costs = minimum(subtract(costs, filled(_IGNORED_COST)), filled(_HIGHEST_COST))
                store(search + WORD_COSTS, column, costs)
            advance(
                search, width, step, switch_costs[_break_before(text, words, word) if step else 0]
            )
        found = trace(search, count, segments)
        if found == 1 or switch_costs[0] == _REPEAT_SWITCH[0]:
            break
        switch_costs = _REPEAT_SWITCH
        for column in range(0, width, LANES):
            store(search + ENTRY_COSTS, column, filled(NEVER))
        for segment in range(found):
            pointer(search + ENTRY_COSTS, np.uint16)[segments[2 * segment]] = 0
    return found


@routine
def _identify(
    plan: Pointer, kind: int, words: Pointer, count: int, room: int, column: int
) -> tuple[int, float]:
    """The label and confidence of some words. If `column` is not -1, it decides the label."""
    found, factor = weigh(plan, kind, words, count, room, MARGIN if column < 0 else NEVER)
    label, mass = take_best(plan, room, found)
    if column >= 0:
        record = (script_record(plan, kind)[FIRST_COLUMN] + column) * COLUMN_FIELDS
        wanted = int(pointer(plan[COLUMNS], np.float64)[record + LABEL])
        runner_up, its_mass = label, mass
        while runner_up != wanted and its_mass:
            runner_up, its_mass = take_best(plan, room, found)
        if its_mass:
            label, mass = runner_up, its_mass
    return label, min(mass * factor, 1.0)


@routine
def _is_punctuation(table: Pointer, code: int) -> bool:
    kind = table[min(code, LAST_CODE)] >> KIND_SHIFT
    return bool(kind == SEPARATOR) and code not in (_SPACE, _GREATER, 0xA0, 0x3000)


@routine
def _to_characters(text: int, size: int, table: Pointer, spans: Pointer, count: int) -> None:
    """Widen each span over the punctuation that it touches, and count in characters."""
    at = characters = 0
    for span in range(0, count * SPAN_FIELDS, SPAN_FIELDS):
        start = characters
        while at < spans[span]:
            code, at = read_code(text, at, size)
            characters += 1
            if not _is_punctuation(table, code):
                start = characters
        while at < spans[span + 1]:
            characters += byte(text, at) & 0xC0 != 0x80
            at += 1
        while at < size:
            code, after = read_code(text, at, size)
            if not _is_punctuation(table, code):
                break
            at, characters = after, characters + 1
        spans[span], spans[span + 1] = start, characters


@kernel
def find_spans(plan_address: int, room: int, utf8: bytes) -> int:
    """Write the spans of a text to SPANS and return their number. Neighbours may agree."""
    plan = pointer(plan_address, np.int64)
    table, letters = pointer(plan[CHARACTERS], np.int32), pointer(room + LETTERS, np.int32)
    words, spans = pointer(room + WORD_ROOM, np.int64), pointer(room + SPANS, np.float64)
    by_script = pointer(room + SCRIPT_SEGMENTS, np.int64)
    by_label = pointer(room + LABEL_SEGMENTS, np.int64)
    text, origins = start_of(utf8), pointer(room + ORIGINS, np.int64)
    count, flags = split_words(text, len(utf8), table, words, letters)
    scrubbed = flags & NEEDS_SCRUB
    if scrubbed:
        size = scrub(text, len(utf8), table, room + SCRUBBED, room + ORIGINS)
        text = room + SCRUBBED
        count, flags = split_words(text, size, table, words, letters)
    by_script[0], by_script[1], runs = words[SCRIPT], 0, min(count, 1)
    if flags & MIXES_SCRIPTS:
        runs = _split_by_script(plan, text, words, count, room)

    written = 0
    for run in range(runs - 1, -1, -1):
        kind, first = by_script[2 * run], by_script[2 * run + 1]
        length = (by_script[2 * run - 1] if run else count) - first
        run_words = room + WORD_ROOM + 8 * FIELDS * first
        parts = _split_by_label(plan, text, kind, pointer(run_words, np.int64), length, room)
        for part in range(parts - 1, -1, -1):
            opening = by_label[2 * part + 1]
            size = (by_label[2 * part - 1] if part else length) - opening
            part_words = pointer(run_words + 8 * FIELDS * opening, np.int64)
            column = by_label[2 * part] if parts > 1 and size <= _FEW_WORDS else -1
            label, confidence = _identify(plan, kind, part_words, size, room, column)
            if label == NO_LABEL:
                continue
            start, end = part_words[START], part_words[(size - 1) * FIELDS + END]
            span = written * SPAN_FIELDS
            spans[span] = origins[start] if scrubbed else start
            spans[span + 1] = origins[end] if scrubbed else end
            spans[span + 2], spans[span + 3] = label, confidence
            written += 1
    _to_characters(start_of(utf8), len(utf8), table, spans, written)
    return written
