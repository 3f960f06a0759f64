"""The second stage of `reference.py`, in plain NumPy: `profiles.py` and `judge.py` describe it."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyglot_id._text.limits import MAX_LETTERS
from polyglot_id._text.plain import Word
from polyglot_id.models.words import judge, layout, profiles
from polyglot_id.models.words.format import Fitted, Profiles, Script
from polyglot_id.models.words.odds import Odds


def gram_key(letters: list[int]) -> int:
    key = layout.EMPTY_KEY
    for letter in letters:
        key = (key ^ letter) * layout.KEY_FACTOR % 2**64
    return key


def letters_of(word: Word) -> list[int]:
    """With the marks around them. A pair of Han characters has none of its own."""
    letters = [] if word.is_pair else map(ord, word.letters[:MAX_LETTERS])
    return [layout.OPENING, *letters, layout.CLOSING]


def fit_profiles(table: Profiles, words: list[Word], trigrams: list[list[int]]) -> list[Any]:
    """The fields of `judge.Fit`, for each lane, and what the text takes off its cost."""
    bounds, postings, rows = table.tables
    totals = np.zeros(profiles.MAX_LANES, np.int64)
    for word in words:
        bucket = layout.bucket_number(word.key, len(bounds) - 1)
        for posting in postings[bounds[bucket, 0] : bounds[bucket + 1, 0], 0].tolist():
            lane = posting >> profiles.WEIGHT_BITS ^ profiles.scrambler(word.key)
            totals[lane] += (posting & profiles.MOST_WEIGHT) + 2**profiles.HIT_BITS
    hits, weights = np.divmod(totals % 2**16, 2**profiles.HIT_BITS)
    chosen = rows[[layout.bucket_number(gram_key(x), profiles.GRAM_ROWS) for x in trigrams]]
    grams = np.hstack([chosen & profiles.MOST_WEIGHT, chosen >> profiles.WEIGHT_BITS]).sum(axis=0)
    fits, gram_costs = [], profiles.gram_costs(np.array([x.gram_bias for x in table.labels]))
    for lane, label in enumerate(table.labels):
        fit = SimpleNamespace(**label._asdict(), hits=hits[lane], is_column=0)
        fit.words = profiles.WORD_STEP * weights[lane]
        fit.grams = profiles.GRAM_STEP * grams[lane] + len(trigrams) * label.gram_bias
        fit.score = fit.words + profiles.GRAM_SHARE * fit.grams
        fit.gain = profiles.WORD_GAIN * weights[lane] + profiles.GRAM_GAIN * int(grams[lane])
        fit.gain -= int(gram_costs[lane]) * len(trigrams) >> profiles.BIAS_BITS
        fits.append(fit)
    return fits


def judge_text(
    script: Script, odds: Odds, settings: Fitted, words: list[Word], first_stage: Any
) -> dict[int, float]:
    """The candidates' places among the script's labels, and their odds against none.

    `first_stage` has its likeliest column `top`, that column's `share`, the `gate` and `signals`.
    """
    count, trigrams = min(len(words), profiles.MOST_WORDS), list[list[int]]()
    words = [words[number * len(words) // count] for number in range(count)]
    for letters in map(letters_of, words):
        if count < profiles.TELLING_WORDS and len(trigrams) < profiles.ENOUGH_GRAMS:
            trigrams += [letters[at : at + 3] for at in range(len(letters) - 2)]

    fits: list[Any] = []
    places, starts = [first_stage.top], odds.start_costs.tolist()
    for table in script.profiles:
        first, fits = (
            max(len(fits), len(script.labels)),
            fits + fit_profiles(table, words, trigrams),
        )
        rare = sorted(range(first, len(fits)), key=lambda lane: starts[lane] - fits[lane].gain)
        places += rare[: judge.RARE_CANDIDATES]
    fits[first_stage.top].is_column = 1

    best, *rest = sorted((fits[place] for place in places), key=lambda fit: -fit.score)
    reading = SimpleNamespace(words=max(count, 1), grams=len(trigrams), **vars(first_stage))
    reading.damping, reading.length = reading.words**-0.5, np.log(reading.words)
    size = sum(len(word.letters.removesuffix("'").encode()) for word in words)
    reading.word_length = np.log(max(size, 1) / reading.words)
    reading.runner_up = rest[0].score if rest else -np.inf
    text, own = np.zeros(judge.TEXT_INPUTS), np.zeros((len(places), judge.FIT_INPUTS))
    judge.describe_text(text, reading, first_stage.signals, fits[first_stage.top], best)
    for inputs, place in zip(own, places, strict=True):
        judge.describe_fit(inputs, reading, fits[place], best)
    return dict(
        zip(places, np.exp(scores(settings, text, own)) * odds.factors[places], strict=True)
    )


def scores(settings: Fitted, text: NDArray[np.float64], own: NDArray[np.float64]) -> Any:
    network = {name: np.array(numbers) for name, numbers in settings.judge.items()}
    hidden = text @ network["text"].reshape(-1, judge.JUDGE_UNITS)
    hidden = hidden + own @ network["fit"].reshape(-1, judge.JUDGE_UNITS)
    return np.minimum(np.maximum(hidden, 0) @ network["out"] + own @ network["direct"], 60)
