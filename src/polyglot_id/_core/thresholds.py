"""The least confidence that an answer needs, by its language."""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.keeping import checked_keep, for_each_row
from polyglot_id.results import Detection, Detections, Label

if TYPE_CHECKING:
    from polyglot_id.detector import Detector


class Thresholds(dict[str, float]):
    """Of the names that fit an answer, the narrowest counts: `nb` over `no`, `zh-TW` over `zh`."""

    def __init__(self, given: Mapping[str, float], usual: float, detector: Detector) -> None:
        if not isinstance(given, Mapping):
            raise TypeError(f"Thresholds map languages to numbers, not {given!r:.60}.")
        for name, value in [("any other language", usual), *given.items()]:
            if isinstance(value, bool) or not (isinstance(value, Real) and 0 <= float(value) <= 1):
                raise ValueError(f"The threshold for {name} must be from 0 to 1, not {value!r}.")
        plain = detector.with_codes(None)
        covered = {name: checked_keep([name], plain) for name in given}
        widest_first = sorted(given, key=lambda name: -len(covered[name]))
        values = {code: float(given[name]) for name in widest_first for code in covered[name]}
        super().__init__(sorted(values.items()))
        self._usual = usual
        self._with_script = [name for name in self if name not in plain.languages]
        self._by_label: dict[Label, float] = {}

    def of(self, label: Label) -> float:
        if label not in self._by_label:
            answer = Detection(label, 1.0)
            name = next((name for name in self._with_script if answer == name), label.language)
            self._by_label[label] = self.get(name, self._usual)
        return self._by_label[label]

    def reached(self, found: Detections) -> NDArray[np.bool_]:
        return found.confidences >= for_each_row(found, self.of, float)
