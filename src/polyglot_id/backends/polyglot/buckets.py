"""Look keys up in a model's hash tables. Training places keys with the same two functions."""

from __future__ import annotations

from typing import Any

import numpy as np

from polyglot_id.backends.polyglot.layout import BUCKET_SLOTS
from polyglot_id.backends.polyglot.vectors import matching_slots
from polyglot_id.jit import pointer, routine
from polyglot_id.machine import lowest_bit

BUCKET_BYTES = 4 * BUCKET_SLOTS
MISSING = -1


@routine
def bucket_number(key: Any, bucket_count: int) -> Any:
    return (key >> 36 & 0xFFFFFFF) * bucket_count >> 28


@routine
def fingerprint(key: Any, payload_bits: int) -> Any:
    """Never 0, which marks an empty slot."""
    bits = (key >> 22 ^ key >> 40) & (1 << 32 - payload_bits) - 1
    return bits + (bits == 0)


@routine
def find(bucket: int, key: int, payload_bits: int) -> int:
    """The payload of `key` in the bucket at the address `bucket`, or MISSING."""
    matches = matching_slots(bucket, fingerprint(key, payload_bits), payload_bits)
    if not matches:
        return MISSING
    payload: int = pointer(bucket, np.int32)[lowest_bit(matches)] & (1 << payload_bits) - 1
    return payload
