"""Pack the spelling models of a script's labels into the tables that `spell` reads."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from polyglot_id.models.words.format import GramTables
from polyglot_id.models.words.hash_tables import hash_table
from polyglot_id.models.words.layout import (
    BUCKET_SLOTS,
    GRAM_PAYLOAD_BITS,
    LANES,
    ORDER,
    POSTINGS_PER_UNIT,
    STEPS_PER_NAT,
)
from polyglot_id.models.words.train.spelling import Spelling
from polyglot_id.models.words.train.tokens import offsets_of

_LOAD = 0.8  # about 2% of n-grams, the rarest, overflow their bucket
_PADDING_COST = 255


def cost_rows(scores: NDArray[np.floating], width: int) -> NDArray[np.uint8]:
    """Log-probabilities by label as rows of costs."""
    behind = (scores.max(axis=1, keepdims=True) - scores) * STEPS_PER_NAT
    rows = np.full((len(scores), width), _PADDING_COST, np.uint8)
    rows[:, : scores.shape[1]] = np.minimum(behind + 0.5, _PADDING_COST)
    return rows


def pack_grams(
    models: Sequence[Spelling],
    openings: NDArray[np.float64],
    importance: NDArray[np.float64],
    width: int,
    row_count: int,
) -> GramTables:
    """The `row_count` most used n-grams get rows, and the rest lists of postings.

    `openings` is each label's log-probability of a word that is not in its lexicon.
    """
    labels = np.repeat(np.arange(len(models)), [len(model.keys) for model in models])
    all_keys, suffixes, orders, weights, shares = (
        np.concatenate([getattr(model, field) for model in models])
        for field in ("keys", "suffixes", "orders", "weights", "shares")
    )
    keys, first, grams = np.unique(all_keys, return_index=True, return_inverse=True)
    orders = orders[first]
    suffixes = np.searchsorted(keys, suffixes[first])
    use = np.bincount(grams, shares * importance[labels], len(keys))
    use[orders == 1] = np.inf
    for order in range(ORDER, 1, -1):  # a row needs its suffix's row
        np.maximum.at(use, suffixes[orders == order], use[orders == order])
    ranked = np.lexsort((orders, -use))
    ranks = np.argsort(ranked)
    # The rows, with the opening one, come to an even number: a file then has none to pad.
    row_count = min(max(row_count, int((orders == 1).sum())) | 1, len(keys) - 2 | 1)

    scores = np.zeros((row_count + 1, len(models)), np.float32)
    scores[0] = openings + [model.per_word for model in models]
    dense = ranks[grams] < row_count
    scores[ranks[grams[dense]] + 1, labels[dense]] = weights[dense]
    for order in range(1, ORDER + 1):
        members = ranked[:row_count][orders[ranked[:row_count]] == order]
        scores[ranks[members] + 1] += (
            scores[ranks[suffixes[members]] + 1]
            if order > 1
            else [model.per_character for model in models]
        )

    steps = np.clip(np.round(weights * STEPS_PER_NAT / 2), -63, 63).astype(np.int8) * 2
    sparse = np.flatnonzero(~dense & (steps != 0))
    sparse = sparse[np.argsort(ranks[grams[sparse]], kind="stable")]
    listed, starts, lengths = np.unique(ranks[grams[sparse]], return_index=True, return_counts=True)
    units = offsets_of(-(-lengths // POSTINGS_PER_UNIT))
    places = np.repeat(units[:-1] * POSTINGS_PER_UNIT - starts, lengths) + np.arange(len(sparse))
    size = (units[-1] + 1) * POSTINGS_PER_UNIT
    postings = np.tile(np.array([0, 1], np.uint8), (size + LANES, 1))[:size]  # `spell` reads ahead
    postings[places, 0], postings[places, 1] = labels[sparse], steps[sparse].view(np.uint8)
    postings[places[starts + lengths - 1], 1] |= 1

    payloads = np.concatenate([np.arange(row_count), row_count + units[:-1]]) + 1
    fits = payloads < 1 << GRAM_PAYLOAD_BITS
    stored = keys[ranked[np.concatenate([np.arange(row_count), listed])]][fits]
    bucket_count = int(len(stored) / (_LOAD * BUCKET_SLOTS)) + 16
    buckets = hash_table(stored, payloads[fits], GRAM_PAYLOAD_BITS, bucket_count)
    return GramTables(buckets, cost_rows(scores, width), postings)
