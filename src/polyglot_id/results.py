"""What a detector answers with."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple, Self, overload

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.codes import code_in, native_name
from polyglot_id.errors import needs_extra
from polyglot_id.languages import UNDETERMINED, is_spelling_of, language_name

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow


class Label(NamedTuple):
    """One answer that a backend can give: a language, its script and the backend's name.

    Attributes:
        language: Always in our own spelling.
        codes: The form that the user asked for, if any. `coded` sets it.
        spelling: The language in that form.
    """

    language: str
    script: str | None = None
    backend: str | None = None
    codes: str | None = None
    spelling: str | None = None

    @property
    def code(self) -> str:
        """The language as the user sees it."""
        return self.spelling or self.language

    def coded(self, codes: str | None) -> Label:
        """The same answer, in the form `codes`."""
        language, script, backend, *_ = self
        return Label(language, script, backend, codes, codes and code_in(codes, language, script))


NO_LANGUAGE = Label(UNDETERMINED)
NO_LABEL = -1
"""The index of `NO_LANGUAGE` in any table of labels."""

_NAME_COLUMNS = ("language", "script")
_DETAILS = ("language", "script", "name", "confidence", "backend")
_new_string = str.__new__


class Detection(str):
    """The language of one text: a `str` that holds its code, with the details as attributes.

    It equals its language in any spelling (`de`, `deu`, `de-AT`, `German`). A spelling that
    names a script, such as `srp_Cyrl` or `zh-TW`, must fit the script too. Two detections are
    equal if their codes are. Sets and dicts find it by its code alone. `und` is false.
    """

    __slots__ = ("_confidence", "_label")
    _confidence: float
    _label: Label

    def __new__(cls, label: Label, confidence: float) -> Self:
        self = _new_string(cls, label[4] or label[0])
        self._label = label
        self._confidence = confidence
        return self

    @property
    def language(self) -> str:
        """A BCP 47 language subtag, or the form that `codes=` names. `und` for no language."""
        return self._label[4] or self._label[0]

    @property
    def script(self) -> str | None:
        """An ISO 15924 code such as `Latn`. None for `und`."""
        return self._label.script

    @property
    def name(self) -> str:
        """The language's English name."""
        return language_name(self._label.language)

    @property
    def native_name(self) -> str:
        """The language's name for itself, or its English name if we don't know that."""
        return native_name(self._label.language)

    @property
    def confidence(self) -> float:
        """From 0 to 1. It is 0 for `und`."""
        return self._confidence

    @property
    def backend(self) -> str | None:
        """The backend that answered. None for `und`."""
        return self._label.backend

    def to_dict(self) -> dict[str, Any]:
        """`language`, `script`, `name`, `confidence` and `backend`, as plain values."""
        return {field: getattr(self, field) for field in _DETAILS}

    def __eq__(self, other: object) -> bool:
        if type(other) is not str:
            if isinstance(other, Detection):
                return str.__eq__(self, other) or self._label[:2] == other._label[:2]
            if not isinstance(other, str):
                return NotImplemented
        label = self._label
        return other == label[0] or other == label[4] or is_spelling_of(other, label[0], label[1])

    def __ne__(self, other: object) -> bool:  # or it would be str's
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else not equal

    __hash__ = str.__hash__

    def __bool__(self) -> bool:
        return self._label[0] != UNDETERMINED

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._label, self._confidence)

    def __repr__(self) -> str:
        return (
            f"Detection(language={self.language!r}, script={self.script!r}, "
            f"confidence={self.confidence:.3f})"
        )


NO_ANSWER = Detection(NO_LANGUAGE, 0.0)


