"""Texts on their way to a backend: checked, of bounded length, as strings or as UTF-8."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_CHARACTERS = 16_384
"""A longer text is answered from an excerpt of this size."""

_EXCERPT_PARTS = 32
_SHORTEST_PART = 128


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
    def __init__(self, texts: list[str]) -> None:
        self._texts = texts

    def __len__(self) -> int:
        return len(self._texts)

    def strings(self) -> list[str]:
        return self._texts

    def utf8(self) -> Utf8:
        data = np.frombuffer(encode("\0".join([*self._texts, ""])), np.uint8)
        ends = np.flatnonzero(data == 0)
        if len(ends) != len(self._texts):  # some text holds a NUL of its own
            ends = np.cumsum([len(encode(text)) + 1 for text in self._texts]) - 1
        starts = np.zeros_like(ends)
        starts[1:] = ends[:-1] + 1
        return Utf8(data, starts, ends)


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def excerpt(text: str, size: int = MAX_CHARACTERS) -> str:
    """`text` itself or, if it is longer than `size`, parts spread evenly over all of it."""
    if len(text) <= size:
        return text
    parts = min(_EXCERPT_PARTS, max(size // _SHORTEST_PART, 2))
    length = size // parts - 1
    starts = (part * (len(text) - length) // (parts - 1) for part in range(parts))
    return " ".join([text[start : start + length] for start in starts])
