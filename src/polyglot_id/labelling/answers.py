"""The added columns of some rows."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polyglot_id._core import arrays
from polyglot_id._core.keeping import kept_rows
from polyglot_id._core.thresholds import Thresholds
from polyglot_id.detector import Detector
from polyglot_id.integrations.shipping import Shipped
from polyglot_id.labelling.labellers import TextLabeller
from polyglot_id.labelling.settings import SHARES, Settings
from polyglot_id.records import RecordDetections
from polyglot_id.results import NO_LABEL, Label, Spans


class Answers(NamedTuple):
    added: pa.RecordBatch
    kept: NDArray[np.bool_]
    damaged_fields: int


def answer(
    settings: Settings, detector: Shipped, schema: pa.Schema, batch: pa.RecordBatch
) -> Answers:
    """`settings` were checked by `label_files`, and their labeller has seen the table."""
    found = settings.labeller.detect(batch, detector.load())
    cutoffs = settings.thresholds if isinstance(settings.thresholds, Thresholds) else None
    if cutoffs:
        reached = cutoffs.reached(found)
        found.indices = np.where(reached, found.indices, NO_LABEL)
        found.confidences = found.confidences * reached
    table = found.to_arrow()
    columns = [column.chunk(0) for column in table.drop_columns("script").columns]
    if settings.script:
        columns.append(table["script"].chunk(0))
    if settings.shares:
        assert isinstance(settings.labeller, TextLabeller)
        columns.append(_shares(settings.labeller.texts(batch), detector.load(), cutoffs))
    damaged = found.damaged_fields if isinstance(found, RecordDetections) else 0
    added = pa.record_batch(columns, schema=schema)
    return Answers(added, kept_rows(found, settings.keep), damaged)


def _shares(texts: pa.Array, detector: Detector, cutoffs: Thresholds | None) -> pa.Array:
    languages: list[str] = []
    shares: list[float] = []
    offsets = [0]
    for spans in map(detector.with_codes(None).detect_spans, texts.to_pylist()):
        counted = Spans()
        for span in spans:
            label = Label(span.language, span.script)
            if not cutoffs or span.confidence >= cutoffs.of(label):
                counted.append(span._replace(language=label.coded(detector.codes).code))
        by_language = counted.shares
        languages += by_language
        shares += by_language.values()
        offsets.append(len(shares))
    return pa.MapArray.from_arrays(
        arrays.from_numpy(np.array(offsets, np.int32)),
        arrays.from_strings(languages),
        arrays.from_numpy(np.round(np.array(shares, float), 4)),
        type=SHARES,
    )
