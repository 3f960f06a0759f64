"""Rewrite text without noise and with each letter in its plain form. Case is kept."""

from __future__ import annotations

from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Array, Bytes, Int32
from polyglot_id._text import characters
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
    LATIN,
    LETTER_MASK,
    MAP_SLOTS,
    SPELLINGS,
    VARIANT,
)
from polyglot_id._text.kernel.noise import tag_end, token_end
from polyglot_id._text.kernel.scratch import Reader
from polyglot_id._text.kernel.utf8 import entry_of, read_code, write_code

_SPACE, _HASH, _AMPERSAND, _SEMICOLON, _LESS, _X = b" #&;<x"
_LONGEST_ENTITY = 32
map_key = inlined(characters.map_key)


@inlined
def _look_up(table: Array[Int32], section: int, key: int) -> int:
    slot = key % MAP_SLOTS
    while table[section + 2 * slot] and table[section + 2 * slot] != key:
        slot = (slot + 1) % MAP_SLOTS
    return table[section + 2 * slot + 1]


@inlined
def _read_entity(table: Array[Int32], text: Bytes, start: int) -> tuple[int, int]:
    """The code point of the HTML entity at `start` and its end, or else the `&` itself."""
    numeric = start + 2 < len(text) and text[start + 1] == _HASH
    base = 16 if numeric and text[start + 2] | 0x20 == _X else 10
    value = 0
    for at in range(start + 1 + numeric + (base == 16), min(len(text), start + _LONGEST_ENTITY)):
        code = text[at]
        if code == _SEMICOLON:
            value = value if numeric else _look_up(table, ENTITIES, value)
            if 0 < value <= 0x10FFFF:
                return value, at + 1
            break
        digit = code - 0x30 if code <= 0x39 else (code | 0x20) - 0x57
        if not 0 <= digit < (base if numeric else 36):
            break
        value = min(value * base + digit, 1 << 21) if numeric else map_key(value, code)
    return _AMPERSAND, start + 1


@inlined
def _unstretch(reader: Reader, at: int, size: int, traced: bool) -> int:
    """Cut each run of three or more of a letter to one, in place: sooooo is so."""
    text, origins = reader.scrubbed[:size], reader.origins
    written, run, run_end, last = at, 0, 0, 0
    while at < size:
        start = at
        code, at = read_code(text, at)
        entry = entry_of(reader.table, code)
        kind = entry >> KIND_SHIFT
        stretches = (kind >= LATIN) & (kind != HAN) & (kind != KANA)
        run = run + 1 if stretches & (entry & LETTER_MASK == last) else 1
        last = entry & LETTER_MASK
        if run >= 3:
            written = run_end
            continue
        while written != start and start < at:
            text[written] = text[start]
            if traced:
                origins[written] = origins[start]
            written, start = written + 1, start + 1
        written += at - start
        run_end = written if run == 1 else run_end
    if traced:
        origins[written] = origins[size]
    return written


@compiled_once
def scrub(
    reader: Reader, text: Bytes, at: int, last_suspect: int, written: int, traced: bool
) -> tuple[int, int]:
    """Scrub from the token that starts at `at` to the one that holds the byte `last_suspect`.

    It adds to the `written` bytes of `reader.scrubbed`, and returns the new `at` and `written`.
    With `traced`, it notes the origin of each byte, and of the end.
    """
    table, out, first = reader.table, reader.scrubbed, written
    checked = noted = last = last_start = last_kind = 0
    while at < len(text) and (at <= last_suspect or text[at] > _SPACE):
        start = at
        code, at = read_code(text, at)
        if code == _LESS:
            end = tag_end(text, start)
            if end > start:
                code, at = _SPACE, end
        elif code == _AMPERSAND:
            code, at = _read_entity(table, text, start)
        elif start >= checked and _SPACE < code < 0x800:
            checked, is_noise = token_end(text, start)
            if is_noise:
                code, at = _SPACE, checked

        entry = entry_of(table, code)
        spelling = SPELLINGS + (entry & LETTER_MASK) if entry >> KIND_SHIFT == VARIANT else 0
        while True:
            if spelling:
                code = table[spelling]
                spelling = spelling + 1 if table[spelling + 1] else 0
                entry = table[code]
            if entry & COMPOSES_SECOND:
                composed = _look_up(table, COMPOSITIONS, map_key(last, code))
                if composed:
                    code, entry, written = composed, table[composed], last_start
            kind = entry >> KIND_SHIFT
            if kind != INVISIBLE and (kind != ACCENT or ACCENT <= last_kind <= LATIN):
                last, last_start, last_kind = code, written, kind
                written = write_code(out, written, _SPACE if kind == CONTROL else code)
            if not spelling:
                break
        if traced:
            for place in range(noted, written):
                reader.origins[place] = start
            noted = written
    if traced:
        reader.origins[written] = len(text)
    return at, _unstretch(reader, first, written, traced)
