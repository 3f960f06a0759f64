"""Count the character n-grams of several sets of texts."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polyglot_id.models.characters.alphabet import Runs
from polyglot_id.models.characters.ngrams import ngram_keys


def count_ngrams(sets: Iterable[Runs], longest: int) -> tuple[NDArray[np.uint32], sparse.csr_array]:
    """The keys of the n-grams, in order, and their counts with a row for each set."""
    counted = [np.unique(ngram_keys(runs, longest)[0], return_counts=True) for runs in sets]
    keys, columns = np.unique(np.concatenate([keys for keys, _ in counted]), return_inverse=True)
    bounds = np.cumsum([0, *(len(keys) for keys, _ in counted)])
    counts = np.concatenate([counts for _, counts in counted])
    return keys, sparse.csr_array((counts, columns, bounds))
