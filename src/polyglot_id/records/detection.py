"""`detect_records`: a detector and a strategy applied to records."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import partial
from itertools import chain, combinations
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.inputs import row_index
from polyglot_id.detector import Detector, _default_detector
from polyglot_id.languages import covered_codes
from polyglot_id.records.answers import ListedDetections, RecordDetections
from polyglot_id.records.columns import FIELDS
from polyglot_id.records.corpora import DEFAULT_CORPUS, WEIGHTED, build_corpus, find_corpus
from polyglot_id.records.values import Record, read_dicts, rows_of
from polyglot_id.records.weighing import weigh_columns, weigh_list
from polyglot_id.results import Detections

if TYPE_CHECKING:
    from polyglot_id.records.fields import Records

# A field that is no more likely than not in its language can't contradict another.
_TELLING = 0.5
# Up to this many dicts, making Arrow columns of them takes longer than it saves.
_FEW = 1000


def detect_records(
    records: Any,
    detector: Detector | None = None,
    *,
    corpus: str = DEFAULT_CORPUS,
    columns: Mapping[str, str | None] | None = None,
) -> RecordDetections:
    """The language of each record, in order.

    Args:
        records: A file, an Arrow table or batch, a pandas or Polars dataframe, or dicts.
            OpenAlex works are read as the API and the snapshot give them.
        detector: By default, the default model.
        corpus: How to use the fields: `weighted`, or one of `PAPER_CORPORA`.
        columns: The column of the `title`, `abstract` or `journal`, where its name is unusual.
    """
    if corpus != WEIGHTED:
        corpus = find_corpus(corpus)
    if detector is None:
        detector = _default_detector()
    elif not isinstance(detector, Detector):
        raise TypeError(f"detector must be a Detector, such as Detector({detector!r}).")
    if type(records) is dict:
        records = rows_of(records)
    if corpus == WEIGHTED and _is_few_dicts(records):
        damaged: list[str] = []
        listed = read_dicts(records, columns, damaged)
        flag = partial(_listed_disagree, detector, listed)
        return ListedDetections(weigh_list(detector, listed), flag, len(damaged))
    return _detect_in_arrow(records, detector, corpus, columns)


def _is_few_dicts(records: Any) -> bool:
    if type(records) is not list or not 0 < len(records) <= _FEW:
        return False
    return type(records[0]) is dict if len(records) == 1 else set(map(type, records)) == {dict}


def _detect_in_arrow(
    records: Any, detector: Detector, corpus: str, columns: Mapping[str, str | None] | None
) -> RecordDetections:
    from polyglot_id.records.fields import Columns, Records  # these load Arrow
    from polyglot_id.records.reading import read_records

    index = row_index(records)
    if isinstance(records, str | os.PathLike):
        records = read_records(records, columns)
    elif not isinstance(records, Records):
        records = Columns.of(records).records(columns)
    if corpus == WEIGHTED:
        titles = detector.detect_batch(records.title)
        found = weigh_columns(detector, records, titles)
    else:
        titles = None
        found = detector.detect_batch(build_corpus(records, corpus))
    flag = partial(_disagree, detector, records, titles)
    return RecordDetections(found, flag, records.damaged_fields).with_index(index)


def _listed_disagree(detector: Detector, records: list[Record]) -> NDArray[np.bool_]:
    found = detector.detect_batch(list(chain.from_iterable(records)))
    return _any_differ([found[field :: len(FIELDS)] for field in range(len(FIELDS))])


def _disagree(detector: Detector, records: Records, titles: Detections | None) -> NDArray[np.bool_]:
    if titles is None:
        titles = detector.detect_batch(records.title)
    return _any_differ([titles, *map(detector.detect_batch, (records.abstract, records.journal))])


def _any_differ(fields: list[Detections]) -> NDArray[np.bool_]:
    flags = np.zeros(len(fields[0]), bool)
    for one, other in combinations(fields, 2):
        both = np.flatnonzero((one.confidences > _TELLING) & (other.confidences > _TELLING))
        if not len(both):
            continue
        pairs = one.indices[both].astype(np.int64) * len(other.labels) + other.indices[both]
        distinct, inverse = np.unique(pairs, return_inverse=True)
        differ = [
            _differ(one.labels[first].language, other.labels[second].language)
            for first, second in (divmod(pair, len(other.labels)) for pair in distinct.tolist())
        ]
        flags[both] |= np.array(differ, bool)[inverse]
    return flags


def _differ(one: str, other: str) -> bool:
    return one not in covered_codes(other) and other not in covered_codes(one)
