"""Cleaned texts as runs of character ids, for training and detection alike."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyglot_id._native.jit import kernel, start_of
from polyglot_id._text.batch import StringBatch, Utf8
from polyglot_id._text.utf8 import read_code

PAD, UNKNOWN, SPACE = 0, 1, 2
_CODE_POINTS = 0x110000
_LAST_FOLDED = 0x1FBFF


class Runs(NamedTuple):
    """Run `i` is `ids[starts[i] : starts[i] + lengths[i]]`."""

    ids: NDArray[np.int32]
    starts: NDArray[np.int64]
    lengths: NDArray[np.int64]

    def take(self, rows: NDArray[np.integer] | slice) -> Runs:
        return Runs(self.ids, self.starts[rows], self.lengths[rows])

    def padded(self, width: int) -> NDArray[np.int32]:
        """A row for each run, filled up to `width` with `PAD`."""
        return _pad(*self, width)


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
        utf8 = texts if isinstance(texts, Utf8) else StringBatch(texts).utf8()
        return Runs(*_encode(*utf8, self._ids))


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@cache
def _folding(lowercase: bool) -> NDArray[np.int32]:
    """The code point that stands for each: full-width and styled letters become plain ones."""
    table = np.arange(_CODE_POINTS, dtype=np.int32)
    for point, character in enumerate(map(chr, range(_LAST_FOLDED + 1))):
        plain = unicodedata.normalize("NFKC", character)
        folded = " " if character.isspace() else plain if len(plain) == 1 else character
        if lowercase:
            folded = folded.lower()[0]  # İ alone lowers to two characters
        if folded != character:
            table[point] = ord(folded)
    return table


@kernel
def _encode(
    data: NDArray[np.uint8],
    firsts: NDArray[np.int64],
    ends: NDArray[np.int64],
    table: NDArray[np.int32],
) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.int64]]:
    ids = np.empty((ends - firsts + 2).sum(), np.int32)
    starts, lengths = np.empty(len(ends), np.int64), np.empty(len(ends), np.int64)
    text, written = start_of(data), 0
    for row, end in enumerate(ends):
        starts[row] = written
        ids[written] = previous = SPACE
        written += 1
        at = firsts[row]
        while at < end:
            point, at = read_code(text, at, end)
            # Unsigned indices spare the test for negative ones.
            current = table[np.uint64(min(point, _CODE_POINTS - 1))]
            ids[np.uint64(written)] = current
            written += (current != SPACE) | (previous != SPACE)
            previous = current
        ids[written] = SPACE
        written += previous != SPACE
        lengths[row] = written - starts[row]
    return ids[:written], starts, lengths


@kernel
def _pad(
    ids: NDArray[np.int32], starts: NDArray[np.int64], lengths: NDArray[np.int64], width: int
) -> NDArray[np.int32]:
    rows = np.full((len(starts), width), PAD, np.int32)
    for row, start in enumerate(starts):
        for column in range(min(lengths[row], width)):
            rows[row, column] = ids[start + column]
    return rows
