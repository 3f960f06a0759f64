"""The `weighted` strategy: each field is detected by itself, and counts for what it is worth.

The title gives each language its first odds, and the other fields multiply them. The constants
are reasoned from the OpenAlex paper's tables for fastText, and fitted to no labelled records.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from polyglot_id._core.arrays import from_numpy, to_mask, to_numpy
from polyglot_id._core.inputs import batches
from polyglot_id.detector import Detector
from polyglot_id.records.columns import FIELDS
from polyglot_id.records.fields import Records
from polyglot_id.results import NO_LABEL, Detections, Label

# What an abstract and a journal name multiply their language's odds by. English says little,
# since works in every language are given English abstracts and appear in journals with English
# names. A journal name says little: by itself it is worse than the title in nearly every language.
_ODDS = np.array([100.0, 4.0])
_ENGLISH_ODDS = np.array([4.0, 1.5])

# The odds of a language that the title is plainly not in. They are too low for the other fields
# to overturn the title: in Latin-script languages, abstracts cost as much precision as they add
# recall.
_ASTRAY = 0.001
_ASTRAY_ENGLISH = 0.02
# Authors who write in another script often give the index an English title: abstracts add 8 to
# 14 points of recall for Chinese, Korean and Russian. These odds let such an abstract win.
_TRANSLATED = 0.03
# Latin letters take one or two bytes, and even Vietnamese averages 1.35. Other scripts take more.
_OTHER_SCRIPT_BYTES = 1.5

# Past this, even an abstract can't lift the runner-up above the title, so nothing more is read.
_SURE = 1 - 1 / _ODDS[0]
_CANDIDATES = 3
_ENGLISH = 0
# What a language outside the title's candidates gets, of the probability that they leave.
_UNNAMED_SHARE = 0.1


def weigh(detector: Detector, records: Records, titles: Detections) -> Detections:
    """The language of each record, given the detector's answers for the `titles`."""
    has_abstract = records.has("abstract")
    open_rows = (titles.confidences < _SURE) & (has_abstract | records.has("journal"))
    english = np.flatnonzero((_language_numbers(titles)[titles.indices] == _ENGLISH) & has_abstract)
    open_rows[english] |= _in_other_script(records.abstract.take(from_numpy(english)))
    rows = np.flatnonzero(open_rows)
    if not len(rows):
        return titles
    weighed = _weigh_all_fields(detector, records.take(rows)).at_least(detector.min_confidence)
    both = Detections.concat([titles, weighed])
    source = np.arange(len(titles))
    source[rows] = len(titles) + np.arange(len(rows))
    return Detections(both.labels, both.indices[source], both.confidences[source])


def _language_numbers(found: Detections) -> NDArray[np.int32]:
    """A number for each label, the same for all the scripts of a language. `und` is last."""
    return _number_labels(tuple(found.labels))


@lru_cache(maxsize=8)  # a backend's labels seldom change from batch to batch
def _number_labels(labels: tuple[Label, ...]) -> NDArray[np.int32]:
    numbers = {"en": _ENGLISH}
    by_label = [numbers.setdefault(label.language, len(numbers)) for label in labels]
    return np.array([*by_label, NO_LABEL], np.int32)


def _in_other_script(texts: pa.Array) -> NDArray[np.bool_]:
    size, characters = pc.binary_length(texts), pc.utf8_length(texts)
    wide: NDArray[np.bool_] = to_numpy(size) > _OTHER_SCRIPT_BYTES * to_numpy(characters)
    return wide & to_mask(texts.is_valid())


def _weigh_all_fields(detector: Detector, records: Records) -> Detections:
    texts = pa.concat_arrays([records[field] for field in FIELDS])
    ranked = Detections.concat([detector.candidates(part, _CANDIDATES) for part in batches(texts)])
    shape = (len(FIELDS), len(records), _CANDIDATES)
    indices = ranked.indices.reshape(shape).copy()
    confidences = ranked.confidences.reshape(shape).copy()
    for field in range(1, len(FIELDS)):  # where the title has no language, the next field leads
        untitled = indices[0, :, 0] == NO_LABEL
        for table, blank in ((indices, NO_LABEL), (confidences, 0)):
            table[0, untitled] = table[field, untitled]
            table[field, untitled] = blank

    # From here on a row is a record, and a column is a candidate that one of its fields named.
    candidates = np.hstack(list(indices))
    languages = _language_numbers(ranked)[candidates]
    english = languages == _ENGLISH
    same = languages[:, :, None] == languages[:, None, :]
    title, *others = np.einsum(
        "rcfk,frk->frc", same.reshape(len(records), -1, len(FIELDS), _CANDIDATES), confidences
    )

    unnamed = np.maximum(1 - confidences[0].sum(axis=1, keepdims=True), 0)
    translated = _in_other_script(records.abstract) * (title * english).max(axis=1)
    astray = np.where(english, _ASTRAY_ENGLISH, _ASTRAY + _TRANSLATED * translated[:, None])
    odds = title + astray + np.where(title > 0, 0, _UNNAMED_SHARE * unnamed)
    for probability, usual, if_english in zip(others, _ODDS, _ENGLISH_ODDS, strict=True):
        odds *= 1 + (np.where(english, if_english, usual) - 1) * probability
    odds *= candidates != NO_LABEL

    total = (odds / same.sum(axis=2)).sum(axis=1) + unnamed[:, 0]
    best = np.arange(len(records)), odds.argmax(axis=1)
    return Detections(ranked.labels, candidates[best], odds[best] / total)
