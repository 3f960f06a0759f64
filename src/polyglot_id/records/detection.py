"""`detect_records`: a detector and a strategy applied to records."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.inputs import row_index
from polyglot_id.detector import Detector, _default_detector
from polyglot_id.languages import covered_codes
from polyglot_id.records.corpora import DEFAULT_CORPUS, WEIGHTED, build_corpus, find_corpus
from polyglot_id.results import Detections

if TYPE_CHECKING:
    from polyglot_id.records.fields import Records

# A field that is no more likely than not in its language can't contradict another.
_TELLING = 0.5


class RecordDetections(Detections):
    """The answers for records, with a flag for those whose fields disagree."""

    def __init__(
        self, found: Detections, flag: Callable[[], NDArray[np.bool_]], damaged_fields: int
    ) -> None:
        super().__init__(found.labels, found.indices, found.confidences)
        self._flag = flag
        self.damaged_fields = damaged_fields
        """How many fields were treated as missing because their JSON is broken."""

    @cached_property
    def disagree(self) -> NDArray[np.bool_]:
        """Whether two of a record's fields are in different languages.

        This has to read every field, which the answers seldom do, so it waits to be asked for.
        """
        return self._flag()

    def _number_columns(self) -> dict[str, NDArray[Any]]:
        return super()._number_columns() | {"disagree": self.disagree}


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
    from polyglot_id.records.fields import Columns, Records  # these load Arrow
    from polyglot_id.records.reading import read_records
    from polyglot_id.records.weighing import weigh

    corpus = find_corpus(corpus)
    if not isinstance(detector, Detector | None):
        raise TypeError(f"detector must be a Detector, such as Detector({detector!r}).")
    detector = detector or _default_detector()
    index = row_index(records)
    if isinstance(records, str | os.PathLike):
        records = read_records(records, columns)
    elif not isinstance(records, Records):
        records = Columns.of(records).records(columns)
    if corpus == WEIGHTED:
        titles = detector.detect_batch(records.title)
        found = weigh(detector, records, titles)
    else:
        titles = None
        found = detector.detect_batch(build_corpus(records, corpus))
    flag = partial(_disagree, detector, records, titles)
    return RecordDetections(found, flag, records.damaged_fields).with_index(index)


def _disagree(detector: Detector, records: Records, titles: Detections | None) -> NDArray[np.bool_]:
    fields = [
        detector.detect_batch(records.title) if titles is None else titles,
        detector.detect_batch(records.abstract),
        detector.detect_batch(records.journal),
    ]
    flags = np.zeros(len(records), bool)
    for one, other in combinations(fields, 2):
        both = np.flatnonzero((one.confidences > _TELLING) & (other.confidences > _TELLING))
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
