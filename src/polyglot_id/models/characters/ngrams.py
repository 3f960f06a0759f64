"""Character n-grams as 32-bit keys, and a sparse table of their weights."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from polyglot_id._native.jit import kernel
from polyglot_id.models.characters.alphabet import Runs

_MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_KEY, _NUMBER = 0, 1  # the columns of a slot. N-grams count from 1; 0 marks an empty slot.
_LANES = 8


def ngram_keys(runs: Runs, longest: int) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """The key of every n-gram up to `longest`, run after run, and where each run's keys end."""
    return _keys(*runs, longest)


class NgramTable:
    """N-gram `i` has `sizes[i]` entries, each a class and the weight that it adds to it.

    Those that many classes share, which are most of any text, are kept as dense rows.
    """

    def __init__(
        self,
        keys: NDArray[np.uint32],
        sizes: NDArray[np.integer],
        classes: NDArray[np.integer],
        weights: NDArray[np.floating],
        class_count: int,
    ) -> None:
        sizes, classes = sizes.astype(np.uint16), classes.astype(np.uint16)
        if not (  # the kernels check no bounds
            keys.shape == sizes.shape == (len(keys),)
            and classes.shape == weights.shape == (sizes.sum(),)
            and classes.max() < class_count
        ):
            raise ValueError("its tensors don't fit together")
        self._class_count = class_count
        is_dense = sizes > class_count // _LANES
        numbers = np.where(is_dense, is_dense.cumsum(), is_dense.sum() + (~is_dense).cumsum())
        self._slots = _fill(keys.astype(np.uint32), numbers, 2 << len(keys).bit_length())

        in_rows = is_dense.repeat(sizes)
        self._rows = np.zeros((1 + is_dense.sum(), class_count + -class_count % _LANES), np.float32)
        self._rows[numbers.repeat(sizes)[in_rows], classes[in_rows]] = weights[in_rows]
        self._sparse = (
            np.concatenate([[0], sizes[~is_dense]]).cumsum().astype(np.uint32),
            classes[~in_rows],
            weights[~in_rows].astype(np.float32),
        )

    def sums(self, runs: Runs, longest: int) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        """Each run's summed weights for each class, and how many of its n-grams are known."""
        keys, ends = ngram_keys(runs, longest)
        sums, known = _sums(_look_up(keys, self._slots), ends, self._rows, *self._sparse)
        return sums[:, : self._class_count], known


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
def _fill(keys: NDArray[np.uint32], numbers: NDArray[np.int64], size: int) -> NDArray[np.uint32]:
    slots = np.zeros((size, 2), np.uint32)
    for index, key in enumerate(keys):
        slot = key & (size - 1)
        while slots[slot, _NUMBER]:
            slot = (slot + 1) & (size - 1)
        slots[slot, _KEY], slots[slot, _NUMBER] = key, numbers[index]
    return slots


@kernel
def _look_up(keys: NDArray[np.uint32], slots: NDArray[np.uint32]) -> NDArray[np.uint32]:
    numbers, mask = np.empty_like(keys), len(slots) - 1
    for index, key in enumerate(keys):
        slot = key & mask
        while slots[slot, _KEY] != key and slots[slot, _NUMBER]:
            slot = (slot + 1) & mask
        numbers[index] = slots[slot, _NUMBER]
    return numbers


@kernel
def _sums(
    numbers: NDArray[np.uint32],
    ends: NDArray[np.int64],
    rows: NDArray[np.float32],
    bounds: NDArray[np.uint32],
    classes: NDArray[np.uint16],
    weights: NDArray[np.float32],
) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    sums = np.zeros((len(ends), rows.shape[1]), np.float32)
    known = np.zeros_like(ends)
    for text, end in enumerate(ends):
        for number in numbers[ends[text - 1] if text else 0 : end]:
            known[text] += number > 0
            if number < len(rows):
                for column in range(rows.shape[1]):
                    sums[text, column] += rows[number, column]
            else:
                for entry in range(bounds[number - len(rows)], bounds[number - len(rows) + 1]):
                    sums[text, classes[entry]] += weights[entry]
    return sums, known
