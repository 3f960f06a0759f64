"""What `ngrams.py` and its kernels agree on."""

from __future__ import annotations

from polyglot_id._native.memory import Record, UInt32

LANES = 8
"""A row of weights is padded to a multiple of this."""


class NgramSlot(Record):
    key: UInt32
    number: UInt32  # n-grams count from 1, and 0 marks an empty slot
