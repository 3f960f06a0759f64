"""Choose the words that a model stores, and pack their scores into shared rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polyglot_id._text.characters import WORD_WEIGHT
from polyglot_id.models.words.format import WordTables
from polyglot_id.models.words.hash_tables import hash_table, place
from polyglot_id.models.words.layout import (
    BUCKET_SLOTS,
    STEPS_PER_NAT,
    SURPRISE,
    TEXT_SHARE,
    WORD_PAYLOAD_BITS,
)
from polyglot_id.models.words.train.evidence import Evidence, Matrix
from polyglot_id.models.words.train.gram_tables import cost_rows
from polyglot_id.models.words.train.shared_rows import share_rows
from polyglot_id.models.words.train.weigher import Weigher

BLOCK_WORDS = 256
# A stored word spares the slow spelling pass, so it has this worth even if that would be right.
_WORTH_OF_SPEED = 0.01
# A Latin word's share of a mixed text, by its commonness: from a name to a word such as "the".
_COMMONNESS, _SHARES = (-11.5, -9, -6), (4, 8, 28)


@dataclass(frozen=True)
class ScoredWords:
    keys: NDArray[np.int64]
    rows: NDArray[np.uint8]
    use: Matrix  # how often each is met
    worth: Matrix  # its use, times how wrong spelling it out would be


def score_words(
    evidence: Evidence, weigher: Weigher, words: NDArray[np.int64], ticks: Iterator[object]
) -> ScoredWords:
    """Score some of the evidence's words. `ticks` is advanced for each block of them."""
    rows = np.empty((len(words), evidence.width), np.uint8)
    differences = np.empty(len(words), np.float32)
    for start in range(0, len(words), BLOCK_WORDS):
        block = slice(start, start + BLOCK_WORDS)
        features = evidence.features(words[block])
        scores = weigher.scores(features)
        rows[block] = cost_rows(scores, evidence.width)
        rows[block, SURPRISE] = np.minimum(features.surprise * STEPS_PER_NAT, 255)
        shares = np.interp(features.commonness, _COMMONNESS, _SHARES)
        rows[block, TEXT_SHARE] = np.maximum(shares, features.native * WORD_WEIGHT)
        spelled = weigher.spelling_scores(features.spelling)
        gaps = _posterior(scores + evidence.priors) - _posterior(spelled + evidence.priors)
        differences[block] = np.abs(gaps).sum(axis=1) / 2
        next(ticks, None)
    use = evidence.use[words] * np.exp(evidence.priors.max() / 2)  # comparable across scripts
    return ScoredWords(evidence.words.keys[words], rows, use, use * (differences + _WORTH_OF_SPEED))


def _posterior(logits: Matrix) -> Matrix:
    odds: Matrix = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def pack_words(
    words: ScoredWords,
    priors: Matrix,
    least_worth: float,
    load: float,
    row_count: int,
) -> WordTables:
    """Offer the words above `least_worth` to a table with `1 / load` slots for each."""
    chosen = np.flatnonzero(words.worth >= least_worth)
    chosen = chosen[np.argsort(-words.worth[chosen], kind="stable")]
    bucket_count = int(len(chosen) / (load * BUCKET_SLOTS)) + 1
    chosen = chosen[place(words.keys[chosen], bucket_count) >= 0]
    chosen = chosen[np.argsort(-words.use[chosen], kind="stable")]
    rows = words.rows[chosen]
    if len(chosen) <= row_count:
        shared, numbers = rows, np.arange(len(chosen))
    else:
        shared, numbers = share_rows(rows, words.use[chosen], priors, row_count)
    unknown = np.zeros((1, rows.shape[1]), np.uint8)
    unknown[0, TEXT_SHARE] = _SHARES[0]
    buckets = hash_table(words.keys[chosen], numbers + 1, WORD_PAYLOAD_BITS, bucket_count)
    return WordTables(buckets, np.concatenate([unknown, shared]))
