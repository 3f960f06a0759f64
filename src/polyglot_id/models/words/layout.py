"""How a model's tables are laid out. Training writes them, and the reference and kernels read them.

Each script has its own tables. A row holds one cost for each of the script's labels, in
eighths of a nat behind the best label, and is padded to whole vectors.
"""

from __future__ import annotations

from typing import Any

STEPS_PER_NAT = 8
LANES = 32
MAX_WIDTH = 256

# A word's row ends with two more columns, counted from its end.
SURPRISE = -2  # how rare the word is for its best label, in steps
TEXT_SHARE = -1  # its weight as a Latin word among another script's; low for a name
EXTRA_COLUMNS = 2
MAX_LABELS = MAX_WIDTH - EXTRA_COLUMNS

# A hash table is an array of 64-byte buckets. A slot has a tag above its payload.
BUCKET_SLOTS = 16
WORD_PAYLOAD_BITS = 18  # a word row; rare words that behave alike share one
GRAM_PAYLOAD_BITS = 20  # an n-gram row or, past the last of those, a pair of postings

# A posting is a label's byte and a signed weight's, whose lowest bit ends the list.
POSTINGS_PER_UNIT = 2

# Row 0 of the words stands for any unknown word. Row 0 of the n-grams is where spelling starts.
UNKNOWN_ROW = 0
UNKNOWN_SURPRISE = 16  # nats

ORDER = 5
OPENING, CLOSING = 1, 2  # the characters around a word
# An n-gram's key starts as this, and with each letter becomes `(key ^ letter) * KEY_FACTOR`.
EMPTY_KEY, KEY_FACTOR = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D

SPELLING_KNOTS = (3, 8, 20)  # nats at which the cost of an unknown word's spelling bends
FAMILIARITY_TERMS = 15


def row_width(labels: int) -> int:
    return -(-(labels + EXTRA_COLUMNS) // LANES) * LANES


def bucket_number(key: Any, bucket_count: int) -> Any:
    return (key >> 36 & 0xFFFFFFF) * bucket_count >> 28


def tag_of(key: Any, payload_bits: int) -> Any:
    """A key's fingerprint, in its place in a slot. Never 0, which marks an empty slot."""
    bits = (key >> 22 ^ key >> 40) & (1 << 32 - payload_bits) - 1
    return bits + (bits == 0) << payload_bits
