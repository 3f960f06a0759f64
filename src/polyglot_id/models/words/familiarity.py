"""Whether a text is in any language that the model knows.

The labels' probabilities sum to 1 whatever the text. This asks instead how well the best
label fits: text in another language has words that it finds rare, foreign or new. With other
weights, the same sum is the gate of the second stage.
"""

from __future__ import annotations

from typing import Any

from polyglot_id._native.memory import Record

ENOUGH_WORDS = 40


class Signals(Record):
    """What is measured of a text and its best label."""

    length: float  # the log of the number of words, up to ENOUGH_WORDS
    regret: float  # per word, how far the label is behind each word's best label
    surprisal: float  # per word, how rare the words are, less what is usual for the label
    unknown: float  # the share of words that are not in the model
    skipped: float  # the share that are unknown and were not spelled out
    unseen: float  # the share of unknown words that is usual for the label
    prior: float


def log_odds(weights: Any, signals: Any) -> Any:
    """The log-odds of a known language. Each signal tells more as the text grows."""
    length = signals.length
    return (
        weights[0]
        + length * (weights[1] + length * weights[2])
        + signals.regret * (weights[3] + length * weights[4])
        + signals.surprisal * (weights[5] + length * weights[6])
        + signals.unknown * (weights[7] + length * weights[8])
        + signals.skipped * (weights[9] + length * weights[10])
        + signals.unseen * (weights[11] + length * weights[12])
        + signals.prior * (weights[13] + length * weights[14])
    )
