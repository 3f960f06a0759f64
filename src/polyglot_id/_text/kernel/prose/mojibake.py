"""Repair UTF-8 that was read as Windows-1252 or Latin-1, so that é became Ã©."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import is_among
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Array, Bytes, Int32
from polyglot_id._text.characters import MISREAD
from polyglot_id._text.kernel.ascii import DELETED
from polyglot_id._text.kernel.bytewise import between, block_at
from polyglot_id._text.kernel.maps import compose
from polyglot_id._text.kernel.scratch import BLOCK_BYTES
from polyglot_id._text.kernel.utf8 import overwrite, read_code, starts_character

_SURE = 2
_EVIDENCE_A_FAULT = 3
_LOST = 1  # in place of a character that lacks a byte
# These lead most characters of two bytes. The others occur in real words, as in VÝŠE.
_is_common_lead = is_among("ÂÄÅÎÏÐÑ×ØÙ".encode("latin-1"))


@inlined
def _next_wide(text: Bytes, at: int) -> int:
    while at + BLOCK_BYTES <= len(text) and not between(block_at(text, at), 0x80, 0xFF):
        at += BLOCK_BYTES
    while at < len(text) and text[at] < 0x80:
        at += 1
    return at


@compiled_once
def _read_misread(table: Array[Int32], text: Bytes, start: int) -> tuple[int, int, int]:
    """The character that those at `start` were, or 0; their end; and how much that proves."""
    lead, end = read_code(text, start)
    if not 0xC2 <= lead <= 0xF0:
        return 0, end, 0
    following = 1 + (lead >= 0xE0) + (lead >= 0xF0)
    code = lead & 0x3F >> following
    for _ in range(following):
        byte, after = read_code(text, end) if end < len(text) else (0, end)
        byte = compose(table, MISREAD, byte) if byte > 0xFF else byte
        if starts_character(byte):
            return _LOST, end, 0
        code, end = code << 6 | byte & 0x3F, after
    if lead == 0xC3 or 0x2000 <= code < 0x2040:  # Ã© and â€™
        return code, end, _SURE
    return code, end, int(following > 1 or _is_common_lead(lead))


@compiled_once
def is_misread(table: Array[Int32], text: Bytes) -> bool:
    """Whether nearly all that is not ASCII would be UTF-8. Some bytes are often lost on the way."""
    at, evidence, faults = _next_wide(text, 0), 0, 0
    while at < len(text) and faults <= 1 + evidence:
        code, end, proves = _read_misread(table, text, at)
        at, evidence, faults = _next_wide(text, end), evidence + proves, faults + (code <= _LOST)
    return evidence >= max(_SURE, _EVIDENCE_A_FAULT * faults)


@inlined
def repair_misread(table: Array[Int32], text: Bytes) -> None:
    at = _next_wide(text, 0)
    while at < len(text):
        code, end, _ = _read_misread(table, text, at)
        if code >= 0x80 or (code == _LOST and end - at > 2):  # a lead alone may be a real letter
            overwrite(text, at, end, max(code, DELETED))
        at = _next_wide(text, end)
