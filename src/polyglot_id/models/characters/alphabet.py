"""Cleaned texts as runs of character ids, for training and detection alike."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyglot_id._native import library
from polyglot_id._text.batch import StringBatch, Utf8
from polyglot_id._text.characters import LAST_CODE, plain_forms

PAD, UNKNOWN, SPACE = 0, 1, 2
_CODE_POINTS = 0x110000


class Runs(NamedTuple):
    """Run `i` is `ids[starts[i] : starts[i] + lengths[i]]`."""

    ids: NDArray[np.int32]
    starts: NDArray[np.int64]
    lengths: NDArray[np.int64]

    def take(self, rows: NDArray[np.integer] | slice) -> Runs:
        return Runs(self.ids, self.starts[rows], self.lengths[rows])

    def padded(self, width: int) -> NDArray[np.int32]:
        """A row for each run, filled up to `width` with `PAD`."""
        rows = np.full((len(self.starts), width), PAD, np.int32)
        library.pad_runs(*map(np.ascontiguousarray, self), width, rows)
        return rows


class Alphabet:
    """The characters that a model knows. Their ids follow `PAD`, `UNKNOWN` and `SPACE`."""

    def __init__(self, characters: str, lowercase: bool) -> None:
        self.characters = characters
        self.lowercase = lowercase
        ids = np.full(_CODE_POINTS, UNKNOWN, np.int32)
        ids[_code_points(" " + characters)] = np.arange(SPACE, len(self))
        self._ids = ids[_folding(lowercase)]

    @classmethod
    def learn(cls, texts: Sequence[str], lowercase: bool, min_count: int) -> Alphabet:
        """The characters that `texts` hold at least `min_count` times."""
        counts = np.zeros(_CODE_POINTS, np.int64)
        for start in range(0, len(texts), 50_000):
            joined = "".join(texts[start : start + 50_000])
            counts += np.bincount(_folding(lowercase)[_code_points(joined)], minlength=len(counts))
        counts[ord(" ")] = 0
        return cls("".join(map(chr, np.flatnonzero(counts >= min_count))), lowercase)

    def __len__(self) -> int:
        return SPACE + 1 + len(self.characters)

    def encode(self, texts: list[str] | Utf8) -> Runs:
        """Each text with single spaces, and one at either end to mark its first and last word."""
        data, starts, ends = texts if isinstance(texts, Utf8) else StringBatch(texts).utf8()
        ids = np.empty((ends - starts + 2).sum(), np.int32)
        bounds = np.empty(len(ends) + 1, np.int64)
        library.encode_characters(data, starts, ends, self._ids, ids, bounds)
        return Runs(ids[: bounds[-1]], bounds[:-1], np.diff(bounds))


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@cache
def _folding(lowercase: bool) -> NDArray[np.int32]:
    """The code point that stands for each: full-width and styled letters become plain ones."""
    table = np.arange(_CODE_POINTS, dtype=np.int32)
    table[:LAST_CODE] = plain_forms(lowercase)
    table[ord("ς")] = ord("ς")  # models of format 1 tell it from σ
    return table
