"""Character n-grams as 32-bit keys, and a sparse table of their weights."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from polyglot_id._native import library
from polyglot_id._native.memory import dtype_of
from polyglot_id.models.characters.alphabet import Runs
from polyglot_id.models.characters.ngram_slots import LANES, NgramSlot


def ngram_keys(runs: Runs, longest: int) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """The key of every n-gram up to `longest`, run after run, and where each run's keys end."""
    keys = np.empty((runs.lengths * np.minimum(runs.lengths, longest)).sum(), np.uint32)
    ends = np.empty(len(runs.lengths), np.int64)
    return keys[: library.hash_ngrams(*map(np.ascontiguousarray, runs), longest, keys, ends)], ends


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
        is_dense = sizes > class_count // LANES
        numbers = np.where(is_dense, is_dense.cumsum(), is_dense.sum() + (~is_dense).cumsum())
        self._slots = np.zeros(2 << len(keys).bit_length(), dtype_of(NgramSlot))
        library.place_ngrams(keys.astype(np.uint32), numbers.astype(np.int64), self._slots)

        in_rows = is_dense.repeat(sizes)
        self._rows = np.zeros((1 + is_dense.sum(), class_count + -class_count % LANES), np.float32)
        self._rows[numbers.repeat(sizes)[in_rows], classes[in_rows]] = weights[in_rows]
        self._sparse = (
            np.concatenate([[0], sizes[~is_dense]]).cumsum().astype(np.uint32),
            classes[~in_rows],
            weights[~in_rows].astype(np.float32),
        )

    def sums(self, runs: Runs, longest: int) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        """Each run's summed weights for each class, and how many of its n-grams are known."""
        keys, ends = ngram_keys(runs, longest)
        library.number_ngrams(keys, self._slots)
        width = self._rows.shape[1]
        sums, known = np.zeros((len(ends), width), np.float32), np.empty_like(ends)
        library.sum_ngrams(keys, ends, width, self._rows, *self._sparse, sums, known)
        return sums[:, : self._class_count], known
