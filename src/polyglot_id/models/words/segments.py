"""The kernel that finds where a text's language changes: first by script, then by label."""

from __future__ import annotations

import numpy as np

from polyglot_id._native.jit import Pointer, pointer, routine, start_of, text_kernel
from polyglot_id._native.machine import float_bits, is_among, larger, smaller, widen
from polyglot_id._text.characters import KIND_SHIFT, LAST_CODE, SEPARATOR
from polyglot_id._text.reader import (
    FIRST,
    LAST,
    OFFSET,
    SOURCE,
    mixes_scripts,
    read_text,
)
from polyglot_id._text.room import FOLDED, WORDS
from polyglot_id._text.utf8 import count_characters, read_code
from polyglot_id._text.words import END, FIELDS, SCRIPT, START
from polyglot_id.models.words.candidates import take_best
from polyglot_id.models.words.groups import answer_group
from polyglot_id.models.words.layout import (
    FIRST_COLUMN,
)
from polyglot_id.models.words.plan import (
    CHARACTERS,
    LABELS,
)
from polyglot_id.models.words.room import (
    KIND,
    LABEL_SEGMENTS,
    ORIGINS,
    RANKED_CONFIDENCES,
    RANKED_LABELS,
    SCRIPT_SEGMENTS,
    SLOTS,
    SPANS,
    STEP,
    TO_LIST,
)
from polyglot_id.models.words.score import (
    script_record,
)
from polyglot_id.models.words.switches import split_by_label, split_by_script
from polyglot_id.results import NO_LABEL

BLOCK_CHARACTERS = 8192
"""The most that one call reads. Its words then fit the search's 16-bit steps."""

SPAN_FIELDS = 4  # start, end and label as int64s, and the confidence as a float64

# A span this short keeps the label that its surroundings gave it.
_FEW_WORDS = 8

_is_space = is_among(map(ord, " \xa0"))
_is_spaced = is_among(map(ord, "?!:;»"))  # French puts a space before these
_is_gap = is_among(map(ord, " \xa0\u3000<>@#&"))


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
def _to_characters(
    text: int, size: int, table: Pointer, spans: Pointer, count: int, offset: int
) -> None:
    """Widen each span over the punctuation that it touches, and count in characters.

    `offset` of those come before the text.
    """
    at, characters = 0, offset
    for span in range(0, count * SPAN_FIELDS, SPAN_FIELDS):
        start = characters
        while at < spans[span]:
            code, at = read_code(text, at, size)
            characters += 1
            if not _is_punctuation(table, code):
                start = characters
        characters += count_characters(text + at, spans[span + 1] - at)
        at = larger(at, spans[span + 1])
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
def find_spans(plan_address: int, room: int, offset: int, utf8: bytes) -> int:
    """Write the spans of a text to SPANS and return their number. Neighbours may agree."""
    plan = pointer(plan_address, np.int64)
    table = pointer(plan[CHARACTERS], np.int32)
    words, spans = pointer(room + WORDS, np.int32), pointer(room + SPANS, np.int64)
    by_script = pointer(room + SCRIPT_SEGMENTS, np.int64)
    by_label = pointer(room + LABEL_SEGMENTS, np.int64)
    origins = pointer(room + ORIGINS, np.int64)
    read = read_text(room, start_of(utf8), len(utf8), table, 0, room + ORIGINS)
    text, scrubbed = room + FOLDED, read[SOURCE] != start_of(utf8)
    count = (read[LAST] - read[FIRST]) // FIELDS
    by_script[0], by_script[1], runs = words[read[FIRST] + SCRIPT], 0, smaller(count, 1)
    if mixes_scripts(words, read[FIRST], read[LAST]):
        runs = split_by_script(plan, text, read[FIRST], count, room)

    written = 0
    for run in range(runs - 1, -1, -1):
        kind, skipped = by_script[2 * run], by_script[2 * run + 1]
        length = (by_script[2 * run - 1] if run else count) - skipped
        parts = split_by_label(plan, text, kind, read[FIRST] + FIELDS * skipped, length, room)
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
            spans[span + 2], spans[span + 3] = label, float_bits(confidence)
            written += 1
    _to_characters(start_of(utf8), len(utf8), table, spans, written, offset)
    return written
