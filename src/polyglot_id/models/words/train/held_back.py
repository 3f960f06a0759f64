"""Text that the trial model never sees, cut to the lengths that users bring."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyglot_id._text.characters import HAN
from polyglot_id.models.words.train.corpus import Material
from polyglot_id.models.words.train.tokens import Words, offsets_of, tokenize

# Held back whole where a label can spare them, so that what is fitted holds in new domains:
# news, encyclopedia, social media, queries and exams.
_HELD_SOURCES = (
    *("ntrex", "oldi_seed", "afrisenti", "miracl_queries"),
    *("exams", "dslcc_v1", "told_br", "ud"),
)
_LEAST_KEPT = 0.4
_LEAST_AMOUNT = 15_000  # of a rare label, in characters
_OVERFLOW = "overflow"  # the word list that counts the rest of each source's sentences
_DRAWN_PRIOR = 0.4  # labels are drawn by this power of their prior odds
_NEW_DOMAIN_WEIGHT = 3.0
_NAMED_SHARE = 0.06
# Words in a cut, and the chance of each.
_LENGTHS = {1: 0.2, 2: 0.18, 3: 0.1, 5: 0.12, 9: 0.12, 16: 0.13, 40: 0.15}


class HeldBack(NamedTuple):
    sentences: list[str]
    weights: list[float]
    share: float  # how often this label is drawn, against the others

    @property
    def is_new_domain(self) -> bool:
        return _NEW_DOMAIN_WEIGHT in self.weights


def hold_back(material: Material) -> tuple[Material, HeldBack]:
    """The material for the trial model, and the rest."""
    chance = random.Random(0)
    if material.is_rare and (parts := _hold_back_a_source(material, chance)):
        return parts
    left = total = sum(map(len, material.sentences.values()))
    kept: dict[str, list[str]] = {}
    sentences: list[str] = []
    weights: list[float] = []
    for source in dict.fromkeys((*_HELD_SOURCES, *material.sentences)):
        lines = sorted(set(material.sentences.get(source, ())))
        chance.shuffle(lines)
        if source in _HELD_SOURCES and left - len(lines) >= _LEAST_KEPT * total:
            left -= len(lines)
            held, weight = lines[:600], _NEW_DOMAIN_WEIGHT
        else:
            held, weight = (
                lines[: min(len(lines) // 10, 1000 // len(material.sentences or "."))],
                1.0,
            )
            kept[source] = lines[len(held) :]
        sentences += held
        weights += [weight] * len(held)
    share = np.exp(_DRAWN_PRIOR * material.prior) * min(len(sentences) / 300, 1)
    share *= 1 if _NEW_DOMAIN_WEIGHT in weights else 0.4
    return replace(material, sentences=kept), HeldBack(sentences, weights, float(share))


def _hold_back_a_source(
    material: Material, chance: random.Random
) -> tuple[Material, HeldBack] | None:
    """A rare label is mostly met in a kind of text that it was not learnt from."""
    if not material.sentences:
        return None
    source = min(material.sentences, key=lambda name: len(material.sentences[name]))
    lines = sorted(set(material.sentences[source]))
    sentences = {name: own for name, own in material.sentences.items() if name != source}
    lists = {name: own for name, own in material.word_lists.items() if name != _OVERFLOW}
    kept = replace(material, sentences=sentences, word_lists=lists)
    if kept.amount < _LEAST_AMOUNT:
        return None
    lines = chance.sample(lines, min(len(lines), 300))
    share = np.exp(_DRAWN_PRIOR * material.prior) * min(len(lines) / 100, 1)
    return kept, HeldBack(lines, [_NEW_DOMAIN_WEIGHT] * len(lines), float(share))


@dataclass(frozen=True)
class Cuts:
    """Text `i` is the words from `offsets[i]` to `offsets[i + 1]`, in the label `labels[i]`."""

    words: Words
    offsets: NDArray[np.int64]
    labels: NDArray[np.int64]

    def strings(self, script: int) -> list[str]:
        words, bounds = self.words.strings(), self.offsets.tolist()
        gap = "" if script == HAN else " "
        return [gap.join(words[start:end]).replace("' ", "'") for start, end in pairwise(bounds)]


def draw_cuts(held: Sequence[HeldBack], script: int, per_share: float, seed: int) -> Cuts:
    """Random runs of words from one script's labels."""
    chance = np.random.default_rng(seed)
    tokens = tokenize([sentence for part in held for sentence in part.sentences]).in_script(script)
    firsts = offsets_of(np.array([len(part.sentences) for part in held]))
    bounds = offsets_of(np.bincount(tokens.lines, minlength=firsts[-1]))
    drawn = [np.zeros(0, np.int64)]
    for first, part in zip(firsts, held, strict=False):
        if part.sentences:
            count = min(int(part.share * per_share), 20 * len(part.sentences))
            odds = np.divide(part.weights, sum(part.weights))
            drawn.append(first + chance.choice(len(odds), count, p=odds))
    lines = np.concatenate(drawn)
    lines = lines[np.diff(bounds)[lines] > 0]
    available = np.diff(bounds)[lines]
    lengths = chance.choice(list(_LENGTHS), len(lines), p=list(_LENGTHS.values()))
    lengths = np.minimum(lengths * (2 if script == HAN else 1), available)
    starts = bounds[lines] + chance.integers(0, available - lengths + 1)
    for _ in range(2):  # one or two words on their own are seldom function words
        again = (lengths <= 2) & (tokens.words.lengths[starts] < 5) & (script != HAN)
        starts = np.where(
            again, bounds[lines] + chance.integers(0, available - lengths + 1), starts
        )
    offsets = offsets_of(lengths)
    places = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
    labels = np.searchsorted(firsts, lines, "right") - 1
    # Titles name people and places from everywhere, far more than the corpus's sentences do.
    names = np.flatnonzero(tokens.capitalised & (np.diff(tokens.lines, prepend=-1) == 0))
    if len(names):
        shares = np.array([part.share / max(len(part.sentences), 1) for part in held])
        odds = shares[np.searchsorted(firsts, tokens.lines[names], "right") - 1]
        named = np.flatnonzero((lengths >= 3) & (chance.random(len(lines)) < _NAMED_SHARE))
        picks = chance.choice(names, len(named), p=odds / odds.sum())
        places[offsets[named]] = picks
        two = lengths[named] >= 5
        places[offsets[named[two]] + 1] = names[np.searchsorted(names, picks[two]) - 1]
    return Cuts(tokens.words.take(places), offsets, labels)
