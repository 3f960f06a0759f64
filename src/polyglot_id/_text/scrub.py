"""Rewrite text without noise and with each letter in its plain form. Case is kept."""

from __future__ import annotations

import numpy as np
from numba import types

from polyglot_id._native.jit import INT, INT32S, Pointer, apart, pointer, routine
from polyglot_id._native.machine import byte, smaller, widen
from polyglot_id._text.characters import (
    ACCENT,
    COMPOSES_SECOND,
    COMPOSITIONS,
    CONTROL,
    ENTITIES,
    HAN,
    INVISIBLE,
    KANA,
    KIND_SHIFT,
    LAST_CODE,
    LATIN,
    LETTER_MASK,
    MAP_SLOTS,
    SPELLINGS,
    VARIANT,
)
from polyglot_id._text.noise import tag_end, token_end
from polyglot_id._text.utf8 import read_code, write_code

_SPACE, _HASH, _AMPERSAND, _SEMICOLON, _LESS, _X = b" #&;<x"
_LONGEST_ENTITY = 32


@routine
def fold_key(key: int, code: int) -> int:
    """Extend the key of an entry in one of the table's maps by a code point."""
    return (key * 1_000_003 + code) % 0x7FFFFFFF


@routine
def _look_up(table: Pointer, section: int, key: int) -> int:
    slot = key % MAP_SLOTS
    while table[section + 2 * slot] and table[section + 2 * slot] != key:
        slot = (slot + 1) % MAP_SLOTS
    return widen(table[section + 2 * slot + 1])


@routine
def _read_entity(text: int, start: int, size: int, table: Pointer) -> tuple[int, int]:
    """The code point of the HTML entity at `start` and its end, or else the `&` itself."""
    numeric = start + 2 < size and byte(text, start + 1) == _HASH
    base = 16 if numeric and byte(text, start + 2) | 0x20 == _X else 10
    value = 0
    for at in range(start + 1 + numeric + (base == 16), smaller(size, start + _LONGEST_ENTITY)):
        code = byte(text, at)
        if code == _SEMICOLON:
            value = value if numeric else _look_up(table, ENTITIES, value)
            if 0 < value <= 0x10FFFF:
                return value, at + 1
            break
        digit = code - 0x30 if code <= 0x39 else (code | 0x20) - 0x57
        if not 0 <= digit < (base if numeric else 36):
            break
        value = smaller(value * base + digit, 1 << 21) if numeric else fold_key(value, code)
    return _AMPERSAND, start + 1


@routine
def _unstretch(text: int, at: int, size: int, table: Pointer, origins: int) -> int:
    """Cut each run of three or more of a letter to one, in place: sooooo is so."""
    out, trace = pointer(text, np.uint8), pointer(origins, np.int64)
    written, run, run_end, last = at, 0, 0, 0
    while at < size:
        start = at
        code, at = read_code(text, at, size)
        entry = widen(table[smaller(code, LAST_CODE)])
        kind = entry >> KIND_SHIFT
        stretches = (kind >= LATIN) & (kind != HAN) & (kind != KANA)
        run = run + 1 if stretches & (entry & LETTER_MASK == last) else 1
        last = entry & LETTER_MASK
        if run >= 3:
            written = run_end
            continue
        while written != start and start < at:
            out[written] = out[start]
            if origins:
                trace[written] = trace[start]
            written, start = written + 1, start + 1
        written += at - start
        run_end = written if run == 1 else run_end
    if origins:
        trace[written] = trace[size]
    return written


@apart(types.UniTuple(INT, 2), INT, INT, INT, INT, INT32S, INT, INT, INT)
def scrub(
    text: int,
    size: int,
    at: int,
    last_suspect: int,
    table: Pointer,
    out: int,
    written: int,
    origins: int,
) -> tuple[int, int]:
    """Scrub from the token that starts at `at` to the one that holds the byte `last_suspect`.

    It adds to the `written` bytes at `out`, and returns the new `at` and `written`.
    Unless `origins` is 0, it gets an int64 for each byte written and one for the end: the offset
    in `text` that the byte came from.
    """
    first = written
    checked = traced = last = last_start = last_kind = 0
    while at < size and (at <= last_suspect or byte(text, at) > _SPACE):
        start = at
        code, at = read_code(text, at, size)
        if code == _LESS:
            end = tag_end(text, start, size)
            if end > start:
                code, at = _SPACE, end
        elif code == _AMPERSAND:
            code, at = _read_entity(text, start, size, table)
        elif start >= checked and _SPACE < code < 0x800:
            checked, is_noise = token_end(text, start, size)
            if is_noise:
                code, at = _SPACE, checked

        entry = widen(table[smaller(code, LAST_CODE)])
        spelling = SPELLINGS + (entry & LETTER_MASK) if entry >> KIND_SHIFT == VARIANT else 0
        while True:
            if spelling:
                code = widen(table[spelling])
                spelling = spelling + 1 if table[spelling + 1] else 0
                entry = widen(table[code])
            if entry & COMPOSES_SECOND:
                composed = _look_up(table, COMPOSITIONS, fold_key(last, code))
                if composed:
                    code, entry, written = composed, widen(table[composed]), last_start
            kind = entry >> KIND_SHIFT
            if kind != INVISIBLE and (kind != ACCENT or ACCENT <= last_kind <= LATIN):
                last, last_start, last_kind = code, written, kind
                written = write_code(out, written, _SPACE if kind == CONTROL else code)
            if not spelling:
                break
        if origins:
            for place in range(traced, written):
                pointer(origins, np.int64)[place] = start
            traced = written
    if origins:
        pointer(origins, np.int64)[written] = size
    return at, _unstretch(out, first, written, table, origins)
