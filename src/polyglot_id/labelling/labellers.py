"""What is labelled in a row: one column of text, or the fields of a scholarly record."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import ClassVar

import pyarrow as pa

from polyglot_id._core.inputs.arrow import holds_strings
from polyglot_id.detector import Detector
from polyglot_id.errors import DataError
from polyglot_id.records import DEFAULT_CORPUS, detect_records, find_columns, find_corpus
from polyglot_id.records.columns import plain_name
from polyglot_id.results import Detections
from polyglot_id.tables import Table, find_column
from polyglot_id.tables.columns import fold
from polyglot_id.tables.json_types import JSON_TEXT
from polyglot_id.tables.nested import NestedColumn


@dataclass(frozen=True)
class TextLabeller:
    """Labels the text in `column`; by default, in the column with a usual name.

    A name with dots, such as `meta.text`, reaches into a column of objects or lists.
    """

    column: str | None = None
    nested: tuple[NestedColumn, ...] = field(default=(), repr=False)
    """Set by `for_table`."""

    suffixes: ClassVar = {"": pa.string(), "_confidence": pa.float64()}
    default_format: ClassVar[str | None] = None

    @property
    def named_columns(self) -> tuple[str, ...]:
        return (self.column,) if self.column else ()

    def for_table(self, table: Table, has_header: bool) -> TextLabeller:
        if table.kind == "txt" and self.column and fold(self.column) not in table.names:
            raise DataError("Text lines have no columns. For a table, pass --input-format.")
        if nested := _nested(table, self.named_columns):
            return replace(self, nested=nested)
        # The lone cell at the top of a sheet may be the first text rather than a name.
        may_be_data = has_header and table.kind in ("csv", "tsv", "xlsx")
        only = table.names[0] if len(table.names) == 1 and not may_be_data else None
        column = find_column(table.names, self.column or only, may_be_data=may_be_data)
        return replace(self, column=column)

    def needs(self, names: Sequence[str]) -> list[str]:
        return [part.column for part in self.nested] or list(self.named_columns)

    def texts(self, batch: pa.RecordBatch) -> pa.Array:
        texts = self.nested[0].read(batch) if self.nested else batch.column(0)
        is_json = not self.nested and batch.field(0).metadata == JSON_TEXT
        if is_json or not (holds_strings(texts.type) or texts.type == pa.null()):
            is_nested = is_json or pa.types.is_nested(texts.type)
            held = "lists or objects" if is_json else texts.type
            raise DataError(
                f"The column {self.column!r} holds {held}, not text. Name another with --column"
                + f", or a part of it, as in {self.column}.KEY or {self.column}.0" * is_nested
                + "."
            )
        return texts

    def detect(self, batch: pa.RecordBatch, detector: Detector) -> Detections:
        return detector.detect_batch(self.texts(batch))


@dataclass(frozen=True)
class RecordLabeller:
    """Labels records. `corpus` and `columns` are those of `records.detect_records`."""

    corpus: str = DEFAULT_CORPUS
    columns: Mapping[str, str | None] | None = None
    nested: tuple[NestedColumn, ...] = field(default=(), repr=False)
    """Set by `for_table`."""

    suffixes: ClassVar = TextLabeller.suffixes | {"_disagreement": pa.bool_()}
    default_format: ClassVar[str | None] = "jsonl"  # OpenAlex's snapshot has names like part_0.gz

    def __post_init__(self) -> None:
        find_corpus(self.corpus)

    @property
    def named_columns(self) -> tuple[str, ...]:
        columns = {"title": None, **(self.columns or {})}
        return tuple(name or part for part, name in columns.items())

    def for_table(self, table: Table, has_header: bool) -> RecordLabeller:
        # Records match a flat `meta_title` to `meta.title` too.
        flat = set(map(plain_name, table.names))
        wanted = [name for name in self.named_columns if plain_name(name) not in flat]
        bound = replace(self, nested=_nested(table, wanted))
        bound.needs(table.names)
        return bound

    def needs(self, names: Sequence[str]) -> list[str]:
        holders = {part.name: part.column for part in self.nested}
        found = chain(*find_columns([*names, *holders], self.columns).values())
        return list(dict.fromkeys(holders.get(name, name) for name in found))

    def detect(self, batch: pa.RecordBatch, detector: Detector) -> Detections:
        for part in self.nested:
            batch = batch.append_column(part.name, part.read(batch))
        return detect_records(batch, detector, corpus=self.corpus, columns=self.columns)


def _nested(table: Table, wanted: Sequence[str]) -> tuple[NestedColumn, ...]:
    return tuple(filter(None, (NestedColumn.find(table.names, name) for name in wanted)))


Labeller = TextLabeller | RecordLabeller
