"""Detectors on Dask series and dataframes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from polyglot_id.detector import Detector
from polyglot_id.errors import DataError, needs_extra
from polyglot_id.integrations.shipping import Shipped
from polyglot_id.results import Detections

with needs_extra("dask"):
    import dask.dataframe as dd

    from polyglot_id.tables import find_column

if TYPE_CHECKING:
    import pandas


def detect_language(
    data: dd.Series | dd.DataFrame,
    detector: Detector | None = None,
    *,
    column: str | None = None,
    output_column: str = "language",
) -> Any:
    """Label the texts lazily, keeping the index and the partitions.

    A series gives a dataframe of `language`, `script` and `confidence`. A dataframe is given
    back with `output_column` and its `_confidence` added, from the text in `column`.
    """
    if not isinstance(data, dd.Series | dd.DataFrame):
        raise TypeError(
            f"Expected a Dask series or dataframe, not {type(data).__name__}. "
            "For data in memory, use detect_batch(texts)."
        )
    shipped = Shipped(detector)
    if isinstance(data, dd.Series):
        empty = Detections.concat([]).with_index(data._meta.index).to_pandas()
        return data.map_partitions(_detect, shipped, meta=empty)
    names = (output_column, f"{output_column}_confidence")
    if taken := [name for name in names if name in data.columns]:
        raise DataError(f"There is a column {taken[0]!r} already. Pass another output_column=.")
    if column not in data.columns:
        column = find_column(
            list(map(str, data.columns)), column, option="column=", may_be_data=False
        )
    empty = _with_answers(data._meta, Detections.concat([]), names)
    return data.map_partitions(_label, shipped, column, names, meta=empty)


def _detect(texts: pandas.Series, detector: Shipped) -> pandas.DataFrame:
    return detector.load().detect_batch(texts).to_pandas()


def _label(
    frame: pandas.DataFrame, detector: Shipped, column: str, names: tuple[str, str]
) -> pandas.DataFrame:
    return _with_answers(frame, detector.load().detect_batch(frame[column]), names)


def _with_answers(
    frame: pandas.DataFrame, found: Detections, names: tuple[str, str]
) -> pandas.DataFrame:
    # By position, since an index may repeat.
    languages = found.to_pandas()["language"].array
    return frame.assign(**{names[0]: languages, names[1]: found.confidences})
