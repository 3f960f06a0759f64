"""Blank the lines that are code, and all but the prose of those that are records.

`return total` could be English. It is the company that tells, so lines are judged in runs: each
run reaches from one line of prose to the next.
"""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import is_either
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.ascii import TAB, blank, line_end
from polyglot_id._text.kernel.bytewise import SPACE
from polyglot_id._text.kernel.prose.line_kinds import (
    CODE,
    LABELLED,
    MESSAGE,
    NAME,
    PROSE,
    RECORD,
    SETTING,
    SURE,
    SURE_ALONE,
    classify_line,
    name_end,
)
from polyglot_id._text.kernel.prose.tally import count_tokens
from polyglot_id._text.kernel.prose.values import (
    keep_prose_of_records,
    keep_prose_strings,
    keep_prose_value,
)

_NO_ASCII = 1 << 30  # as the fewest words that make prose


@compiled_once
def read_line(text: Bytes, start: int) -> tuple[Bytes, bool, int]:
    """The line at `start` less its outer space, whether it is indented, and where the next is."""
    end = line_end(text, start)
    first, last = start, end
    while first < end and is_either(text[first], SPACE, TAB):
        first += 1
    is_indented = start < first < end and text[first] > SPACE  # and not where markup was
    while first < end and text[first] <= SPACE:
        first += 1
    while first < last and text[last - 1] <= SPACE:
        last -= 1
    return text[first:last], is_indented, end + 1


@inlined
def _computes(assignment: Bytes) -> bool:
    """It has more code than its equals sign."""
    _, _, code, has_wide = count_tokens(assignment, True)
    return code > 1 and not has_wide


@inlined
def _blank_run(
    run: Bytes, is_code: bool, has_fields: bool, has_settings: bool, is_lenient: bool
) -> None:
    fewest_words, start = 1 if is_lenient else 2, 0
    while start < len(run):
        line, is_indented, start = read_line(run, start)
        kind = classify_line(line, is_indented)[0]
        if is_code and kind == SETTING and _computes(line):
            kind = CODE
        if is_either(kind, LABELLED, SETTING) and (has_fields or kind == SETTING):
            keep_prose_value(line, name_end(line), fewest_words if has_settings else 1)
        elif kind == NAME and (is_code or (has_settings and not is_lenient)):
            blank(line, 0, len(line))
        elif is_code and (kind == RECORD or (kind == MESSAGE and not is_lenient)):
            keep_prose_strings(line, fewest_words)
        elif is_code and kind == CODE:
            keep_prose_strings(line, 2 if is_lenient else _NO_ASCII)


@compiled_once
def blank_code_lines(text: Bytes, is_lenient: bool) -> None:
    """With `is_lenient`, one-word values, messages and the strings in code are kept."""
    needed = SURE if line_end(text, 0) < len(text) - 1 else SURE_ALONE
    start = run_start = signs = fields = settings = 0
    while start < len(text):
        line, is_indented, end = read_line(text, start)
        kind, line_signs = classify_line(line, is_indented)
        signs, settings = signs + line_signs, settings + (kind == SETTING)
        fields += is_either(kind, LABELLED, SETTING)
        if kind == PROSE:
            keep_prose_of_records(line, 1 if is_lenient else 2)
        if kind == PROSE or end >= len(text):
            if signs >= needed or fields > 1:
                run = text[run_start : start if kind == PROSE else len(text)]
                _blank_run(run, signs >= needed, fields > 1, settings > 0, is_lenient)
            run_start, signs, fields, settings = end, 0, 0, 0
        start = end
