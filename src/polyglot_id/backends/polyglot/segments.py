"""The kernel that finds where a text's language changes: first by script, then by label."""

from __future__ import annotations

import numpy as np

from polyglot_id.backends.polyglot.candidates import take_best
from polyglot_id.backends.polyglot.groups import answer_group
from polyglot_id.backends.polyglot.layout import (
    FIRST_COLUMN,
    LANES,
    STEPS_PER_NAT,
    TEXT_SHARE,
    WIDTH,
    WORD_ROWS,
)
from polyglot_id.backends.polyglot.plan import (
    BLOCKED,
    CHARACTERS,
    LABELS,
    NEVER,
    PRIOR_COSTS,
)
from polyglot_id.backends.polyglot.room import (
    COSTS,
    KIND,
    LABEL_SEGMENTS,
    ORIGINS,
    RANKED_CONFIDENCES,
    RANKED_LABELS,
    SCRIPT_SEGMENTS,
    SEARCH,
    SLOTS,
    SPANS,
    STEP,
    TO_LIST,
)
from polyglot_id.backends.polyglot.score import (
    latin_share,
    script_record,
    word_bucket,
    word_row,
)
from polyglot_id.backends.polyglot.unknown import request_spelling, spell_requested
from polyglot_id.backends.polyglot.vectors import (
    add,
    fill,
    filled,
    load,
    load_bytes,
    minimum,
    store,
    subtract,
)
from polyglot_id.backends.polyglot.viterbi import ENTRY_COSTS, WORD_COSTS, advance, trace
from polyglot_id.jit import Pointer, pointer, routine, start_of, text_kernel
from polyglot_id.machine import byte, is_among, larger, prefetch, smaller, widen
from polyglot_id.results import NO_LABEL
from polyglot_id.text.characters import HAN, HANGUL, KIND_SHIFT, LAST_CODE, LATIN, SEPARATOR
from polyglot_id.text.reader import (
    FIRST,
    LAST,
    OFFSET,
    SOURCE,
    mixes_scripts,
    read_text,
    word_weight,
)
from polyglot_id.text.room import FOLDED, WORDS
from polyglot_id.text.utf8 import read_code
from polyglot_id.text.words import END, FIELDS, SCRIPT, START, word_key

BLOCK_CHARACTERS = 8192
"""The most that one call reads. Its words then fit the search's 16-bit steps."""

SPAN_FIELDS = 4  # start, end, label and confidence, as float64s

# The cost of a change between two words, by what lies between them: a space, a comma or the
# like, or the end of a sentence. Scripts are costed in word weights, labels in steps.
_SCRIPT_SWITCH = (32, 16, 12)
_LABEL_SWITCH = tuple(int(nats * STEPS_PER_NAT) for nats in (7.25, 6.0, 3.0))
# Once a text is known to mix some languages, it changes between them more readily.
_REPEAT_SWITCH = tuple(int(nats * STEPS_PER_NAT) for nats in (2.5, 1.5, 0.5))
# Small differences would add up between close languages.
_IGNORED_COST = STEPS_PER_NAT // 4
# The most that a word can cost rises with its TEXT_SHARE: "the" marks a change, a name does not.
_NAME_COST, _COST_A_SHARE = 2 * STEPS_PER_NAT, 4
_REPEAT_SHARE = 24  # for every word, once the languages are known
# A span this short keeps the label that its surroundings gave it.
_FEW_WORDS = 8

_SPACE = ord(" ")
_is_space = is_among(map(ord, " \xa0"))
_is_spaced = is_among(map(ord, "?!:;»"))  # French puts a space before these
_is_gap = is_among(map(ord, " \xa0\u3000<>@#&"))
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
def _split_by_script(plan: Pointer, text: int, first: int, count: int, room: int) -> int:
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
def _split_by_label(
    plan: Pointer, text: int, kind: int, first_word: int, count: int, room: int
) -> int:
    """Write (column, first word) segments, last first, for the words of one script."""
    script = script_record(plan, kind)
    words = pointer(room + WORDS + 4 * first_word, np.int32)
    search, segments = room + SEARCH, pointer(room + LABEL_SEGMENTS, np.int64)
    first, width = script[FIRST_COLUMN], script[WIDTH]
    segments[1] = 0
    if not script[WORD_ROWS]:
        return 1
    for column in range(0, width, LANES):
        entry = add(load(plan[PRIOR_COSTS], first + column), load(plan[BLOCKED], first + column))
        store(search + ENTRY_COSTS, column, entry)
    switch_costs, found = _LABEL_SWITCH, 1
    for repeat in range(2):
        for step in range(count):
            word = step * FIELDS
            prefetch(
                word_bucket(script, word_key(room, words, smaller(step + 4, count - 1) * FIELDS))
            )
            row = word_row(script, word_key(room, words, word))
            unknown = row == script[WORD_ROWS]
            # A word in another script is unknown, and left unspelled it costs every label 0.
            spelled = unknown and words[word + SCRIPT] == kind
            if spelled:
                fill(room + COSTS, width, 0)
                request_spelling(room, first_word + word, room + COSTS)
                spell_requested(plan, room)
            share = _REPEAT_SHARE if repeat else byte(row, width + TEXT_SHARE)
            highest = filled(_NAME_COST + _COST_A_SHARE * share)
            for column in range(0, width, LANES):
                costs = load(room + COSTS, column) if spelled else load_bytes(row, column)
                costs = minimum(subtract(costs, filled(_IGNORED_COST)), highest)
                store(search + WORD_COSTS, column, costs)
            advance(
                search, width, step, switch_costs[_break_before(text, words, word) if step else 0]
            )
        found = trace(search, count, segments)
        if found == 1 or repeat:
            break
        switch_costs = _REPEAT_SWITCH
        for column in range(0, width, LANES):
            store(search + ENTRY_COSTS, column, filled(NEVER))
        for segment in range(found):
            pointer(search + ENTRY_COSTS, np.uint16)[segments[2 * segment]] = 0
    return found


