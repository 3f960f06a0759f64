"""The maps in the character table."""

from __future__ import annotations

from polyglot_id._native.compiler.language import inlined
from polyglot_id._native.memory import Array, Bytes, Int32
from polyglot_id._text import characters
from polyglot_id._text.characters import COMPOSITIONS, ENTITIES, MAP_SLOTS
from polyglot_id._text.kernel.ascii import AMPERSAND, HASH, LOWER_CASE, SEMICOLON, byte_at

_X = ord("x")
_LONGEST_ENTITY = 32
_map_key = inlined(characters.map_key)


@inlined
def _look_up(table: Array[Int32], section: int, key: int) -> int:
    slot = key % MAP_SLOTS
    while table[section + 2 * slot] and table[section + 2 * slot] != key:
        slot = (slot + 1) % MAP_SLOTS
    return table[section + 2 * slot + 1]


@inlined
def compose(table: Array[Int32], first: int, second: int) -> int:
    """The character that two make, or 0. With a script for `first`: the twin of `second` in it."""
    return _look_up(table, COMPOSITIONS, _map_key(first, second))


@inlined
def read_entity(table: Array[Int32], text: Bytes, start: int) -> tuple[int, int]:
    """The code point of the HTML entity at `start` and its end, or else the `&` itself."""
    numeric = byte_at(text, start + 1) == HASH
    base = 16 if numeric and byte_at(text, start + 2) | LOWER_CASE == _X else 10
    value = 0
    for at in range(start + 1 + numeric + (base == 16), min(len(text), start + _LONGEST_ENTITY)):
        code = text[at]
        if code == SEMICOLON:
            value = value if numeric else _look_up(table, ENTITIES, value)
            if 0 < value <= 0x10FFFF:
                return value, at + 1
            break
        digit = code - 0x30 if code <= 0x39 else (code | LOWER_CASE) - 0x57
        if not 0 <= digit < (base if numeric else 36):
            break
        value = min(value * base + digit, 1 << 21) if numeric else _map_key(value, code)
    return AMPERSAND, start + 1
