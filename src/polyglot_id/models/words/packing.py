"""Pack the profiles of a script's labels into the tables that `profiles.py` describes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyglot_id.models.words import layout, profiles
from polyglot_id.models.words.format import ProfileLabel, Profiles, ProfileTables
from polyglot_id.models.words.profiles import GRAM_ROWS

_POSTINGS_A_BUCKET = 14


class Profile(NamedTuple):
    label: ProfileLabel
    keys: NDArray[np.int64]
    weights: NDArray[np.uint8]
    grams: NDArray[np.uint8]  # a weight for each row


def pack_profiles(members: Sequence[Profile]) -> Profiles:
    keys = np.concatenate([profile.keys for profile in members])
    weights = np.concatenate([profile.weights for profile in members])
    lanes = np.repeat(np.arange(len(members)), [len(profile.keys) for profile in members])
    bucket_count = len(keys) // _POSTINGS_A_BUCKET | 15  # a file then has no bounds to pad
    buckets = layout.bucket_number(keys, bucket_count)
    postings = (lanes ^ profiles.scrambler(keys)) << profiles.WEIGHT_BITS | weights
    postings = np.append(postings[np.argsort(buckets, kind="stable")], 0)  # never empty
    bounds = np.cumsum(np.bincount(buckets + 1, minlength=bucket_count + 1))

    stride = -(-len(members) // 2)
    halves = np.zeros((2 * stride, GRAM_ROWS + profiles.SPARE_ROWS), np.uint8)
    halves[: len(members), :GRAM_ROWS] = [profile.grams for profile in members]
    grams = np.ascontiguousarray((halves[:stride] | halves[stride:] << profiles.WEIGHT_BITS).T)
    tables = ProfileTables(
        bounds.astype(np.uint32)[:, None], postings.astype(np.uint16)[:, None], grams
    )
    return Profiles([profile.label for profile in members], tables)
