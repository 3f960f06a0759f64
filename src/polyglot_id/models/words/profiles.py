"""The second stage's tables: a small profile of each label of a script, rare or common.

A profile has a weight from 0 to 15 for each of the label's commonest words, and for each run of
three letters. Its label's place in the tables is a lane. The first lanes are the first stage's
columns, in their order.

A word's hash picks a bucket of postings. A posting has a weight in its lowest four bits, and above
them a lane, scrambled by the hash. So the postings of other words in the bucket go to random
lanes, where they do little harm, and no room goes to telling words apart.

A trigram's hash picks a row, which has half a byte for each lane.
"""

from __future__ import annotations

from typing import Any

MAX_LANES = 4096
WEIGHT_BITS, MOST_WEIGHT = 4, 15
GRAM_ROWS = 8192
SPARE_ROWS = 64  # the kernel reads a vector's worth past a row
WORD_STEP, GRAM_STEP = 0.7, 0.6  # nats for each unit of weight
GRAM_SHARE = 0.5  # trigrams overlap, and repeat what the words say

MOST_WORDS = 32  # of a text, evenly spread
# Trigrams are slow, and add little to this many words. Fewer are cut until there are enough.
TELLING_WORDS, ENOUGH_GRAMS = 14, 60
HIT_BITS = 10  # a lane's 16-bit total has the number of its words above the sum of their weights

# Candidates are chosen by a cost in tenths of a nat: a lane's own, less these for each weight.
COSTS_A_NAT, START_COST = 10, 10_000
WORD_GAIN, GRAM_GAIN = round(COSTS_A_NAT * WORD_STEP), round(COSTS_A_NAT * GRAM_STEP * GRAM_SHARE)
BIAS_BITS = 7  # a trigram's cost has this many more


def scrambler(key: Any) -> Any:
    return key >> 12 & MAX_LANES - 1


def gram_costs(biases: Any) -> Any:
    """What each trigram of a text adds to the cost of each lane."""
    return (-COSTS_A_NAT * GRAM_SHARE * 2**BIAS_BITS * biases).clip(0, 0xFFFF).astype("u2")
