"""Cleaning for backends that read strings, by the kernels that the default model uses."""

from __future__ import annotations

from functools import cache

import numpy as np
from numpy.typing import NDArray

from polyglot_id._native import library
from polyglot_id._text.batch import Batch, Utf8
from polyglot_id._text.characters import COMPOSES_FIRST, SCRIPT_NAMES, TABLE
from polyglot_id._text.limits import GROWTH

_NAMES = np.array([name or None for name in SCRIPT_NAMES], object)


@cache
def _table() -> memoryview:
    """Our own model reads İ as I, but to other detectors it is a sign of Turkish."""
    table = TABLE.copy()
    table[ord("İ")] = TABLE[ord("i")] & ~COMPOSES_FIRST
    return table.data


def clean(batch: Batch) -> tuple[list[str], list[str | None]]:
    """Each text on one line, without noise, controls or surrogates, and its main script.

    A text with no letters left has the script None. Han and kana are both `Hani`.
    """
    (data, _, _), scripts, changed = _cleaned(batch, keep_all=False)
    texts, scrubbed = list(batch.strings()), str(data.data, "utf-8", "replace").split("\n")
    for row, text in zip(np.flatnonzero(changed).tolist(), scrubbed, strict=False):
        texts[row] = text
    return texts, _NAMES[scripts].tolist()


def clean_utf8(batch: Batch) -> tuple[Utf8, NDArray[np.uint8]]:
    """As `clean`, without making strings. Scripts index SCRIPT_NAMES, and 0 is none."""
    return _cleaned(batch, keep_all=True)[:2]


def _cleaned(batch: Batch, keep_all: bool) -> tuple[Utf8, NDArray[np.uint8], NDArray[np.bool_]]:
    data, starts, ends = batch.utf8()
    out = np.empty(GROWTH * int((ends - starts).sum()) + len(batch), np.uint8)
    offsets = np.zeros(len(batch) + 1, np.int64)
    scripts, kept = np.zeros(len(batch), np.uint8), np.full(len(batch), keep_all)
    library.clean(_table(), data, starts, ends, out, offsets, scripts, kept)
    return Utf8(out[: offsets[-1]], offsets[:-1], offsets[1:] - 1), scripts, kept


def clean_one(text: str) -> tuple[str, str | None]:
    """As `clean`, for one plain `str` of at most MAX_CHARACTERS."""
    script, changed, scrubbed = library.clean_one(_table(), text)
    return scrubbed.decode("utf-8", "replace") if changed else text, _NAMES[script]


def code_signs(text: str) -> int:
    """How many signs of a program are in what cleaning keeps of a short text."""
    return int(library.code_signs(TABLE, text))
