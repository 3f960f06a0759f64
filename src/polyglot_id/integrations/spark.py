"""Detectors as Spark column expressions, by way of Arrow UDFs."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from polyglot_id.detector import Detector
from polyglot_id.errors import needs_extra
from polyglot_id.integrations.shipping import Shipped
from polyglot_id.records import DEFAULT_CORPUS, detect_records, find_columns, find_corpus

with needs_extra("spark"):
    import pyarrow as pa
    from pyspark.sql import Column, DataFrame, functions
    from pyspark.sql.pandas.functions import arrow_udf

_FIELDS = "language string, script string, confidence double"


def detect_language(column: Column | str, detector: Detector | None = None) -> Column:
    """A struct of `language`, `script` and `confidence` for each text in `column`."""
    shipped = Shipped(detector)

    def detect(texts: pa.Array) -> pa.Table:
        return shipped.load().detect_batch(texts).to_arrow()

    return _expression(detect, _FIELDS, column)


def detect_record_language(
    records: DataFrame,
    detector: Detector | None = None,
    *,
    corpus: str = DEFAULT_CORPUS,
    columns: Mapping[str, str | None] | None = None,
) -> Column:
    """As `detect_language`, with the flag `disagree`, for the scholarly records in a dataframe.

    `corpus` and `columns` are those of `records.detect_records`.
    """
    shipped, corpus = Shipped(detector), find_corpus(corpus)
    found = find_columns(records.columns, columns)
    names = dict.fromkeys(name for names in found.values() for name in names)

    def detect(fields: pa.StructArray) -> pa.Table:
        batch = pa.RecordBatch.from_struct_array(fields)
        return detect_records(batch, shipped.load(), corpus=corpus, columns=columns).to_arrow()

    fields = functions.struct(*(_field(records, name).alias(name) for name in names))
    return _expression(detect, f"{_FIELDS}, disagree boolean", fields)


def _field(records: DataFrame, name: str) -> Column:
    column = records[f"`{name.replace('`', '``')}`"]
    # Spark reads an inverted index from JSON as a struct with a field for every word in the
    # data. As JSON text, a row carries only its own words.
    is_struct = records.schema[name].dataType.typeName() == "struct"
    return functions.to_json(column) if is_struct else column


def _expression(
    detect: Callable[[pa.Array], pa.Table], fields: str, column: Column | str
) -> Column:
    def detect_language(values: pa.Array) -> pa.Array:  # Spark shows this name in its plans
        return detect(values).to_struct_array().combine_chunks()

    # Spark's stubs ask for a function type that Spark itself warns against.
    expression: Column = arrow_udf(detect_language, fields)(column)  # type: ignore[call-overload]
    return expression