class Detections(Sequence[Detection]):
    """The answers for many texts, in order, held as columns.

    Row `i` is `labels[indices[i]]`; the index `NO_LABEL` stands for `und`.

    Attributes:
        confidences: The confidence of each text, as a NumPy array.
    """

    _row_index: Any = None

    def __init__(
        self,
        labels: Sequence[Label],
        indices: NDArray[np.int32],
        confidences: NDArray[np.float64],
    ) -> None:
        self.labels = labels
        self.indices = indices
        self.confidences = confidences
        # Not cached properties: in Python 3.11 those share a lock, which a fork can leave held.
        self._columns: dict[str, list[str]] = {}

    @classmethod
    def concat(cls, parts: Sequence[Detections]) -> Detections:
        """The rows of `parts`, one part after another."""
        if not parts:
            return cls((), np.empty(0, np.int32), np.empty(0))
        if len(parts) == 1:
            return parts[0]
        confidences = np.concatenate([part.confidences for part in parts])
        if all(part.labels is parts[0].labels for part in parts):
            return cls(parts[0].labels, np.concatenate([p.indices for p in parts]), confidences)
        merged: dict[Label, int] = {}
        indices = []
        for part in parts:
            moved = [merged.setdefault(label, len(merged)) for label in part.labels]
            indices.append(np.array([*moved, NO_LABEL], np.int32)[part.indices])
        return cls(tuple(merged), np.concatenate(indices), confidences)

    @property
    def languages(self) -> list[str]:
        """The language code of each text."""
        return self._column("language")

    @property
    def scripts(self) -> Sequence[str | None]:
        """The script of each text. None for `und`."""
        return self._column("script")

    @property
    def backends(self) -> Sequence[str | None]:
        """The backend that answered for each text. None for `und`."""
        return self._column("backend")

    def _column(self, field: str) -> list[str]:
        if field not in self._columns:
            self._columns[field] = self._make_column(field)
        return self._columns[field]

    def _make_column(self, field: str) -> list[str]:
        if 4 * len(self) < len(self.labels):  # quicker than going through the labels
            labels = (*self.labels, NO_LANGUAGE)
            field = "code" if field == "language" else field
            return [getattr(labels[index], field) for index in self.indices.tolist()]
        column: list[str] = np.array(self._choices(field), object).take(self.indices).tolist()
        return column

    def _choices(self, field: str) -> list[str | None]:
        labels = (*self.labels, NO_LANGUAGE)
        if field == "language":
            return [label[4] or label[0] for label in labels]
        return list(map(itemgetter(Label._fields.index(field)), labels))

    def _positions(self) -> NDArray[np.int32]:
        """Each row's place in `_choices`."""
        return self.indices % (len(self.labels) + 1)

    def _number_columns(self) -> dict[str, NDArray[Any]]:
        """The columns of a dataframe that follow `language` and `script`."""
        return {"confidence": self.confidences}

    def with_index(self, index: pandas.Index | None) -> Self:
        """These answers, with the index that `to_pandas` gives them."""
        if index is None:
            return self
        indexed = copy.copy(self)
        indexed._row_index = index
        return indexed

    def to_pandas(self) -> pandas.DataFrame:
        """The columns `language`, `script` and `confidence`, with the index of the texts."""
        with needs_extra("pandas"):
            import pandas

        # The spare string gives a column of missing values the same type as any other.
        names = {
            field: pandas.Series([*self._choices(field), ""]).array.take(self._positions())
            for field in _NAME_COLUMNS
        }
        return pandas.DataFrame(names | self._number_columns(), index=self._row_index)

    def to_polars(self) -> polars.DataFrame:
        """The columns `language`, `script` and `confidence`."""
        with needs_extra("polars"):
            import polars

        names = {
            field: polars.Series(self._choices(field), dtype=polars.String).gather(
                self._positions()
            )
            for field in _NAME_COLUMNS
        }
        return polars.DataFrame(names | self._number_columns())

    def to_arrow(self) -> pyarrow.Table:
        """The columns `language`, `script` and `confidence`."""
        with needs_extra("files"):
            import pyarrow

            from polyglot_id._core.arrays import from_numpy, label_strings

        positions = from_numpy(self._positions())
        names = {f: label_strings(tuple(self._choices(f))).take(positions) for f in _NAME_COLUMNS}
        columns = names | {name: from_numpy(v) for name, v in self._number_columns().items()}
        return pyarrow.Table.from_arrays(list(columns.values()), list(columns))

    def at_least(self, confidence: float) -> Detections:
        """These answers, with `und` in place of those below `confidence`."""
        keep = self.confidences >= confidence
        indices = np.where(keep, self.indices, NO_LABEL)
        return Detections(self.labels, indices, self.confidences * keep).with_index(self._row_index)

    def __len__(self) -> int:
        return len(self.indices)

    @overload
    def __getitem__(self, row: int) -> Detection: ...
    @overload
    def __getitem__(self, row: slice) -> Detections: ...
    def __getitem__(self, row: int | slice) -> Detection | Detections:
        if isinstance(row, slice):
            part = Detections(self.labels, self.indices[row], self.confidences[row])
            return part.with_index(None if self._row_index is None else self._row_index[row])
        index = self.indices[row]
        label = NO_LANGUAGE if index == NO_LABEL else self.labels[index]
        return Detection(label, float(self.confidences[row]))

    def __iter__(self) -> Iterator[Detection]:
        labels = (*self.labels, NO_LANGUAGE)
        for index, confidence in zip(self.indices.tolist(), self.confidences.tolist(), strict=True):
            label = labels[index]
            # Calling the class takes twice as long.
            found = _new_string(Detection, label[4] or label[0])
            found._label = label
            found._confidence = confidence
            yield found

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Detections | list | tuple):
            return NotImplemented
        return list(self) == list(other)

    def __repr__(self) -> str:
        shown = ", ".join(map(repr, self[:8].languages))
        return f"Detections([{shown}{f', ... {len(self)} in all' if len(self) > 8 else ''}])"


class Span(NamedTuple):
    """A stretch of one language: `text[start:end]`. The other members are as in `Detection`."""

    start: int
    end: int
    language: str
    script: str | None
    confidence: float

    @property
    def name(self) -> str:
        """The language's English name."""
        return language_name(self.language)

    @property
    def native_name(self) -> str:
        """The language's name for itself, or its English name if we don't know that."""
        return native_name(self.language)


class Spans(list[Span]):
    """The spans of one text, in order and without overlap."""

    __slots__ = ()

    @property
    def shares(self) -> dict[str, float]:
        """Each language's share of the characters in the spans, largest first."""
        lengths: Counter[str] = Counter()
        for span in self:
            lengths[span.language] += span.end - span.start
        total = lengths.total()
        return {language: length / total for language, length in lengths.most_common()}
