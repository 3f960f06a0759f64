"""Texts on their way to a backend: checked, of bounded length, as strings or as UTF-8."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyglot_id._native import library
from polyglot_id._text.limits import MAX_CHARACTERS

BATCH_ROWS = 2048


class Utf8(NamedTuple):
    """Text `i` is `data[starts[i]:ends[i]]`. Lone surrogates are encoded like other code points."""

    data: NDArray[np.uint8]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]


class Batch(ABC):
    """Texts of at most `MAX_CHARACTERS` each. A missing value is an empty text."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def strings(self) -> list[str]: ...

    @abstractmethod
    def utf8(self) -> Utf8: ...


class StringBatch(Batch):
    def __init__(self, texts: list[str], utf8: Utf8 | None = None) -> None:
        self._texts = texts
        self._utf8 = utf8

    @classmethod
    def if_plain(cls, values: list[Any]) -> StringBatch | None:
        """A batch of `values`, if all of them are plain `str`. Nothing else may change the list."""
        strings = np.empty(len(values), np.int64)
        size = library.locate_strings(values, strings)
        if size < 0:
            return None
        data, offsets = np.empty(size, np.uint8), np.empty(len(values) + 1, np.int64)
        library.pack_strings(strings, data, offsets)
        return cls(values, Utf8(data[: offsets[-1]], offsets[:-1], offsets[1:]))

    def __len__(self) -> int:
        return len(self._texts)

    def strings(self) -> list[str]:
        if max(map(len, self._texts), default=0) > MAX_CHARACTERS:
            self._texts = list(map(excerpt, self._texts))
        return self._texts

    def utf8(self) -> Utf8:
        if self._utf8 is None:
            plain = self.if_plain(list(map(str.__str__, self._texts)))
            assert plain is not None
            self._utf8 = plain.utf8()
        return self._utf8


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def excerpt(text: str, size: int = MAX_CHARACTERS) -> str:
    """`text` itself or, if it is longer than `size`, parts spread evenly over all its prose."""
    if len(text) <= size:
        return text
    parts: bytes = library.excerpt_string(str.__str__(text), size)
    return parts.decode("utf-8", "surrogatepass")
