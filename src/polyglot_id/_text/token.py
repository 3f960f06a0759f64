"""What the tokenizer tells training about each word."""

from __future__ import annotations

from polyglot_id._native.memory import Int32, Record, UInt8


class Token(Record):
    key: int
    line: Int32
    length: UInt8  # in letters
    script: UInt8
    capitalised: UInt8
