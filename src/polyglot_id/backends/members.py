"""What the ensembles share: their members, and the languages that each one knows."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from polyglot_id._text.batch import Batch
from polyglot_id.backend import ArrayBackend
from polyglot_id.detector import Detector
from polyglot_id.results import Detections

Members = Sequence[str | Detector]


class Member(Protocol):
    """What an ensemble asks of a detector."""

    @property
    def languages(self) -> Collection[str]: ...

    def select(self, batch: Batch, k: int) -> Detections: ...


class Ensemble(ArrayBackend):
    """A backend made of detectors. It knows every language that one of them knows."""

    def __init__(self, backends: Members) -> None:
        if isinstance(backends, str) or not isinstance(backends, Sequence) or not backends:
            raise TypeError(
                'backends= takes a list of names or detectors, such as ["polyglot", "lingua"], '
                f"not {backends!r}."
            )
        self.members = [
            member.with_codes(None) if isinstance(member, Detector) else Detector(member)
            for member in backends
        ]
        # A detector carries its backend to a worker process; a name registered here would not.
        self.pinned_options: dict[str, object] = {"backends": self.members}

    @property
    def languages(self) -> Collection[str]:
        return {language for member in self.members for language in member.languages}


class Knowledge:
    """Numbers the members' languages. `knows[member, number]` is False for `und`, the last."""

    def __init__(self, members: Sequence[Member]) -> None:
        languages = sorted({language for member in members for language in member.languages})
        self._numbers = {language: number for number, language in enumerate(languages)}
        self.knows = np.zeros((len(members), len(languages) + 1), bool)
        for row, member in zip(self.knows, members, strict=True):
            row[[self._numbers[language] for language in member.languages]] = True

    def numbers(self, found: Detections) -> NDArray[np.int32]:
        """The number of each answer's language."""
        und = len(self._numbers)
        by_label = [self._numbers.get(label.language, und) for label in found.labels]
        return np.array([*by_label, und], np.int32)[found.indices]


def pick(found: Detections, rows: NDArray[np.intp]) -> Detections:
    """The given rows of `found`."""
    return Detections(found.labels, found.indices[rows], found.confidences[rows])
