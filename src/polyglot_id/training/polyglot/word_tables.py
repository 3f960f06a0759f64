"""Choose the words that a model stores, and pack their scores into shared rows."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polyglot_id.backends.polyglot.layout import (
    BUCKET_SLOTS,
    STEPS_PER_NAT,
    SURPRISE,
    TEXT_SHARE,
    WORD_PAYLOAD_BITS,
)
from polyglot_id.backends.polyglot.model import WordTables
from polyglot_id.training.polyglot.evidence import Evidence, Matrix
from polyglot_id.training.polyglot.gram_tables import cost_rows
from polyglot_id.training.polyglot.hash_tables import hash_table, place
from polyglot_id.training.polyglot.weigher import Weigher

BLOCK_WORDS = 256
# A stored word spares the slow spelling pass, so it has this worth even if that would be right.
_WORTH_OF_SPEED = 0.03
# A Latin word's share of a mixed text, by its commonness: from a name to a word such as "the".
_COMMONNESS, _SHARES = (-11.5, -9, -6), (3, 10, 32)
_SPLIT_SAMPLE = 4096


@dataclass(frozen=True)
class ScoredWords:
    keys: NDArray[np.int64]
    rows: NDArray[np.uint8]
    use: Matrix  # how often each is met
    worth: Matrix  # its use, times how wrong spelling it out would be


def score_words(
    evidence: Evidence, weigher: Weigher, words: NDArray[np.int64], ticks: Iterator[object]
) -> ScoredWords:
    """Score some of the evidence's words. `ticks` is advanced for each block of them."""
    rows = np.empty((len(words), evidence.width), np.uint8)
    differences = np.empty(len(words), np.float32)
    for start in range(0, len(words), BLOCK_WORDS):
        block = slice(start, start + BLOCK_WORDS)
        features = evidence.features(words[block])
        scores = weigher.scores(features)
        rows[block] = cost_rows(scores, evidence.width)
        rows[block, SURPRISE] = np.minimum(features.surprise * STEPS_PER_NAT, 255)
        rows[block, TEXT_SHARE] = np.interp(features.commonness, _COMMONNESS, _SHARES)
        spelled = weigher.spelling_scores(features.spelling)
        gaps = _posterior(scores + evidence.priors) - _posterior(spelled + evidence.priors)
        differences[block] = np.abs(gaps).sum(axis=1) / 2
        next(ticks, None)
    use = evidence.use[words] * np.exp(evidence.priors.max() / 2)  # comparable across scripts
    return ScoredWords(evidence.words.keys[words], rows, use, use * (differences + _WORTH_OF_SPEED))


def _posterior(logits: Matrix) -> Matrix:
    odds: Matrix = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def pack_words(
    words: ScoredWords,
    importance: Matrix,
    least_worth: float,
    load: float,
    row_count: int,
) -> WordTables:
    """Offer the words above `least_worth` to a table with `1 / load` slots for each."""
    chosen = np.flatnonzero(words.worth >= least_worth)
    chosen = chosen[np.argsort(-words.worth[chosen], kind="stable")]
    bucket_count = int(len(chosen) / (load * BUCKET_SLOTS)) + 1
    chosen = chosen[place(words.keys[chosen], bucket_count) >= 0]
    chosen = chosen[np.argsort(-words.use[chosen], kind="stable")]
    rows = words.rows[chosen]
    if len(chosen) <= row_count:
        shared, numbers = rows, np.arange(len(chosen))
    else:
        shared, numbers = _share_rows(rows, words.use[chosen] ** 0.7, importance, row_count)
    unknown = np.zeros((1, rows.shape[1]), np.uint8)
    unknown[0, TEXT_SHARE] = _SHARES[0]
    buckets = hash_table(words.keys[chosen], numbers + 1, WORD_PAYLOAD_BITS, bucket_count)
    return WordTables(buckets, np.concatenate([unknown, shared]))


def _share_rows(
    rows: NDArray[np.uint8], weights: Matrix, importance: Matrix, count: int
) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Cluster the rows by always halving the cluster with the largest weighted error.

    Common words end up alone in their clusters. Returns the means and each row's cluster.
    """
    labels = len(importance)
    # Errors matter most near the top of a row, and for likely labels.
    closeness = (255 * np.exp(-np.arange(256) / (4 * STEPS_PER_NAT))).astype(np.uint8)
    points = np.empty_like(rows)
    for start in range(0, len(rows), 1 << 16):
        points[start : start + (1 << 16)] = closeness[rows[start : start + (1 << 16)]]
    points[:, labels:] = 0
    points[:, SURPRISE] = rows[:, SURPRISE]
    emphasis = np.ones(rows.shape[1], np.float32)
    emphasis[:labels] = importance**0.6
    weights = weights / weights.mean()

    def entry(members: NDArray[np.int64]) -> tuple[float, int, Matrix, float, NDArray[np.int64]]:
        """A cluster's negated error and the plane that halves it, judged on a sample."""
        sample, shares = _sample(members, weights)
        centred = points[sample].astype(np.float32)
        mean = shares @ centred / shares.sum()
        centred -= mean
        variances = shares @ np.square(centred) * emphasis
        along = centred[:, variances.argmax()]
        for _ in range(2):  # towards the principal axis
            axis = (shares * along) @ centred * emphasis
            axis /= np.abs(axis).max() + 1e-20
            along = centred @ axis
        return -float(variances.sum()), int(members[0]), axis, float(mean @ axis), members

    best = points[:, :labels].argmax(axis=1)
    clusters = [entry(np.flatnonzero(best == label)) for label in np.unique(best)]
    heapq.heapify(clusters)
    while len(clusters) < count and clusters[0][0] < 0:
        _, first, axis, middle, members = heapq.heappop(clusters)
        blocks = np.array_split(members, len(members) // _SPLIT_SAMPLE + 1)
        above = (
            np.concatenate([points[block].astype(np.float32) @ axis for block in blocks]) > middle
        )
        if above.all() or not above.any():
            heapq.heappush(clusters, (0.0, first, axis, middle, members))
            continue
        heapq.heappush(clusters, entry(members[above]))
        heapq.heappush(clusters, entry(members[~above]))

    means = np.empty((len(clusters), rows.shape[1]), np.uint8)
    numbers = np.empty(len(rows), np.int64)
    # The most used rows lie together, and so stay in cache.
    for number, (*_, members) in enumerate(sorted(clusters, key=lambda cluster: cluster[1])):
        sample, shares = _sample(members, weights)
        means[number] = shares @ rows[sample] / shares.sum() + 0.5
        numbers[members] = number
    return means, numbers


def _sample(members: NDArray[np.int64], weights: Matrix) -> tuple[NDArray[np.int64], Matrix]:
    """Members that stand for a cluster, and the weight of each."""
    own = weights[members]
    if len(members) <= _SPLIT_SAMPLE // 8:
        return members, own
    running = np.cumsum(own, dtype=np.float64)
    count = _SPLIT_SAMPLE // 8
    marks = (np.arange(count) + 0.5) * running[-1] / count
    return members[np.searchsorted(running, marks)], np.full(count, running[-1] / count, np.float32)
