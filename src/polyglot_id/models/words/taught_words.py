"""Give a user's words rows of their own, in a copy of a script's word table."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from polyglot_id._native.memory import aligned_zeros
from polyglot_id.models.words import layout
from polyglot_id.models.words.additions import Lesson
from polyglot_id.models.words.format import ModelLabel, WordTables
from polyglot_id.models.words.hash_tables import hash_table
from polyglot_id.models.words.layout import STEPS_PER_NAT, SURPRISE, WORD_PAYLOAD_BITS

_BASE_WORDS = 10_000  # what the base knows of a label weighs as much as a text of this length
_LEAST_LEAD = 3 * STEPS_PER_NAT  # with less, a new word is better told by its spelling
_PAYLOAD = (1 << WORD_PAYLOAD_BITS) - 1
_BUCKETS_A_WORD = 2


def with_words(
    table: WordTables, labels: Sequence[ModelLabel], lessons: Sequence[Lesson]
) -> WordTables:
    """A label's chance of a word rises towards the word's share of the user's text."""
    taught = [(lesson, own) for lesson in lessons if (own := columns_of(lesson, labels))]
    if not taught:
        return table
    keys = _commonest([lesson for lesson, _ in taught], _PAYLOAD + 1 - len(table.rows))
    numbers = _look_up(table.buckets, keys)
    rows, is_new = table.rows[numbers], numbers == layout.UNKNOWN_ROW
    surprises = rows[:, SURPRISE].astype(np.int16)
    surprises[is_new] = layout.UNKNOWN_SURPRISE * STEPS_PER_NAT
    costs = rows[:, : len(labels)] + surprises[:, None]  # no longer behind the best label
    for lesson, columns in taught:
        _, places, words = np.intersect1d(keys, lesson.keys, return_indices=True)
        cells = places[:, None], np.array(columns)
        before = costs[cells]
        uses = _BASE_WORDS * np.exp(before / -STEPS_PER_NAT) + lesson.counts[words, None]
        after = -STEPS_PER_NAT * np.log(uses / (_BASE_WORDS + np.exp(lesson.label.size)))
        costs[cells] = np.clip(np.round(after), 0, before)
    best = costs.min(axis=1, keepdims=True)
    rows[:, : len(labels)], rows[:, SURPRISE] = np.minimum(costs - best, 255), best[:, 0]
    is_kept = ~is_new | (best[:, 0] <= surprises - _LEAST_LEAD)
    keys, rows = keys[is_kept], rows[is_kept]

    every_row = aligned_zeros((len(table.rows) + len(rows)) * rows.shape[1], np.uint8)
    every_row = np.concatenate([table.rows, rows], out=every_row.reshape(-1, rows.shape[1]))
    payloads = len(table.rows) + np.arange(len(keys))
    return WordTables(_with_slots(table.buckets, keys, payloads), every_row)


def columns_of(lesson: Lesson, labels: Sequence[ModelLabel]) -> list[int]:
    """Those of its language and, if Chinese has both forms there, of its form."""
    own = [place for place, label in enumerate(labels) if label.language == lesson.label.language]
    return [place for place in own if labels[place].script == lesson.label.script] or own


def _commonest(lessons: list[Lesson], most: int) -> NDArray[np.int64]:
    keys, places = np.unique(np.concatenate([x.keys for x in lessons]), return_inverse=True)
    counts = np.bincount(places, np.concatenate([x.counts for x in lessons]))
    return keys[np.argsort(-counts, kind="stable")[: max(most, 0)]]


def _payloads(slots: NDArray[np.uint32], keys: NDArray[np.int64]) -> NDArray[np.int64]:
    """Above `_PAYLOAD` for a slot that holds another word."""
    payloads: NDArray[np.int64] = slots ^ layout.tag_of(keys, WORD_PAYLOAD_BITS)[:, None]
    return payloads


def _look_up(buckets: NDArray[np.uint32], keys: NDArray[np.int64]) -> NDArray[np.int64]:
    payloads = _payloads(buckets[layout.bucket_number(keys, len(buckets))], keys)
    first = payloads[np.arange(len(keys)), (payloads <= _PAYLOAD).argmax(axis=1)]
    return np.where(first <= _PAYLOAD, first, layout.UNKNOWN_ROW)


def _with_slots(
    old: NDArray[np.uint32], keys: NDArray[np.int64], payloads: NDArray[np.int64]
) -> NDArray[np.uint32]:
    """A new word pushes the rarest one out of a full bucket.

    To keep that rare in a small table, each bucket is repeated. A key finds just one of the copies.
    """
    copies = _BUCKETS_A_WORD * len(keys) // len(old) + 1
    buckets = aligned_zeros(old.size * copies, np.uint32).reshape(-1, layout.BUCKET_SLOTS)
    buckets.reshape(len(old), copies, -1)[:] = old[:, None]
    homes = layout.bucket_number(keys, len(buckets))
    words, places = np.nonzero(_payloads(buckets[homes], keys) <= _PAYLOAD)
    buckets[homes[words], places] = 0
    homes, added = np.unique(homes), hash_table(keys, payloads, WORD_PAYLOAD_BITS, len(buckets))
    slots = np.hstack([added[homes], buckets[homes]])
    filled_first = np.argsort(slots == 0, axis=1, kind="stable")[:, : layout.BUCKET_SLOTS]
    buckets[homes] = np.take_along_axis(slots, filled_first, axis=1)
    return buckets
