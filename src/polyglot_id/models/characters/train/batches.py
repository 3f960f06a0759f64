"""What a network sees in an epoch: a window of each text, in batches of like length."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from polyglot_id.models.characters.alphabet import Runs
from polyglot_id.models.characters.settings import NetworkSettings

Batches = list[tuple[Runs, NDArray[np.int64]]]


def epoch_batches(
    runs: Runs, targets: NDArray[np.int64], settings: NetworkSettings, seed: int, epoch: int
) -> Batches:
    """The same arguments give the same batches, which is how a run resumes in mid-epoch."""
    rows = _epoch_rows(len(targets), settings.epoch_size or len(targets), seed, epoch)
    random = np.random.default_rng([seed, epoch, 1])
    batches = by_length(crop(runs.take(rows), settings, random), targets[rows], settings.batch_size)
    return [batches[index] for index in random.permutation(len(batches))]


def crop(runs: Runs, settings: NetworkSettings, random: np.random.Generator) -> Runs:
    """A window at a random place in each run, log-uniform in length from `shortest_window`."""
    shortest = min(settings.shortest_window or settings.window, settings.window)
    logs = random.uniform(np.log(shortest), np.log(settings.window), len(runs.lengths))
    lengths = np.minimum(np.exp(logs).round().astype(np.int64), runs.lengths)
    return Runs(runs.ids, runs.starts + random.integers(runs.lengths - lengths + 1), lengths)


def by_length(runs: Runs, targets: NDArray[np.int64], size: int) -> Batches:
    order = np.argsort(runs.lengths, kind="stable")
    groups = (order[start : start + size] for start in range(0, len(order), size))
    return [(runs.take(rows), targets[rows]) for rows in groups]


def _epoch_rows(count: int, size: int, seed: int, epoch: int) -> NDArray[np.int64]:
    """The next `size` rows of one shuffle after another, so that all are seen equally often."""
    first, skipped = divmod(epoch * size, count)
    passes = range(first, first + (skipped + size - 1) // count + 1)
    shuffles = [np.random.default_rng([seed, number, 0]).permutation(count) for number in passes]
    return np.concatenate(shuffles)[skipped : skipped + size]
