"""`cascade`: ask the next backend only about the texts that the last one doubted."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Real

import numpy as np

from polyglot_id._core.policy import Policy
from polyglot_id._text.batch import Batch, StringBatch
from polyglot_id.backend import Selector
from polyglot_id.backends.members import Ensemble, Knowledge, Member, Members, pick
from polyglot_id.results import NO_LABEL, Detections

_MORE_LIKELY_THAN_NOT = 0.5


class Cascade(Ensemble):
    """A later answer replaces a doubtful one, unless it is `und`.

    Args:
        backends: Names or detectors, in the order to ask them.
        threshold: A text goes on to the next backend if its confidence is below this.
    """

    def __init__(self, backends: Members = (), threshold: float = 0.9) -> None:
        self._threshold = checked_threshold(threshold)
        super().__init__(backends)

    def bind(self, policy: Policy, name: str) -> Selector:
        narrowed = [member.narrowed(policy) for member in self.members]
        return CascadeSelector([member for member in narrowed if member], self._threshold)


def checked_threshold(threshold: float) -> float:
    """`threshold` as a float, checked to be from 0 to 1."""
    if not (isinstance(threshold, Real) and 0 <= threshold <= 1):
        raise ValueError(f"threshold must be from 0 to 1, not {threshold!r}.")
    return float(threshold)


class CascadeSelector(Selector):
    """Asks each member about the texts on which those before it were under `threshold`."""

    def __init__(self, members: Sequence[Member], threshold: float) -> None:
        self._members = members
        self._threshold = threshold
        self._knowledge = Knowledge(members)

    def select(self, batch: Batch, k: int) -> Detections:
        found = self._members[0].select(batch, k)
        answered_by = np.zeros(len(batch), np.intp)
        for stage, member in enumerate(self._members[1:], 1):
            best = found[::k]
            rows = np.flatnonzero((best.confidences < self._threshold) | (best.indices == NO_LABEL))
            if not len(rows):
                break
            texts = batch.strings()
            later = member.select(StringBatch([texts[row] for row in rows.tolist()]), k)
            replaced = np.flatnonzero(
                self._overrules(later[::k], stage, pick(best, rows), answered_by[rows])
            )
            answered_by[rows[replaced]] = stage
            sources = np.arange(len(batch))
            sources[rows[replaced]] = len(batch) + replaced
            both = Detections.concat([found, later])
            found = pick(both, (sources[:, None] * k + np.arange(k)).ravel())
        return found

    def _overrules(
        self, later: Detections, stage: int, earlier: Detections, earlier_stages: np.ndarray
    ) -> np.ndarray:
        knows, numbers = self._knowledge.knows, self._knowledge.numbers
        # A member that lacks a text's language names the nearest one that it has, confidently.
        # So it can't overrule a likely answer that it lacks with one that was already weighed.
        out_of_its_depth = (
            (earlier.confidences > _MORE_LIKELY_THAN_NOT)
            & ~knows[stage, numbers(earlier)]
            & knows[earlier_stages, numbers(later)]
        )
        overrules: np.ndarray = (later.indices != NO_LABEL) & ~out_of_its_depth
        return overrules
