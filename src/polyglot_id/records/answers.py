"""What `detect_records` answers with."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyglot_id.results import NO_LABEL, NO_LANGUAGE, Detection, Detections, Label

Answer = tuple[Label, float]


def as_columns(answers: Sequence[Answer]) -> Detections:
    numbers = {NO_LANGUAGE: NO_LABEL}
    indices = [numbers.setdefault(label, len(numbers) - 1) for label, _ in answers]
    confidences = np.array([confidence for _, confidence in answers])
    return Detections(tuple(numbers)[1:], np.array(indices, np.int32), confidences)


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


class ListedDetections(RecordDetections):
    """A few answers. Making their arrays takes longer than finding them, so it waits for a use."""

    def __init__(
        self, found: list[Detection], flag: Callable[[], NDArray[np.bool_]], damaged_fields: int
    ) -> None:
        self._found = found
        self._columns = {}
        self._flag = flag
        self.damaged_fields = damaged_fields

    def __getattr__(self, name: str) -> Any:
        if name not in ("labels", "indices", "confidences"):
            raise AttributeError(f"{RecordDetections.__name__!r} object has no attribute {name!r}")
        made = as_columns([(found._label, found.confidence) for found in self._found])
        self.labels, self.indices, self.confidences = made.labels, made.indices, made.confidences
        return getattr(self, name)

    def _make_column(self, field: str) -> list[str]:
        return [getattr(found, field) for found in self._found]

    def __len__(self) -> int:
        return len(self._found)

    def __getitem__(self, row: Any) -> Any:
        return self._found[row] if type(row) is int else super().__getitem__(row)

    def __iter__(self) -> Iterator[Detection]:
        return iter(self._found)
