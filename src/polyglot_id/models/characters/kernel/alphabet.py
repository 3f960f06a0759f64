"""From UTF-8 to character ids."""

from __future__ import annotations

from polyglot_id._native.compiler.language import kernel
from polyglot_id._native.memory import Array, Bytes, Int32
from polyglot_id._text.kernel.bytewise import SPACE
from polyglot_id._text.kernel.utf8 import read_code


@kernel
def encode_characters(
    data: Bytes,
    firsts: Array[int],
    ends: Array[int],
    table: Array[Int32],
    ids: Array[Int32],
    bounds: Array[int],
) -> None:
    """Write each text's ids, with single spaces and one at either end, and where they end."""
    space = table[SPACE]
    bounds[0] = written = 0
    for row in range(len(ends)):
        ids[written] = previous = space
        written += 1
        text, at = data[firsts[row] : ends[row]], 0
        while at < len(text):
            point, at = read_code(text, at)
            ids[written] = current = table[min(point, len(table) - 1)]
            written += (current != space) | (previous != space)
            previous = current
        ids[written] = space
        bounds[row + 1] = written = written + (previous != space)


@kernel
def pad_runs(
    ids: Array[Int32], starts: Array[int], lengths: Array[int], width: int, rows: Array[Int32]
) -> None:
    """Copy each run to the start of a row of `width`."""
    for row in range(len(starts)):
        for column in range(min(lengths[row], width)):
            rows[row * width + column] = ids[starts[row] + column]
