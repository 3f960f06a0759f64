"""Character n-grams as 32-bit keys, and a sparse table of their weights."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from polyglot_id.backends.characters.alphabet import Runs
from polyglot_id.jit import kernel

_MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
# The columns of a slot. A slot whose entries end at 0 is empty.
_KEY, _START, _END = 0, 1, 2


def ngram_keys(runs: Runs, longest: int) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """The key of every n-gram up to `longest`, run after run, and where each run's keys end."""
    return _keys(*runs, longest)


class NgramTable:
    """N-gram `i` has `sizes[i]` entries, each a class and the weight that it adds to it."""

    def __init__(
        self,
        keys: NDArray[np.uint32],
        sizes: NDArray[np.integer],
        classes: NDArray[np.integer],
        weights: NDArray[np.floating],
        class_count: int,
    ) -> None:
        self._classes, self._weights = classes.astype(np.uint16), weights.astype(np.float32)
        self._class_count = class_count
        ends = sizes.astype(np.uint16).cumsum(dtype=np.uint32)
        # The kernels check no bounds.
        if not (
            keys.shape == ends.shape == (len(keys),)
            and classes.shape == weights.shape == (ends.max(),)
            and self._classes.max() < class_count
        ):
            raise ValueError("its tensors don't fit together")
        self._slots = _fill(keys.astype(np.uint32), ends, 2 << len(keys).bit_length())

    def sums(self, runs: Runs, longest: int) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """Each run's summed weights for each class, and how many of its n-grams are known."""
        keys, ends = ngram_keys(runs, longest)
        return _sums(keys, ends, self._slots, self._classes, self._weights, self._class_count)


@kernel
def _keys(
    ids: NDArray[np.int32], starts: NDArray[np.int64], lengths: NDArray[np.int64], longest: int
) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    keys = np.empty((lengths * np.minimum(lengths, longest)).sum(), np.uint32)
    ends = np.empty_like(lengths)
    count = 0
    for row, start in enumerate(starts):
        stop = start + lengths[row]
        for first in range(start, stop):
            state = np.uint64(0)
            for position in range(first, min(first + longest, stop)):
                state = (state ^ (state >> _HALF) ^ np.uint64(ids[position])) * _MIX
                keys[count] = state >> _HALF
                count += 1
        ends[row] = count
    return keys[:count], ends


@kernel
def _fill(keys: NDArray[np.uint32], ends: NDArray[np.uint32], size: int) -> NDArray[np.uint32]:
    slots = np.zeros((size, 3), np.uint32)
    for index, key in enumerate(keys):
        slot = key & (size - 1)
        while slots[slot, _END]:
            slot = (slot + 1) & (size - 1)
        slots[slot, _KEY] = key
        slots[slot, _START] = ends[index - 1] if index else 0
        slots[slot, _END] = ends[index]
    return slots


@kernel
def _sums(
    keys: NDArray[np.uint32],
    ends: NDArray[np.int64],
    slots: NDArray[np.uint32],
    classes: NDArray[np.uint16],
    weights: NDArray[np.float32],
    class_count: int,
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    sums = np.zeros((len(ends), class_count))
    known = np.zeros_like(ends)
    mask = len(slots) - 1
    for row, end in enumerate(ends):
        totals = sums[row]
        for key in keys[ends[row - 1] if row else 0 : end]:
            slot = key & mask
            while slots[slot, _END] and slots[slot, _KEY] != key:
                slot = (slot + 1) & mask
            known[row] += slots[slot, _END] > 0
            for entry in range(slots[slot, _START], slots[slot, _END]):
                totals[classes[entry]] += weights[entry]
    return sums, known
