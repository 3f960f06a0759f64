"""What is labelled in a row: one column of text, or the fields of a scholarly record."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import ClassVar

import pyarrow as pa

from polyglot_id._core.inputs.arrow import holds_strings
from polyglot_id.detector import Detector
from polyglot_id.errors import DataError
from polyglot_id.records import DEFAULT_CORPUS, detect_records, find_columns, find_corpus
from polyglot_id.results import Detections
from polyglot_id.tables import Table, find_column
from polyglot_id.tables.columns import fold
from polyglot_id.tables.json_types import JSON_TEXT


@dataclass(frozen=True)
class TextLabeller:
    """Labels the text in `column`; by default, in the column with a usual name."""

    column: str | None = None

    suffixes: ClassVar = {"": pa.string(), "_confidence": pa.float64()}
    default_format: ClassVar[str | None] = None

    @property
    def named_columns(self) -> tuple[str, ...]:
        return (self.column,) if self.column else ()

    def for_table(self, table: Table, has_header: bool) -> TextLabeller:
        if table.kind == "txt" and self.column and fold(self.column) not in table.names:
            raise DataError("Text lines have no columns. For a table, pass --input-format.")
        # The lone cell at the top of a sheet may be the first text rather than a name.
        may_be_data = has_header and table.kind in ("csv", "tsv", "xlsx")
        only = table.names[0] if len(table.names) == 1 and not may_be_data else None
        column = find_column(table.names, self.column or only, may_be_data=may_be_data)
        return replace(self, column=column)

    def needs(self, names: Sequence[str]) -> list[str]:
        return list(self.named_columns)

    def detect(self, batch: pa.RecordBatch, detector: Detector) -> Detections:
        field = batch.field(0)
        if field.metadata == JSON_TEXT or not (
            holds_strings(field.type) or field.type == pa.null()
        ):
            held = "lists or objects" if field.metadata == JSON_TEXT else field.type
            raise DataError(
                f"The column {field.name!r} holds {held}, not text. Name another with --column."
            )
        return detector.detect_batch(batch.column(0))


@dataclass(frozen=True)
class RecordLabeller:
    """Labels records. `corpus` and `columns` are those of `records.detect_records`."""

    corpus: str = DEFAULT_CORPUS
    columns: Mapping[str, str | None] | None = None

    suffixes: ClassVar = TextLabeller.suffixes | {"_disagreement": pa.bool_()}
    default_format: ClassVar[str | None] = "jsonl"  # OpenAlex's snapshot has names like part_0.gz

    def __post_init__(self) -> None:
        find_corpus(self.corpus)

    @property
    def named_columns(self) -> tuple[str, ...]:
        columns = {"title": None, **(self.columns or {})}
        return tuple(name or field for field, name in columns.items())

    def for_table(self, table: Table, has_header: bool) -> RecordLabeller:
        self.needs(table.names)
        return self

    def needs(self, names: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(chain(*find_columns(names, self.columns).values())))

    def detect(self, batch: pa.RecordBatch, detector: Detector) -> Detections:
        return detect_records(batch, detector, corpus=self.corpus, columns=self.columns)


Labeller = TextLabeller | RecordLabeller
