"""The words of training text, as arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyglot_id._native import library
from polyglot_id._native.memory import dtype_of
from polyglot_id._text.batch import StringBatch
from polyglot_id._text.characters import TABLE
from polyglot_id._text.limits import GROWTH
from polyglot_id._text.token import Token

_LINES_A_CALL = 2048


@dataclass(frozen=True)
class Words:
    """Word `i` has the key `keys[i]` and the letters `letters[offsets[i]:offsets[i + 1]]`."""

    keys: NDArray[np.int64]
    offsets: NDArray[np.int64]
    letters: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def take(self, rows: NDArray[Any]) -> Words:
        places, offsets = ranges(self.offsets, rows)
        return Words(self.keys[rows], offsets, self.letters[places])

    def distinct(self) -> tuple[Words, NDArray[np.int64]]:
        """The different words in order of key, and where each of these words is among them."""
        _, first, places = np.unique(self.keys, return_index=True, return_inverse=True)
        return self.take(first), places

    def strings(self) -> list[str]:
        text = self.letters.tobytes().decode("utf-32-le")
        bounds = self.offsets.tolist()
        return [text[start:end] for start, end in pairwise(bounds)]

    @staticmethod
    def concat(parts: Sequence[Words]) -> Words:
        return Words(
            np.concatenate([part.keys for part in parts]),
            offsets_of(np.concatenate([part.lengths for part in parts])),
            np.concatenate([part.letters for part in parts]),
        )


def offsets_of(lengths: NDArray[Any]) -> NDArray[np.int64]:
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(lengths, dtype=np.int64)])


def ranges(
    offsets: NDArray[np.int64], rows: NDArray[Any]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The places of the items of some rows of a ragged array, and those rows' new offsets."""
    lengths = offsets[rows + 1] - offsets[rows]
    packed = offsets_of(lengths)
    return np.repeat(offsets[rows] - packed[:-1], lengths) + np.arange(packed[-1]), packed


@dataclass(frozen=True)
class Tokens:
    """Each occurrence of a word in some lines."""

    words: Words
    lines: NDArray[np.int32]
    scripts: NDArray[np.uint8]
    capitalised: NDArray[np.bool_]

    def in_script(self, script: int) -> Tokens:
        rows = np.flatnonzero(self.scripts == script)
        return Tokens(
            self.words.take(rows), self.lines[rows], self.scripts[rows], self.capitalised[rows]
        )


def tokenize(lines: Sequence[str]) -> Tokens:
    firsts = range(0, len(lines) or 1, _LINES_A_CALL)
    parts = [_tokenize_block(list(lines[first : first + _LINES_A_CALL]), first) for first in firsts]
    return Tokens(
        Words.concat([part.words for part in parts]),
        np.concatenate([part.lines for part in parts]),
        np.concatenate([part.scripts for part in parts]),
        np.concatenate([part.capitalised for part in parts]),
    )


def _tokenize_block(lines: list[str], first_line: int) -> Tokens:
    data, starts, ends = StringBatch(lines).utf8()
    most = 2 * GROWTH * len(data)
    tokens, letters = np.empty(most, dtype_of(Token)), np.empty(most, np.int32)
    tokens = tokens[: library.tokenize(TABLE, data, starts, ends, tokens, letters)]
    offsets = offsets_of(tokens["length"])
    words = Words(tokens["key"].copy(), offsets, letters[: offsets[-1]].copy())
    return Tokens(
        words, tokens["line"] + first_line, tokens["script"].copy(), tokens["capitalised"] > 0
    )
