"""`vote`: a weighted mean of several backends' confidences."""

from __future__ import annotations

import math
from collections.abc import Iterable
from numbers import Real

import numpy as np

from polyglot_id._core.policy import Policy
from polyglot_id._text.batch import Batch
from polyglot_id.backend import Selector
from polyglot_id.backends.members import Ensemble, Knowledge, Members
from polyglot_id.detector import Detector
from polyglot_id.results import NO_LABEL, Detections

# The same number for `detect` as for `rank`, so that the two agree.
_CANDIDATES_EACH = 5


class Vote(Ensemble):
    """A language scores its mean confidence among the members that know it.

    Args:
        backends: Names or detectors.
        weights: A number above 0 for each of them. By default they count alike.
    """

    def __init__(self, backends: Members = (), weights: Iterable[float] | None = None) -> None:
        super().__init__(backends)
        given = [1.0] * len(self.members) if weights is None else weights
        self._weights = list(given) if isinstance(given, Iterable) else []
        if len(self._weights) != len(self.members) or not all(
            isinstance(weight, Real) and 0 < weight < math.inf for weight in self._weights
        ):
            raise ValueError(
                f"weights= takes a list of {len(self.members)} numbers above 0, "
                f"one for each backend, not {weights!r}."
            )
        self.pinned_options["weights"] = self._weights

    def bind(self, policy: Policy, name: str) -> Selector:
        narrowed = [member.narrowed(policy) for member in self.members]
        return _VoteSelector(
            [member for member in narrowed if member],
            [weight for member, weight in zip(narrowed, self._weights, strict=True) if member],
        )


class _VoteSelector(Selector):
    def __init__(self, members: list[Detector], weights: list[float]) -> None:
        self._members = members
        self._knowledge = Knowledge(members)
        self._depths = [min(_CANDIDATES_EACH, len(member.languages)) for member in members]
        self._weights = np.repeat(np.array(weights, float), self._depths)
        # A member can't vote for a language that it lacks, so it doesn't count against it.
        self._electorate = np.array(weights, float) @ self._knowledge.knows
        self._electorate[-1] = 1

    def select(self, batch: Batch, k: int) -> Detections:
        rankings = [
            member.select(batch, depth)
            for member, depth in zip(self._members, self._depths, strict=True)
        ]
        ballots = Detections.concat(rankings)
        # `places` has a row for each text, and a column for each candidate of each member.
        parts = np.split(np.arange(len(ballots)), np.cumsum(list(map(len, rankings)))[:-1])
        places = np.hstack([p.reshape(-1, d) for p, d in zip(parts, self._depths, strict=True)])
        votes = ballots.confidences[places] * self._weights
        # With the largest votes first, a language's first ballot names its strongest backer.
        order = np.argsort(-votes, axis=1, kind="stable")
        places, votes = (np.take_along_axis(table, order, axis=1) for table in (places, votes))

        languages = self._knowledge.numbers(ballots)[places]
        same = languages[:, :, None] == languages[:, None, :]
        is_first = same.argmax(axis=2) == np.arange(places.shape[1])
        scores = np.einsum("tab,tb->ta", same, votes) * is_first / self._electorate[languages]
        scores /= np.maximum(scores.sum(axis=1, keepdims=True), 1)

        best = np.argsort(-scores, axis=1, kind="stable")[:, :k]
        indices = np.full((len(batch), k), NO_LABEL, np.int32)
        confidences = np.zeros((len(batch), k))
        indices[:, : best.shape[1]] = ballots.indices[np.take_along_axis(places, best, axis=1)]
        confidences[:, : best.shape[1]] = np.take_along_axis(scores, best, axis=1)
        indices[confidences == 0] = NO_LABEL
        return Detections(ballots.labels, indices.ravel(), confidences.ravel())
