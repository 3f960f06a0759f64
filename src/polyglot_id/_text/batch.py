"""Texts on their way to a backend: checked, of bounded length, as strings or as UTF-8."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

BATCH_ROWS = 2048
MAX_CHARACTERS = 16_384
"""A longer text is answered from an excerpt."""

EXCERPT_CHARACTERS = 4096
_EXCERPT_PARTS = 32
_SHORTEST_PART = 128
_LONGEST_PAGE = 1 << 21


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
        """A batch of `values`, if all of them are `str` and short enough."""
        from polyglot_id._text.packing import pack  # loads Numba

        packed = pack(values, MAX_CHARACTERS)
        return None if packed is None else cls(values, Utf8(*packed))

    def __len__(self) -> int:
        return len(self._texts)

    def strings(self) -> list[str]:
        return self._texts

    def utf8(self) -> Utf8:
        if self._utf8 is None:
            plain = self.if_plain(self._texts)
            if plain is None:
                plain = self.if_plain([excerpt(str.__str__(text)) for text in self._texts])
            assert plain is not None
            self._utf8 = plain.utf8()
        return self._utf8


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def excerpt(text: str, size: int = MAX_CHARACTERS) -> str:
    """`text` itself or, if it is longer than `size`, parts spread evenly over all its prose."""
    if len(text) <= size:
        return text
    size = min(size, EXCERPT_CHARACTERS)
    parts = _spread(text, size)
    if "<" in parts and ("</" in parts or text[:_SHORTEST_PART].lstrip().startswith("<")):
        from polyglot_id._text.pages import blank_tags  # loads Numba

        return _spread(" ".join(blank_tags(_spread(text, _LONGEST_PAGE)).split()), size)
    return parts


def excerpt_parts(characters: int, size: int) -> tuple[int, int, int]:
    """How many parts a text is cut to, their length, and the step between all but the last."""
    count = min(_EXCERPT_PARTS, max(size // _SHORTEST_PART, 2))
    length = size // count - 1
    return count, length, (characters - length) // (count - 1)


def _spread(text: str, size: int) -> str:
    if len(text) <= size:
        return text
    count, length, step = excerpt_parts(len(text), size)
    parts = [text[start : start + length] for start in range(0, (count - 1) * step, step)]
    return " ".join([*parts, text[len(text) - length :]])
