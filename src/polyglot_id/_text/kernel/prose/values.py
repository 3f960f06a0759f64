"""Blank a record or the value of a field, but for the prose in it."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import is_among, is_either
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.ascii import (
    APOSTROPHE,
    BACKSLASH,
    CLOSE_BRACE,
    COLON,
    DELETED,
    EQUALS,
    OPEN_BRACE,
    QUOTE,
    blank,
    byte_at,
    run_end,
)
from polyglot_id._text.kernel.bytewise import SPACE, finder
from polyglot_id._text.kernel.prose.tally import ends_sentence, is_prose, opens_string, string_end

_ends_cell = is_among(b",;|\t")
_is_escaped_space = is_among(b'nrt"')
_next_brace, _next_escape = finder(b"{}"), finder(b"\\{}")


@inlined
def _unescape(string: Bytes, mark: int) -> None:
    at = _next_escape(string, 0)
    while at < len(string):
        if string[at] == BACKSLASH and _is_escaped_space(byte_at(string, at + 1)):
            blank(string, at, at + 2)
        elif string[at] != BACKSLASH and mark == OPEN_BRACE:  # as in {G}erman
            string[at] = DELETED
        at = _next_escape(string, at + 1)


@compiled_once
def keep_prose_strings(line: Bytes, fewest_words: int) -> None:
    """Blank a line but for the quoted strings that are prose, and are not the names of fields."""
    at = kept = 0
    previous = SPACE
    while at < len(line):
        if opens_string(line[at], previous) or (at == 0 and line[at] == APOSTROPHE):
            end = string_end(line, at)
            string = line[at + 1 : end]
            is_name = byte_at(line, run_end(line, end + 1, SPACE)) == COLON
            if line[at] == OPEN_BRACE and opens_record(line, at):
                end = at  # not BibTeX after all
            elif not is_name:
                _unescape(string, line[at])
                if is_prose(string, fewest_words):
                    blank(line, kept, at + 1)
                    kept = end
            at, previous = end, OPEN_BRACE if end == at else QUOTE
        elif line[at] > SPACE:
            previous = line[at]
        at += 1
    blank(line, kept, len(line))


@inlined
def opens_record(line: Bytes, at: int) -> bool:
    """Whether a brace and a quote start at `at`, as in JSON."""
    following = byte_at(line, at + 1 + (byte_at(line, at + 1) == SPACE))
    return byte_at(line, at) == OPEN_BRACE and is_either(following, QUOTE, APOSTROPHE)


@inlined
def keep_prose_of_records(line: Bytes, fewest_words: int) -> None:
    """For a line of prose: treat each record that is pasted into it as a line of its own."""
    start = _next_brace(line, 0)
    while start < len(line):
        end, depth = start + 1, int(opens_record(line, start))
        while depth and end < len(line):
            end = _next_brace(line, end)
            depth += -1 if byte_at(line, end) == CLOSE_BRACE else 1
            end = min(end + 1, len(line))
        if end > start + 1:
            keep_prose_strings(line[start:end], fewest_words)
        start = _next_brace(line, end)


@inlined
def _keep_prose_cells(values: Bytes, fewest_words: int) -> None:
    """In a sentence, a comma with a space after it does not end a cell."""
    start, is_sentence = 0, ends_sentence(values) or fewest_words == 1
    for at in range(len(values) + 1):
        is_pause = is_sentence and byte_at(values, at + 1) == SPACE
        if at == len(values) or (_ends_cell(values[at]) and not is_pause):
            if not is_prose(values[start:at], fewest_words):
                blank(values, start, at)
            start = at + 1


@inlined
def keep_prose_value(line: Bytes, name_end: int, fewest_words: int) -> None:
    """Blank a field's name, and what is not prose of its value."""
    sign, start = line[name_end - 1], run_end(line, name_end, SPACE)
    if sign == EQUALS and opens_string(byte_at(line, start), sign):
        keep_prose_strings(line, fewest_words)
    else:
        blank(line, 0, start)
        _keep_prose_cells(line[start:], fewest_words)
