"""Turn cuts of held-back text into the weigher's training examples."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyglot_id.models.words.layout import SPELLING_KNOTS
from polyglot_id.models.words.train.evidence import FEATURES, Evidence, Matrix
from polyglot_id.models.words.train.held_back import Cuts

# A few candidates are drawn at random, or the weigher could score a distant label as it liked.
_CANDIDATES, _FAVOURED = 10, 7
_TEXTS_A_BLOCK = 500
# Texts that are won by this many nats teach nothing, and are left out.
_EASY_LEAD = 14


class Examples(NamedTuple):
    """Texts, each with a few candidate labels, and the evidence for their words."""

    known_counts: NDArray[np.int64]  # by text
    features: NDArray[np.float16]  # by known word, candidate and feature
    base: Matrix  # by text and candidate: the sum of its known words' base scores
    spelling: Matrix  # by text, candidate and knot: the sum of its unknown words' capped costs
    word_counts: Matrix  # by text
    log_priors: Matrix  # by text and candidate: how often the label was drawn
    right: NDArray[np.bool_]  # by text and candidate

    @classmethod
    def concat(cls, parts: Sequence[Examples]) -> Examples:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def sum_by(groups: NDArray[np.int64], values: NDArray[Any], count: int) -> Matrix:
    """Sum the rows of `values` into `count` groups. `groups` is in order."""
    sums = np.zeros((count, *values.shape[1:]), np.float32)
    present, starts = np.unique(groups, return_index=True)
    if len(present):
        sums[present] = np.add.reduceat(values, starts)
    return sums


def make_examples(evidence: Evidence, languages: Sequence[str], cuts: Cuts) -> list[Examples]:
    chance = np.random.default_rng(0)
    drawn = np.bincount(cuts.labels, minlength=len(languages))
    log_priors = np.log(drawn + 0.15 * drawn.mean() + 1, dtype=np.float32)
    parts = []
    for first in range(0, len(cuts.labels), _TEXTS_A_BLOCK):
        gold = cuts.labels[first : first + _TEXTS_A_BLOCK]
        bounds = cuts.offsets[first : first + len(gold) + 1]
        counts, texts = np.diff(bounds), np.arange(len(gold))
        owners = np.repeat(texts, counts)
        words = cuts.words.take(np.arange(bounds[0], bounds[-1]))
        rows = evidence.find(words.keys)
        known = rows >= 0
        distinct, places = np.unique(rows[known], return_inverse=True)
        features = evidence.features(distinct)
        base = sum_by(owners[known], features.base[places], len(gold))
        costs = evidence.spelling_costs(words.take(np.flatnonzero(~known)))
        capped = np.minimum(costs[..., None], np.array(SPELLING_KNOTS, np.float32))
        spelling = sum_by(owners[~known], capped, len(gold))

        # The candidates are the right label and those that the base scores favour.
        scores = (base - 0.2 * spelling.sum(axis=2)) * counts[:, None] ** -0.3 + log_priors
        own, scores[texts, gold] = scores[texts, gold], -np.inf
        hard = own - scores.max(axis=1) < _EASY_LEAD
        scores += chance.gumbel(0, 0.5, scores.shape)
        scores[texts, gold] = np.inf
        ranked = np.argsort(-scores, axis=1)
        ranked[:, _FAVOURED:] = chance.permuted(ranked[:, _FAVOURED:], axis=1)
        candidates = ranked[:, :_CANDIDATES]
        missing = np.arange(_CANDIDATES) >= candidates.shape[1]
        candidates = np.pad(candidates, ((0, 0), (0, missing.sum())))
        used = hard[owners[known]]
        inputs = features.inputs(places[used, None], candidates[owners[known][used]])
        chosen, names = (texts[hard, None], candidates[hard]), np.array(languages)
        parts.append(
            Examples(
                np.bincount(owners[known], minlength=len(gold))[hard],
                inputs.astype(np.float16).reshape(-1, _CANDIDATES, FEATURES),
                base[chosen],
                spelling[chosen],
                counts[hard].astype(np.float32),
                np.where(missing, np.float32(-1e4), log_priors[candidates[hard]]),
                names[candidates[hard]] == names[gold[hard], None],
            )
        )
    return parts
