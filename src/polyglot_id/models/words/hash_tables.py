"""Build the hash tables of a model's words and n-grams."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from polyglot_id.models.words.layout import BUCKET_SLOTS, bucket_number, tag_of


def place(keys: NDArray[np.int64], bucket_count: int) -> NDArray[np.int64]:
    """The slot of each key, or -1 if earlier keys have filled its bucket."""
    buckets = bucket_number(keys, bucket_count)
    order = np.argsort(buckets, kind="stable")
    sizes = np.bincount(buckets, minlength=bucket_count)
    within = np.empty_like(buckets)
    within[order] = np.arange(len(keys)) - (np.cumsum(sizes) - sizes)[buckets[order]]
    slots: NDArray[np.int64] = np.where(within < BUCKET_SLOTS, buckets * BUCKET_SLOTS + within, -1)
    return slots


def hash_table(
    keys: NDArray[np.int64], payloads: NDArray[np.int64], payload_bits: int, bucket_count: int
) -> NDArray[np.uint32]:
    """A table of `keys`, most valuable first: those that overflow a bucket are left out."""
    assert payloads.max(initial=0) < 1 << payload_bits
    slots = place(keys, bucket_count)
    table = np.zeros(bucket_count * BUCKET_SLOTS, np.uint32)
    table[slots[slots >= 0]] = (tag_of(keys, payload_bits) | payloads)[slots >= 0]
    return table.reshape(bucket_count, BUCKET_SLOTS)
