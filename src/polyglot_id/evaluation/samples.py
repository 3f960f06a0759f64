"""Labelled texts or records, ready to be given to detectors."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from polyglot_id.datasets import read_labelled
from polyglot_id.detector import Detector
from polyglot_id.errors import DataError, UnknownNameError
from polyglot_id.evaluation.metrics import gold_codes
from polyglot_id.records import PAPER_CORPORA, detect_records
from polyglot_id.records.corpora import build_corpus
from polyglot_id.results import Detections

if TYPE_CHECKING:
    from polyglot_id.records.fields import Records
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
    try:
        labelled = read_labelled(data, text_column, label_column, options=options, hub_split="test")
    except UnknownNameError:
        if text_column is None:
            with suppress(DataError):
                return read_labelled_records(data, None, label_column, options)
        raise
    return Sample(labelled.texts, gold_codes(labelled.labels))


def read_labelled_records(
    data: Any,
    columns: Mapping[str, str | None] | None,
    label_column: str | None,
    options: ReadOptions | None,
) -> Sample:
    from polyglot_id.datasets.files import LABEL_COLUMNS  # these load Arrow
    from polyglot_id.records.fields import Columns, Records
    from polyglot_id.records.reading import read_parts
    from polyglot_id.tables import find_column

    is_path = isinstance(data, str | os.PathLike)
    parts: list[Records] = []
    labels: list[str | None] = []
    for part in read_parts(data, columns, options) if is_path else [Columns.of(data)]:
        if part.rows:
            parts.append(part.records(columns))
            name = find_column(part.names, label_column, LABEL_COLUMNS, "--label-column")
            labels += part.texts(name).to_pylist()
    kept: Sequence[int] = [row for row, label in enumerate(labels) if label]
    if not kept:
        raise DataError(f"{data if is_path else 'The data'} holds no labelled record.")
    if unlabelled := len(labels) - len(kept):
        warnings.warn(f"Left out {unlabelled:,} records that have no label.", stacklevel=3)
    return Sample(Records.concat(parts).take(np.array(kept)), gold_codes([*filter(None, labels)]))
