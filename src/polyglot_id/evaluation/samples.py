"""Labelled texts or records, ready to be given to detectors."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from polyglot_id.datasets import Labelled, read_labelled
from polyglot_id.datasets.labels import rows_of_one_language
from polyglot_id.detector import Detector
from polyglot_id.errors import DataError, UnknownNameError
from polyglot_id.evaluation.metrics import gold_codes
from polyglot_id.records import PAPER_CORPORA, detect_records
from polyglot_id.records.columns import find_columns
from polyglot_id.records.corpora import build_corpus
from polyglot_id.results import Detections

if TYPE_CHECKING:
    from polyglot_id.records.fields import Columns, Records
    from polyglot_id.tables import ReadOptions


@dataclass(frozen=True)
class Sample:
    """`gold[i]` is the language, in our spelling, of row `i` of `data`."""

    data: list[str] | Records
    gold: list[str]

    @property
    def groups(self) -> list[str] | None:
        return None if isinstance(self.data, list) else self.data.metadata_groups()

    def detect(self, detector: Detector, corpus: str | None) -> Detections:
        if corpus is None:
            return detector.detect_batch(self.texts(None))
        return detect_records(self.data, detector, corpus=corpus)

    def texts(self, corpus: str | None) -> list[str]:
        """What a detector reads. For the weighted strategy that is mostly the title."""
        if isinstance(self.data, list):
            return self.data
        texts = build_corpus(self.data, corpus if corpus in PAPER_CORPORA else "T")
        return list(texts.to_pylist())

    def one_of_each_language(self) -> Sample:
        rows = list({code: row for row, code in enumerate(self.gold)}.values())
        gold = [self.gold[row] for row in rows]
        if isinstance(self.data, list):
            return Sample([self.data[row] for row in rows], gold)
        return Sample(self.data.take(np.array(rows)), gold)


def read_sample(
    data: Any,
    text_column: str | None,
    label_column: str | None,
    options: ReadOptions | None,
) -> Sample:
    """Labelled texts or, from a table that has titles and no column of text, records."""
    data = _dicts_as_columns(data)
    try:
        labelled = read_labelled(data, text_column, label_column, options=options, hub_split="test")
    except UnknownNameError:
        if text_column is not None or not _has_records(data, options):
            raise
    else:
        return Sample(labelled.texts, gold_codes(labelled.labels))
    return read_labelled_records(data, None, label_column, options)


def _dicts_as_columns(data: Any) -> Any:
    if (
        isinstance(data, str | Mapping)
        or hasattr(data, "columns")
        or not isinstance(data, Iterable)
    ):
        return data
    rows = list(data)
    if not (rows and all(isinstance(row, Mapping) for row in rows)):
        return rows
    return {key: [row.get(key) for row in rows] for key in dict.fromkeys(chain(*rows))}


def _has_records(data: Any, options: ReadOptions | None) -> bool:
    with suppress(DataError):
        return any(find_columns(part.names) for part in _parts(data, None, options))
    return False


def _parts(
    data: Any, columns: Mapping[str, str | None] | None, options: ReadOptions | None
) -> Iterator[Columns]:
    from polyglot_id.records.fields import Columns  # these load Arrow
    from polyglot_id.records.reading import read_parts

    is_path = isinstance(data, str | os.PathLike)
    parts = read_parts(data, columns, options) if is_path else [Columns.of(data)]
    return (part for part in parts if part.rows)


def read_labelled_records(
    data: Any,
    columns: Mapping[str, str | None] | None,
    label_column: str | None,
    options: ReadOptions | None,
) -> Sample:
    from polyglot_id.datasets.files import LABEL_COLUMNS  # these load Arrow
    from polyglot_id.records.fields import Records
    from polyglot_id.tables import find_column

    parts: list[Records] = []
    labels: list[str] = []
    for part in _parts(data, columns, options):
        parts.append(part.records(columns))
        name = find_column(part.names, label_column, LABEL_COLUMNS, "--label-column")
        # By way of `Labelled`, so that a record's label may be spelt as a text's may.
        labels += Labelled.from_pairs(zip(repeat(""), part.texts(name).to_pylist())).labels
    kept = rows_of_one_language(labels, "records")
    if not kept:
        source = data if isinstance(data, str | os.PathLike) else "The data"
        raise DataError(f"{source} holds no labelled record.")
    if unlabelled := labels.count(""):
        warnings.warn(f"Left out {unlabelled:,} records that have no label.", stacklevel=3)
    gold = gold_codes([labels[row] for row in kept])
    return Sample(Records.concat(parts).take(np.array(kept)), gold)
