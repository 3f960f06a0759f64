"""Cleaning for backends that read strings, by the routines that the default model uses."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from polyglot_id._native.jit import address_of, kernel, pointer, routine, start_of, text_kernel
from polyglot_id._native.machine import copy_bytes, either, smaller
from polyglot_id._text.batch import Batch, Utf8, encode
from polyglot_id._text.characters import COMPOSES_FIRST, LATIN, SCRIPT_NAMES, TABLE
from polyglot_id._text.reader import (
    FIRST,
    LAST,
    SIZE,
    SOURCE,
    main_script,
    mixes_scripts,
    read_text,
    word_weight,
)
from polyglot_id._text.room import GROWTH, MAX_BYTES, SCRUBBED, WORDS, reading_room
from polyglot_id._text.words import FIELDS, SCRIPT

_UNCHANGED = -1
# Our own model reads İ as I, but to other detectors it is a sign of Turkish.
_TABLE = TABLE.copy()
_TABLE[ord("İ")] = TABLE[ord("i")] & ~COMPOSES_FIRST
_TABLE_ADDRESS = address_of(_TABLE)
_NAMES = np.array([name or None for name in SCRIPT_NAMES], object)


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
    _clean(data, starts, ends, _TABLE_ADDRESS, reading_room.address, out, offsets, scripts, kept)
    return Utf8(out[: offsets[-1]], offsets[:-1], offsets[1:] - 1), scripts, kept


def clean_one(text: str) -> tuple[str, str | None]:
    """As `clean`, for one text of at most MAX_CHARACTERS."""
    script, size = _clean_one()(_TABLE_ADDRESS, reading_room.address, encode(text))
    if size != _UNCHANGED:
        text = reading_room.memory[SCRUBBED : SCRUBBED + size].decode("utf-8", "replace")
    return text, _NAMES[script]


@routine
def _clean_text(table: int, room: int, source: int, size: int) -> tuple[int, int]:
    """A text's main script, and the size of the room's SCRUBBED or _UNCHANGED."""
    words = pointer(room + WORDS, np.int32)
    text = read_text(room, source, size, pointer(table, np.int32), 1, 0)
    first, last = text[FIRST], text[LAST]
    size = either(text[SOURCE] == source, _UNCHANGED, text[SIZE])
    if not mixes_scripts(words, first, last):
        return either(last > first, words[first + SCRIPT], 0), size
    latin = 0
    for word in range(first, last, FIELDS):
        if words[word + SCRIPT] == LATIN:
            latin += word_weight(words, word)
    return main_script(words, first, last, latin // 2), size


@text_kernel
def _clean_one(table: int, room: int, text: bytes) -> tuple[int, int]:
    return _clean_text(table, room, start_of(text), len(text))


@kernel
def _clean(
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    table: int,
    room: int,
    out: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    scripts: NDArray[np.uint8],
    kept: NDArray[np.bool_],
) -> None:
    """Find each text's script. Write those that are `kept` or scrubbed to `out`, a line each."""
    written = 0
    for row in range(len(starts)):
        source, size = start_of(data) + starts[row], smaller(ends[row] - starts[row], MAX_BYTES)
        scripts[row], scrubbed = _clean_text(table, room, source, size)
        if scrubbed != _UNCHANGED:
            source, size, kept[row] = room + SCRUBBED, scrubbed, True
        if kept[row]:
            copy_bytes(start_of(out) + written, source, size)
            out[written + size] = 0x0A
            written += size + 1
        offsets[row + 1] = written
