"""Let words that score alike share a row: vector quantisation, weighted by use."""

from __future__ import annotations

import heapq
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyglot_id.models.words.layout import STEPS_PER_NAT, SURPRISE, TEXT_SHARE
from polyglot_id.models.words.train.evidence import Matrix

Members = NDArray[np.int64]

_USE_POWER = 0.8
# An error in a label's cost matters half as much for about every two nats that it is behind.
_FADING_NATS = 2.5
_PRIOR_SHARE = 0.7
_SAMPLE = 384
_BLOCK = 4096


class _Cluster(NamedTuple):
    gain: float  # its weighted error, negated for the heap
    first: int  # its most used member
    members: Members
    mean: Matrix
    axis: Matrix  # the direction in which it is halved


def share_rows(
    rows: NDArray[np.uint8], use: Matrix, priors: Matrix, count: int
) -> tuple[NDArray[np.uint8], Members]:
    """At most `count` rows that stand for `rows`, and the number of each row's stand-in.

    `rows` are in order of use. Common words end up alone, and so keep their exact rows.
    """
    points, leaders = _points(rows, priors)
    weights = (use / use.mean()) ** np.float32(_USE_POWER)
    families = [np.flatnonzero(leaders == label) for label in np.unique(leaders)]
    clusters = _halve(
        [_cluster(points, weights, family) for family in families], points, weights, count
    )

    # Halving leaves many words nearer to another cluster's mean than to their own.
    means = np.stack([cluster.mean for cluster in clusters])
    owners = leaders[[cluster.first for cluster in clusters]]
    nearest = np.empty(len(rows), np.int64)
    for family in families:
        choices = np.flatnonzero(owners == leaders[family[0]])
        centres = means[choices].T
        halves = np.square(centres).sum(axis=0) / 2
        for block in np.array_split(family, len(family) // 512 + 1):
            fits = points[block].astype(np.float32) @ centres
            fits -= halves
            nearest[block] = choices[fits.argmax(axis=1)]

    order = np.argsort(nearest, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(nearest[order])) + 1)
    shared = np.empty((len(groups), rows.shape[1]), np.uint8)
    # The most used rows lie together, and so stay in cache.
    for number, members in enumerate(sorted(groups, key=lambda members: members[0])):
        sample, shares = _sample(members, weights)
        shared[number] = shares @ rows[sample] / shares.sum() + 0.5
        nearest[members] = number
    return shared, nearest


def _points(rows: NDArray[np.uint8], priors: Matrix) -> tuple[NDArray[np.uint8], Members]:
    """The rows in a space where distance is harm to an answer, and each one's leading label."""
    handicaps = np.round((priors.max() - priors) * _PRIOR_SHARE * STEPS_PER_NAT).astype(np.int16)
    closeness = (255 * np.exp(-np.arange(1024) / (_FADING_NATS * STEPS_PER_NAT))).astype(np.uint8)
    points, leaders = np.zeros_like(rows), np.empty(len(rows), np.int64)
    for block in (slice(start, start + _BLOCK) for start in range(0, len(rows), _BLOCK)):
        costs = rows[block, : len(priors)] + handicaps
        leaders[block] = costs.argmin(axis=1)
        points[block, : len(priors)] = closeness[costs - costs.min(axis=1, keepdims=True)]
    points[:, SURPRISE], points[:, TEXT_SHARE] = rows[:, SURPRISE], 3 * rows[:, TEXT_SHARE]
    return points, leaders


def _halve(
    clusters: list[_Cluster], points: NDArray[np.uint8], weights: Matrix, count: int
) -> list[_Cluster]:
    """Keep halving the cluster with the largest error."""
    heapq.heapify(clusters)
    while len(clusters) < count and clusters[0].gain < 0:
        worst = heapq.heappop(clusters)
        blocks = np.array_split(worst.members, len(worst.members) // _BLOCK + 1)
        along = np.concatenate([points[block].astype(np.float32) @ worst.axis for block in blocks])
        above = along > worst.mean @ worst.axis
        if above.all() or not above.any():
            heapq.heappush(clusters, worst._replace(gain=0.0))
            continue
        for half in (above, ~above):
            heapq.heappush(clusters, _cluster(points, weights, worst.members[half]))
    return clusters


def _cluster(points: NDArray[np.uint8], weights: Matrix, members: Members) -> _Cluster:
    sample, shares = _sample(members, weights)
    centred = points[sample].astype(np.float32)
    mean = shares @ centred / shares.sum()
    centred -= mean
    variances = shares @ np.square(centred)
    along = centred[:, variances.argmax()]
    for _ in range(2):  # towards the principal axis
        axis = (shares * along) @ centred
        axis /= np.abs(axis).max() + 1e-20
        along = centred @ axis
    return _Cluster(-float(variances.sum()), int(members[0]), members, mean, axis)


def _sample(members: Members, weights: Matrix) -> tuple[Members, Matrix]:
    """Members that stand for a cluster, and the weight of each."""
    own = weights[members]
    if len(members) <= _SAMPLE:
        return members, own
    running = np.cumsum(own, dtype=np.float64)
    marks = (np.arange(_SAMPLE) + 0.5) * running[-1] / _SAMPLE
    shares = np.full(_SAMPLE, running[-1] / _SAMPLE, np.float32)
    return members[np.searchsorted(running, marks)], shares
