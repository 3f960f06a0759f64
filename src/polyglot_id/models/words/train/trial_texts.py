"""The texts that a trial model is calibrated on, each weighed by how often its like is met."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyglot_id._text.characters import HAN
from polyglot_id.models.words.train.entries import Entry
from polyglot_id.models.words.train.held_back import draw_cuts

# What a text's language is to the trial model. One that is mixed has words of two columns.
COLUMN, MIXED, RARE, STRANGER = range(4)

_RARE_CUTS = 110  # of each label that has no column
_MIXED_SHARE, _FEWEST_MIXED = 0.1, 3
# Some texts of languages below this prior have a share of their words spelt otherwise.
_STANDARD_PRIOR, _RESPELT_SHARE, _RESPELT_WORDS, _SHORTEST_RESPELT = 2.0, 0.2, (0.2, 0.8), 3
_SHARES = {RARE: 0.03, STRANGER: 0.001}  # against the columns' 1
# Cuts are drawn more evenly than the priors expect. Their weights make up for part of that.
_PRIOR_SHARE, _RARE_PRIOR_SHARE, _NEW_DOMAIN_WEIGHT = 0.5, 0.5, 4.0
# People seldom bring a word or two of a rare language. From this many on, it has its full share.
_FULL_LENGTH, _LENGTH_POWER = 6, 1.5


class TrialTexts(NamedTuple):
    texts: NDArray[np.object_]
    languages: NDArray[np.object_]
    scripts: NDArray[np.int64]
    standings: NDArray[np.int64]
    priors: NDArray[np.float64]
    lengths: NDArray[np.int64]
    is_new_domain: NDArray[np.bool_]
    weights: NDArray[np.float64]

    def take(self, rows: NDArray[Any]) -> TrialTexts:
        return TrialTexts._make(column[rows] for column in self)

    @classmethod
    def concat(cls, parts: Sequence[TrialTexts]) -> TrialTexts:
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


def _cut(entries: Sequence[Entry], per_share: float, standing: int) -> TrialTexts:
    script, held = entries[0].script, [entry.held for entry in entries]
    if standing != COLUMN:
        held = [part._replace(share=1.0) for part in held]
    cuts = draw_cuts(held, script, per_share, seed=1)
    count = len(cuts.labels)
    return TrialTexts(
        np.array(cuts.strings(script), object),
        np.array([entry.label.language for entry in entries], object)[cuts.labels],
        np.full(count, script),
        np.full(count, standing),
        np.array([entry.prior for entry in entries])[cuts.labels],
        np.diff(cuts.offsets),
        np.array([part.is_new_domain for part in held])[cuts.labels],
        np.ones(count),
    )


def _mix(own: TrialTexts) -> None:
    """People switch into a large language, and that says nothing of how rare their own is."""
    chance, odds = np.random.default_rng(0), np.exp(own.priors)
    rows = np.flatnonzero(
        (own.lengths >= _FEWEST_MIXED) & (chance.random(len(odds)) < _MIXED_SHARE)
    )
    if len(rows) and own.scripts[0] != HAN:
        guests = chance.choice(own.texts, len(rows), p=odds / odds.sum())
        for row, guest in zip(rows, guests, strict=True):
            words = own.texts[row].split()
            at, most = (
                chance.integers(len(words)),
                len(words) // (1 + (own.standings[row] != COLUMN)),
            )
            words[at:at] = guest.split()[:most]
            own.texts[row], own.standings[row] = " ".join(words), max(own.standings[row], MIXED)


def cut_texts(
    columns: Sequence[Entry], rare: Sequence[Entry], strangers: Sequence[Entry], per_share: float
) -> TrialTexts:
    """Of one script."""
    kinds = (
        (columns, per_share, COLUMN),
        (rare, _RARE_CUTS, RARE),
        (strangers, _RARE_CUTS, STRANGER),
    )
    texts = TrialTexts.concat([_cut(*kind) for kind in kinds if kind[0]])
    _mix(texts)
    return texts


def _respell(texts: TrialTexts) -> None:
    """Users' text is further from the corpus than held-back text is, most of all in spelling."""
    chance = random.Random(0)
    for row, (text, script, prior) in enumerate(
        zip(texts.texts, texts.scripts, texts.priors, strict=True)
    ):
        if script != HAN and prior < _STANDARD_PRIOR and chance.random() < _RESPELT_SHARE:
            share, words = chance.uniform(*_RESPELT_WORDS), text.split()
            for place, word in enumerate(words):
                if len(word) >= _SHORTEST_RESPELT and chance.random() < share:
                    at, letter = chance.randrange(len(word)), chance.choice(chance.choice(words))
                    words[place] = word[:at] + letter + word[at + chance.randrange(2) :]
            texts.texts[row] = " ".join(words)


def in_proportion(parts: Sequence[TrialTexts]) -> TrialTexts:
    """The texts of every script, with weights whose mean is about 1."""
    every = TrialTexts.concat(parts)
    _respell(every)
    has_column, weights = every.standings < RARE, np.exp(_RARE_PRIOR_SHARE * every.priors)
    weights *= np.minimum(every.lengths / _FULL_LENGTH, 1) ** _LENGTH_POWER
    weights *= np.where(every.is_new_domain, _NEW_DOMAIN_WEIGHT, 1)
    weights[has_column] = np.exp(_PRIOR_SHARE * every.priors[has_column])
    for members, share in [
        (has_column, 1.0),
        *((every.standings == x, _SHARES[x]) for x in _SHARES),
    ]:
        weights[members] *= share * len(members) / (weights[members].sum() or 1)
    return every._replace(weights=weights)
