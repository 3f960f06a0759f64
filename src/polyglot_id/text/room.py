"""Each thread's scratch memory for the kernels. Only the pages that a text needs are touched."""

from __future__ import annotations

import mmap
import threading
from itertools import accumulate

import numpy as np

from polyglot_id.text.batch import MAX_CHARACTERS

MAX_BYTES = 4 * MAX_CHARACTERS
GROWTH = 2
"""Scrubbed text is at most this many times as long."""
MAX_SCRUBBED = GROWTH * MAX_BYTES

_MARGIN = 192  # blocks are read from just before a text to well past it


def lay_out(start: int, *sizes: int) -> list[int]:
    """The offset of each of some areas, and where the last one ends."""
    return list(accumulate(sizes, initial=start))


# The areas that reading a text needs, by byte offset. A backend lays its own out after them.
FOLDED, KINDS, SCRUBBED, WORDS, READER_BYTES = lay_out(
    _MARGIN,
    MAX_SCRUBBED + 5 * _MARGIN,
    MAX_SCRUBBED + 5 * _MARGIN,
    MAX_SCRUBBED + 5 * _MARGIN,
    32 * MAX_SCRUBBED,
)


class Room(threading.local):
    def __init__(self, size: int) -> None:
        # A bytearray would be zeroed at once, and NumPy would ask for huge pages.
        self.memory = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
        self.address = np.frombuffer(self.memory, np.uint8).ctypes.data


reading_room = Room(READER_BYTES)
