"""Write UTF-8 as JSON strings without decoding it."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import constant_bytes, is_among, lowest_bit
from polyglot_id._native.compiler.language import inlined, kernel
from polyglot_id._native.memory import Array, Bytes
from polyglot_id._text.kernel.bytewise import SPACE, among, between, block_at, store_block
from polyglot_id._text.kernel.scratch import BLOCK_BYTES

_QUOTE, _BACKSLASH, _BY_NUMBER, _ZERO = b'"\\u0'
_marks, _is_mark = among(b'"\\'), is_among(b'"\\')
_control_letters = constant_bytes(b"uuuuuuuubtnufr".ljust(SPACE, b"u"))
_hex_digits = constant_bytes(b"0123456789abcdef")


@inlined
def _write_byte(byte: int, out: Bytes, at: int) -> int:
    if byte >= SPACE and not _is_mark(byte):
        out[at] = byte
        return at + 1
    letter = _control_letters()[byte] if byte < SPACE else byte
    out[at], out[at + 1] = _BACKSLASH, letter
    if letter != _BY_NUMBER:
        return at + 2
    out[at + 2] = out[at + 3] = _ZERO
    out[at + 4], out[at + 5] = _hex_digits()[byte >> 4], _hex_digits()[byte & 15]
    return at + 6


@kernel
def quote_strings(data: Bytes, offsets: Array[int], out: Bytes, ends: Array[int]) -> None:
    """`out` has room for six times the bytes, and two more for each string."""
    written = 0
    for row in range(len(ends)):
        at, end = offsets[row], offsets[row + 1]
        out[written] = _QUOTE
        written += 1
        while at < end:
            plain = 0
            if at + BLOCK_BYTES <= offsets[len(ends)]:
                block = block_at(data, at)
                store_block(out, written, block)
                plain = min(lowest_bit(_marks(block) | between(block, 0, SPACE - 1)), end - at)
            if plain:
                at, written = at + plain, written + plain
            else:
                at, written = at + 1, _write_byte(data[at], out, written)
        out[written] = _QUOTE
        written += 1
        ends[row] = written
