"""Each thread's scratch memory for the kernels. Only the pages that a text needs are touched."""

from __future__ import annotations

import mmap
import threading
from itertools import accumulate

import numpy as np

from polyglot_id._text.batch import MAX_CHARACTERS

MAX_BYTES = 4 * MAX_CHARACTERS
GROWTH = 2
"""Scrubbed text is at most this many times as long."""
MAX_SCRUBBED = GROWTH * MAX_BYTES

# Texts are read in groups. A group is full at this many texts, or once it has this many bytes.
GROUP_TEXTS, GROUP_BYTES = 32, 1 << 15

_MARGIN = 192  # blocks are read from just before a text to well past it
# Each text may be there as a sample and whole, and each of those raw and scrubbed.
_CAPACITY = (1 + GROWTH) * (GROUP_BYTES + MAX_BYTES + 1280 * GROUP_TEXTS) + _MARGIN


def lay_out(start: int, *sizes: int) -> list[int]:
    """The offset of each of some areas, and where the last one ends."""
    return list(accumulate(sizes, initial=start))


# The areas that reading needs, by byte offset. A backend lays its own out after them.
USED, TEXT, CODES, FOLDED, KINDS, MARKS, SCRUBBED, WORDS, READER_BYTES = lay_out(
    0, 64, 64, 128 + _MARGIN, *[_CAPACITY] * 3, MAX_SCRUBBED + 5 * _MARGIN, 40 * _CAPACITY
)
# USED counts the bytes in FOLDED, those of them that are split, and the fields in WORDS.
BYTES_ADDED, BYTES_SPLIT, WORDS_FOUND = range(3)


class Room(threading.local):
    def __init__(self, size: int) -> None:
        # A bytearray would be zeroed at once, and NumPy would ask for huge pages.
        self.memory = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
        self.address = np.frombuffer(self.memory, np.uint8).ctypes.data


reading_room = Room(READER_BYTES)
