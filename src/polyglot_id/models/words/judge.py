"""The second stage's verdict: the first stage's answer, a rare language, or one that we lack.

A gate looks at the first stage's signals, and lets most texts through unjudged. For the rest, the
candidates are the first stage's likeliest label and the rare labels whose profiles fit best. A
network with one hidden layer scores each, and the softmax of their scores and a 0 gives their
chances and that of none. It knows no label by name, so it serves labels that users add.
"""

from __future__ import annotations

from typing import Any

from polyglot_id._native.memory import Array, Record, area
from polyglot_id.models.words.script_choice import UNITS

GATE = -2.75  # a text is judged if its log-odds of being in no column's language are above this
# The judge's chance of none also covers a known language in a kind of text that is new to it.
LIKELY_NONE = 0.94  # above this, the answer is `und`
RARE_CANDIDATES = 5  # from each table of profiles
MOST_TABLES = 2  # a model's own, and one for what users have added
MOST_CANDIDATES = 1 + MOST_TABLES * RARE_CANDIDATES
RULED_OUT = 30_000  # added to a cost: such a label is a candidate only if too few are permitted
PRIOR_SHARE = 1.5  # what a nat of prior is worth in choosing candidates
TEXT_INPUTS, FIT_INPUTS = 14, 11
JUDGE_UNITS = UNITS  # so that both networks share one vector operation


class Fit(Record):
    """How one label's profile fits a text. The usual values are the label's own."""

    score: float
    words: float  # nats
    hits: float  # how many of the words it has
    grams: float  # nats
    is_column: float
    prior: float
    size: float  # the log of how many words it was learnt from
    usual_words: float  # these three are for each word or trigram
    usual_hits: float
    usual_grams: float


class Reading(Record):
    """What is measured of the text as a whole."""

    words: float
    grams: float
    damping: float  # one over the root of `words`
    length: float  # the log of `words`
    word_length: float  # the log of the mean number of bytes
    gate: float
    share: float  # of the first stage's odds, held by its likeliest label
    runner_up: float  # the second highest score


class Judge(Record):
    text: Array[float] = area(TEXT_INPUTS * JUDGE_UNITS)  # from inputs to hidden units
    fit: Array[float] = area(FIT_INPUTS * JUDGE_UNITS)
    out: Array[float] = area(JUDGE_UNITS)
    direct: Array[float] = area(FIT_INPUTS)  # from a fit's inputs straight to its score


def describe_text(inputs: Any, reading: Any, signals: Any, column: Any, best: Any) -> None:
    """`column` and `best` are the fits of the first stage's label and of the highest score."""
    has_grams = min(reading.grams, 1.0)
    inputs[0] = 1.0
    inputs[1] = reading.length - 1.5
    inputs[2] = 2 * min(reading.word_length, 3.5) - 3
    inputs[3] = max(min(reading.gate, 12.0), -12.0) / 4
    inputs[4] = 2 * reading.share - 1
    inputs[5] = min(signals.regret, 6.0) / 2
    inputs[6] = max(min(signals.surprisal, 12.0), -12.0) / 3
    inputs[7] = 2 * signals.unknown
    inputs[8] = signals.prior / 3
    inputs[9] = max((column.score - best.score) * reading.damping, -30.0) / 8
    inputs[10] = max((reading.runner_up - best.score) * reading.damping, -30.0) / 8
    inputs[11] = 2 * best.hits / reading.words - 1
    inputs[12] = (2 * (best.grams / max(reading.grams, 1.0) - best.usual_grams) + 1) * has_grams
    inputs[13] = has_grams


def describe_fit(inputs: Any, reading: Any, fit: Any, best: Any) -> None:
    inputs[0] = max((fit.score - best.score) * reading.damping, -40.0) / 5
    inputs[1] = max((fit.words - best.words) * reading.damping, -40.0) / 5
    inputs[2] = (fit.hits - best.hits) * reading.damping
    inputs[3] = (fit.words / reading.words - fit.usual_words) / 2 + 1
    inputs[4] = 3 * (fit.hits / reading.words - fit.usual_hits) + 1
    inputs[5] = 2 * (fit.grams / max(reading.grams, 1.0) - fit.usual_grams) + 1
    inputs[5] *= min(reading.grams, 1.0)
    inputs[6] = 3 * fit.usual_hits - 2
    inputs[7] = fit.usual_grams - 1.5
    inputs[8] = min(fit.size, 14.0) / 2 - 5
    inputs[9] = fit.prior / 2 + 1 - fit.is_column * (fit.prior / 2 + 1)
    inputs[10] = 2 * fit.is_column
