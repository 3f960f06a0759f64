"""`keep`: which rows are written. A row is kept if its answer equals a language asked for."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.policy import Policy
from polyglot_id.detector import Detector
from polyglot_id.languages import UNDETERMINED
from polyglot_id.results import NO_LANGUAGE, Detection, Detections, Label

_UNCODED_SCRIPT = "Zzzz"


def checked_keep(keep: Collection[str], detector: Detector) -> tuple[str, ...]:
    """`keep` as the detector's codes, so that a rerun may spell them otherwise.

    A spelling that names a script stays as it is.
    """
    if isinstance(keep, str) or not len(keep):
        raise TypeError(f"keep= takes a list of languages, such as ['fr'], not {keep!r}.")
    known = {*detector.with_codes(None).languages, UNDETERMINED}
    wanted = {
        code if Detection(Label(code, _UNCODED_SCRIPT), 1.0) == spelling else spelling
        for spelling in keep
        for code in Policy.parse([spelling], None, known).allowed or ()
    }
    return tuple(sorted(wanted))


def kept_rows(found: Detections, keep: Collection[str] | None) -> NDArray[np.bool_]:
    if keep is None:
        return np.ones(len(found), bool)
    labels = (*found.labels, NO_LANGUAGE)
    is_kept = np.zeros(len(labels), bool)
    for index in np.flatnonzero(np.bincount(found.indices % len(labels))).tolist():
        is_kept[index] = any(Detection(labels[index], 1.0) == spelling for spelling in keep)
    return is_kept[found.indices]