@routine
def _identify(
    plan: Pointer, kind: int, first: int, count: int, room: int, column: int
) -> tuple[int, float]:
    """The label and confidence of some words. If `column` is not -1, it decides the label."""
    text = pointer(room + SLOTS, np.int64)
    text[STEP], text[KIND], text[FIRST], text[LAST] = TO_LIST, kind, first, first + FIELDS * count
    found, factor = answer_group(
        plan, room, 1, column >= 0, 1, room + RANKED_LABELS, room + RANKED_CONFIDENCES
    )
    label = widen(pointer(room + RANKED_LABELS, np.int32)[0])
    if column >= 0:
        wanted = pointer(plan[LABELS], np.int64)[script_record(plan, kind)[FIRST_COLUMN] + column]
        mass = 1.0
        while mass and label != wanted:
            runner_up, mass = take_best(plan, room, found)
            if mass and runner_up == wanted:
                return wanted, mass * factor
    return label, pointer(room + RANKED_CONFIDENCES, np.float64)[0]


@routine
def _is_punctuation(table: Pointer, code: int) -> bool:
    kind = table[smaller(code, LAST_CODE)] >> KIND_SHIFT
    return bool(kind == SEPARATOR) and not _is_gap(code)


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
            spaced = (
                _is_space(code) and after < size and _is_spaced(read_code(text, after, size)[0])
            )
            if not (spaced or _is_punctuation(table, code)):
                break
            at, characters = after, characters + 1
        spans[span], spans[span + 1] = start, characters


@text_kernel
def find_spans(plan_address: int, room: int, utf8: bytes) -> int:
    """Write the spans of a text to SPANS and return their number. Neighbours may agree."""
    plan = pointer(plan_address, np.int64)
    table = pointer(plan[CHARACTERS], np.int32)
    words, spans = pointer(room + WORDS, np.int32), pointer(room + SPANS, np.float64)
    by_script = pointer(room + SCRIPT_SEGMENTS, np.int64)
    by_label = pointer(room + LABEL_SEGMENTS, np.int64)
    origins = pointer(room + ORIGINS, np.int64)
    read = read_text(room, start_of(utf8), len(utf8), table, 0, room + ORIGINS)
    text, scrubbed = room + FOLDED, read[SOURCE] != start_of(utf8)
    count = (read[LAST] - read[FIRST]) // FIELDS
    by_script[0], by_script[1], runs = words[read[FIRST] + SCRIPT], 0, smaller(count, 1)
    if mixes_scripts(words, read[FIRST], read[LAST]):
        runs = _split_by_script(plan, text, read[FIRST], count, room)

    written = 0
    for run in range(runs - 1, -1, -1):
        kind, skipped = by_script[2 * run], by_script[2 * run + 1]
        length = (by_script[2 * run - 1] if run else count) - skipped
        parts = _split_by_label(plan, text, kind, read[FIRST] + FIELDS * skipped, length, room)
        for part in range(parts - 1, -1, -1):
            opening = by_label[2 * part + 1]
            size = (by_label[2 * part - 1] if part else length) - opening
            first = read[FIRST] + FIELDS * (skipped + opening)
            column = by_label[2 * part] if parts > 1 and size <= _FEW_WORDS else -1
            label, confidence = _identify(plan, kind, first, size, room, column)
            if label == NO_LABEL:
                continue
            start = words[first + START] - read[OFFSET]
            end = words[first + (size - 1) * FIELDS + END] - read[OFFSET]
            span = written * SPAN_FIELDS
            spans[span] = origins[start] if scrubbed else start
            spans[span + 1] = origins[end] if scrubbed else end
            spans[span + 2], spans[span + 3] = label, confidence
            written += 1
    _to_characters(start_of(utf8), len(utf8), table, spans, written)
    return written
