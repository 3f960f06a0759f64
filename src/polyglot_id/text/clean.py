"""Cleaning for backends that read strings, by the routines that the default model uses."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from polyglot_id.jit import address_of, kernel, pointer, routine, start_of, text_kernel
from polyglot_id.machine import copy_bytes
from polyglot_id.text.batch import Batch, encode
from polyglot_id.text.characters import COMPOSES_FIRST, LATIN, SCRIPT_NAMES, TABLE
from polyglot_id.text.reader import UNCHANGED, main_script, read_words, word_weight
from polyglot_id.text.room import GROWTH, SCRUBBED, WORDS, reading_room
from polyglot_id.text.words import FIELDS, HAS_CONTROLS, MIXES_SCRIPTS, NEEDS_SCRUB, SCRIPT

# Our own model reads İ as I, but to other detectors it is a sign of Turkish.
_TABLE = TABLE.copy()
_TABLE[ord("İ")] = TABLE[ord("i")] & ~COMPOSES_FIRST
_TABLE_ADDRESS = address_of(_TABLE)
_NAMES = np.array([name or None for name in SCRIPT_NAMES], object)


def clean(batch: Batch) -> tuple[list[str], list[str | None]]:
    """Each text on one line, without noise, controls or surrogates, and its main script.

    A text with no letters left has the script None. Han and kana are both `Hani`.
    """
    data, starts, ends = batch.utf8()
    out = np.empty(GROWTH * int((ends - starts).sum()) + len(batch), np.uint8)
    scripts, changed = np.zeros(len(batch), np.uint8), np.zeros(len(batch), np.bool_)
    written = _clean(
        data, starts, ends, _TABLE_ADDRESS, reading_room.address, out, scripts, changed
    )

    texts = list(batch.strings())
    scrubbed = str(out[:written].data, "utf-8", "replace").split("\n")
    for row, text in zip(np.flatnonzero(changed).tolist(), scrubbed, strict=False):
        texts[row] = text
    return texts, _NAMES[scripts].tolist()


def clean_one(text: str) -> tuple[str, str | None]:
    """As `clean`, for one text of at most MAX_CHARACTERS."""
    script, size = text_kernel(_clean_one)(_TABLE_ADDRESS, reading_room.address, encode(text))
    if size != UNCHANGED:
        text = reading_room.memory[SCRUBBED : SCRUBBED + size].decode("utf-8", "replace")
    return text, _NAMES[script]


@routine
def _clean_text(table: int, room: int, text: int, size: int) -> tuple[int, int]:
    """A text's main script, and the size of the room's SCRUBBED or UNCHANGED."""
    words, characters_table = pointer(room + WORDS, np.int64), pointer(table, np.int32)
    count, flags, size = read_words(
        text, size, characters_table, room, NEEDS_SCRUB | HAS_CONTROLS, 0
    )
    if not flags & MIXES_SCRIPTS:
        return words[SCRIPT] if count else 0, size
    latin = 0
    for word in range(0, count * FIELDS, FIELDS):
        if words[word + SCRIPT] == LATIN:
            latin += word_weight(words, word)
    return main_script(words, count, latin // 2), size


@kernel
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
    scripts: NDArray[np.uint8],
    changed: NDArray[np.bool_],
) -> int:
    """Find each text's script, and write those that need scrubbing to `out`, a line each."""
    written = 0
    for row in range(len(starts)):
        scripts[row], size = _clean_text(
            table, room, start_of(data) + starts[row], ends[row] - starts[row]
        )
        if size != UNCHANGED:
            copy_bytes(start_of(out) + written, room + SCRUBBED, size)
            out[written + size] = 0x0A
            written += size + 1
            changed[row] = True
    return written
