"""`keep`: which rows are written. A row is kept if its answer equals a language asked for."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.policy import Policy
from polyglot_id._text.characters import SCRIPT_NAMES, SHARED_KINDS
from polyglot_id.errors import unknown_name
from polyglot_id.languages import UNDETERMINED, find_tag
from polyglot_id.results import NO_LANGUAGE, Detection, Detections, Label

if TYPE_CHECKING:
    from polyglot_id.detector import Detector

_UNCODED_SCRIPT = "Zzzz"
_SCRIPTS = {*filter(None, SCRIPT_NAMES), *SHARED_KINDS, "Hira", "Hrkt"}


def checked_keep(keep: Collection[str], detector: Detector, name: str = "keep") -> tuple[str, ...]:
    """`keep` as the detector's codes, so that a rerun may spell them otherwise.

    A spelling that names a script stays as it is.
    """
    if isinstance(keep, str) or not len(keep):
        raise TypeError(f"{name}= takes a list of languages, such as ['fr'], not {keep!r}.")
    for tag in map(find_tag, map(str, keep)):
        if tag and tag.script and tag.script not in _SCRIPTS:
            raise unknown_name("script", tag.script, _SCRIPTS)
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
    return for_each_row(found, lambda label: Detection(label, 1.0) in list(keep), bool)


def for_each_row(found: Detections, rule: Callable[[Label], Any], kind: type) -> NDArray[Any]:
    """What `rule` says of each row's label. It is asked once for each label in use."""
    labels = (*found.labels, NO_LANGUAGE)
    said: NDArray[Any] = np.zeros(len(labels), kind)
    for index in np.flatnonzero(np.bincount(found.indices % len(labels))).tolist():
        said[index] = rule(labels[index])
    return said[found.indices]
