"""Cleaning for backends that read strings, by the routines that the default model uses."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from polyglot_id.jit import kernel, pointer, start_of
from polyglot_id.text import characters
from polyglot_id.text.batch import Batch
from polyglot_id.text.characters import LATIN
from polyglot_id.text.scrub import GROWTH, scrub
from polyglot_id.text.words import (
    FIELDS,
    HAS_CONTROLS,
    LENGTH,
    MIXES_SCRIPTS,
    NEEDS_SCRUB,
    SCRIPT,
    main_script,
    split_words,
    word_weight,
)


def clean(batch: Batch) -> tuple[list[str], list[str | None]]:
    """Each text on one line, without noise, controls or surrogates, and its main script.

    A text with no letters left has the script None. Han and kana are both `Hani`.
    """
    data, starts, ends = batch.utf8()
    sizes = ends - starts
    room = GROWTH * int(sizes.max(initial=0))
    out = np.empty(GROWTH * int(sizes.sum()) + len(batch), np.uint8)
    scripts, changed = np.zeros(len(batch), np.uint8), np.zeros(len(batch), np.bool_)
    scratch = np.empty(room * FIELDS, np.int64), np.empty(room, np.int32)
    written = _clean(data, starts, ends, characters.table(), *scratch, out, scripts, changed)

    texts = list(batch.strings())
    scrubbed = str(out[:written].data, "utf-8", "replace").split("\n")
    for row, text in zip(np.flatnonzero(changed).tolist(), scrubbed, strict=False):
        texts[row] = text
    names = characters.script_names()
    return texts, [names[script] or None for script in scripts.tolist()]


@kernel
def _clean(
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    character_table: NDArray[np.int32],
    word_room: NDArray[np.int64],
    letter_room: NDArray[np.int32],
    out: NDArray[np.uint8],
    scripts: NDArray[np.uint8],
    changed: NDArray[np.bool_],
) -> int:
    """Find each text's script, and write those that need scrubbing to `out`, a line each."""
    table = pointer(start_of(character_table), np.int32)
    words, letters = (
        pointer(start_of(word_room), np.int64),
        pointer(start_of(letter_room), np.int32),
    )
    written = 0
    for row in range(len(starts)):
        text, size = start_of(data) + starts[row], ends[row] - starts[row]
        count, flags = split_words(text, size, table, words, letters)
        if flags & (NEEDS_SCRUB | HAS_CONTROLS):
            size = scrub(text, size, table, start_of(out) + written, 0)
            count, flags = split_words(start_of(out) + written, size, table, words, letters)
            out[written + size] = 0x0A
            written += size + 1
            changed[row] = True
        if flags & MIXES_SCRIPTS:
            latin = 0
            for word in range(0, count * FIELDS, FIELDS):
                if words[word + SCRIPT] == LATIN:
                    latin += word_weight(words[word + SCRIPT], words[word + LENGTH])
            scripts[row] = main_script(words, count, latin // 2)
        elif count:
            scripts[row] = words[SCRIPT]
    return written
