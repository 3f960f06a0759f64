"""Whether a text is in any language that the model knows.

The labels' probabilities sum to 1 whatever the text. This asks instead how well the best
label fits: text in another language has words that it finds rare, foreign or new.
"""

from __future__ import annotations

from typing import Any

from polyglot_id._native.jit import routine

# What the kernel measures of a text and its best label: a record of float64s.
(
    WORDS,  # the log of the number of words, up to ENOUGH_WORDS
    REGRET,  # per word, how far the label is behind each word's best label
    SURPRISAL,  # per word, how rare the words are, less what is usual for the label
    UNKNOWN,  # the share of words that are not in the model
    SKIPPED,  # the share that are unknown and were not spelled out
    UNSEEN,  # the share of unknown words that is usual for the label
    PRIOR,
) = range(7)
SIGNALS = 7
ENOUGH_WORDS = 40


@routine
def log_odds(coefficients: Any, signals: Any) -> Any:
    """The log-odds of a known language. Each signal tells more as the text grows."""
    length = signals[WORDS]
    total = coefficients[0] + length * (coefficients[1] + length * coefficients[2])
    for signal in range(REGRET, SIGNALS):
        total += signals[signal] * (
            coefficients[1 + 2 * signal] + length * coefficients[2 + 2 * signal]
        )
    return total
