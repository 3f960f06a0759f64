"""Bytes that should be UTF-8."""

from __future__ import annotations

from polyglot_id._native import library


def first_fault(data: bytes | bytearray | memoryview) -> int | None:
    """Where `data` stops being UTF-8, or None if it never does. Far quicker than decoding it."""
    checked: int = library.utf8_prefix(data)
    try:
        str(memoryview(data)[checked:], "utf-8")
    except UnicodeDecodeError as error:
        return checked + error.start
    return None
