"""How a model's tables are laid out in memory. Training writes them and the kernels read them.

Each script has its own tables. A row holds one cost for each of the script's labels, in
eighths of a nat behind the best label, and is padded to whole vectors.
"""

STEPS_PER_NAT = 8
LANES = 32
MAX_WIDTH = 256

# A word's row ends with two more columns, counted from its end.
SURPRISE = -2  # how rare the word is for its best label, in steps
TEXT_SHARE = -1  # its weight as a Latin word among another script's; low for a name
EXTRA_COLUMNS = 2
MAX_LABELS = MAX_WIDTH - EXTRA_COLUMNS

# A hash table is an array of 64-byte buckets. A slot has a fingerprint above its payload.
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

# The kernels find a script's tables through a record of int64s.
(
    FIRST_COLUMN,
    WIDTH,
    WORD_BUCKETS,
    WORD_BUCKET_COUNT,
    WORD_ROWS,
    GRAM_BUCKETS,
    GRAM_BUCKET_COUNT,
    GRAM_ROWS,
    GRAM_ROW_COUNT,
    POSTINGS,
) = range(10)
SCRIPT_FIELDS = 16

SPELLING_KNOTS = (3, 8, 20)  # nats at which the cost of an unknown word's spelling bends


def row_width(labels: int) -> int:
    return -(-(labels + EXTRA_COLUMNS) // LANES) * LANES


FAMILIARITY_TERMS = 15
