"""All that the lexicons and spelling models of one script's labels say about a word."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polyglot_id._native import library
from polyglot_id._native.memory import address_of, dtype_of
from polyglot_id.models.words import layout
from polyglot_id.models.words.bound_model import bind_grams
from polyglot_id.models.words.format import GramTables
from polyglot_id.models.words.layout import STEPS_PER_NAT
from polyglot_id.models.words.records import Grams
from polyglot_id.models.words.train.gram_tables import pack_grams
from polyglot_id.models.words.train.lexicon import Lexicon
from polyglot_id.models.words.train.spelling import fit_spelling
from polyglot_id.models.words.train.tokens import Words, offsets_of, ranges

Matrix = NDArray[np.float32]
FEATURES = 17
_SPELLING_WORDS = 400_000
# The n-grams of a script's likeliest label. Few rivals are told apart with few n-grams.
_MOST_GRAMS, _GRAMS_A_RIVAL = 54_000, 700
_GRAM_ROWS = 1000  # times the square root of the number of labels
_TINY = np.float32(1e-12)


@dataclass(frozen=True)
class Features:
    """For some known words: `pairs[f, word, label]` and `words[word, f]`."""

    base: Matrix  # the score that the weigher corrects, in nats behind the best label
    pairs: Matrix
    words: Matrix
    spelling: Matrix  # by word and label: nats behind the label that spells it best
    surprise: Matrix  # by word: -log of its probability where it is likeliest
    native: Matrix  # by word: near 0 for a name, 0.5 for English, which all scripts borrow, else 1
    commonness: Matrix  # by word: its log-probability, discounted in smaller languages

    def inputs(self, words: NDArray[np.int64], labels: NDArray[np.int64]) -> Matrix:
        """The features of the pairs of `words` and `labels`, which broadcast together."""
        by_pair = np.moveaxis(self.pairs[:, words, labels], 0, -1)
        by_word = np.broadcast_to(self.words[words], (*by_pair.shape[:-1], self.words.shape[1]))
        return np.concatenate([by_pair, by_word], axis=-1)


class Evidence:
    def __init__(
        self, lexicons: Sequence[Lexicon], priors: NDArray[np.float64], rivals: float
    ) -> None:
        """Fit the spelling models, and index the lexicons by word.

        The tables' sizes follow `rivals`: how many labels the likeliest must be told from.
        """
        self.priors = priors.astype(np.float32)
        self.importance = np.exp((self.priors - self.priors.max()) / 2)
        self.rivals = rivals
        self.width = layout.row_width(len(lexicons))
        self.unseen = np.array([lexicon.unseen for lexicon in lexicons], np.float32)
        self._sizes = np.log([min(lexicon.size, 3e7) for lexicon in lexicons]).astype(np.float32)
        self.grams = self._fit_grams(lexicons)

        self.words, places = Words.concat([lexicon.words for lexicon in lexicons]).distinct()
        labels = np.repeat(np.arange(len(lexicons)), [len(lexicon.words) for lexicon in lexicons])
        order = np.argsort(places, kind="stable")
        self._offsets = offsets_of(np.bincount(places))
        self._labels = labels[order]

        def column(field: str) -> Matrix:
            return np.concatenate([getattr(x, field) for x in lexicons], dtype=np.float32)[order]

        self._probabilities, self._support = column("probabilities"), column("support")
        self._breadth = column("breadth")
        weights = np.sqrt(self._probabilities)
        self._cased, self._capitalised = (
            np.add.reduceat(column(field) * weights, self._offsets[:-1])
            / np.add.reduceat(weights, self._offsets[:-1])
            for field in ("cased", "capitalised")
        )
        self.use = np.add.reduceat(
            self._probabilities * self.importance[self._labels], self._offsets[:-1]
        )
        self._root_totals = np.bincount(self._labels, weights, len(lexicons)).astype(np.float32)
        self._loans = np.stack([self._fit_loans(n, x) for n, x in enumerate(lexicons)], axis=1)

    def _fit_grams(self, lexicons: Sequence[Lexicon]) -> GramTables:
        grams = min(
            _MOST_GRAMS, int(_GRAMS_A_RIVAL * self.rivals + 7000 * min(self.rivals**0.5, 1))
        )
        rows = int(_GRAM_ROWS * self.rivals**0.5)
        models = []
        for lexicon, importance in zip(lexicons, self.importance, strict=True):
            chosen = np.flatnonzero(lexicon.words.lengths)[:_SPELLING_WORDS]
            weights = lexicon.probabilities[chosen] ** 0.1  # unknown words are like rare ones
            size = int(grams * importance**0.5)
            models.append(fit_spelling(lexicon.words.take(chosen), weights, size))
        return pack_grams(models, np.log(self.unseen), self.importance, self.width, rows)

    def _fit_loans(self, label: int, lexicon: Lexicon) -> Matrix:
        """The share of this label's rare words that each other label's lexicon accounts for.

        Rare words stand in for the unseen ones. This is EM on a mixture of the other lexicons.
        """
        tail = np.cumsum(lexicon.probabilities[::-1])[::-1]
        marks = np.linspace(0, min(tail[0], max(lexicon.unseen, 0.05)), 1500, endpoint=False)
        rare = len(tail) - 1 - np.searchsorted(tail[::-1], marks)
        roots = np.sqrt(self._spread(self.find(lexicon.words.keys[rare]))[0]) / self._root_totals
        roots[:, label] = 0
        roots = roots[roots.any(axis=1)]
        loans = np.full(roots.shape[1], 1e-3, np.float32)
        for _ in range(8):
            shares = roots * loans
            loans = ((shares / shares.sum(axis=1, keepdims=True)).sum(axis=0) + 0.01) / len(marks)
        loans[label] = 0
        return loans

    def find(self, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        """The row of each key in `words`, or -1."""
        rows = np.minimum(np.searchsorted(self.words.keys, keys), len(self.words) - 1)
        return np.where(self.words.keys[rows] == keys, rows, -1)

    def _spread(self, rows: NDArray[np.int64]) -> Matrix:
        """Probability, support and breadth, each by word and label."""
        places, offsets = ranges(self._offsets, rows)
        words = np.repeat(np.arange(len(rows)), np.diff(offsets))
        spread = np.zeros((3, len(rows), len(self.unseen)), np.float32)
        columns = self._probabilities, self._support, self._breadth
        spread[:, words, self._labels[places]] = [column[places] for column in columns]
        return spread

    def spelling_costs(self, words: Words) -> Matrix:
        """Nats behind the label that spells each word best."""
        grams = np.zeros(1, dtype_of(Grams))
        bind_grams(grams[0], self.grams)
        costs = np.empty((len(words), self.width), np.uint16)
        library.spell_words(address_of(grams), words.letters, words.offsets, costs)
        return costs[:, : len(self.unseen)] * np.float32(1 / STEPS_PER_NAT)

    def features(self, rows: NDArray[np.int64]) -> Features:
        own, support, breadth = self._spread(rows)
        words = self.words.take(rows)
        spelling = self.spelling_costs(words)
        held = own > 0
        loaned = (np.sqrt(own) / self._root_totals) @ self._loans * self.unseen
        nearby = own @ (self._loans / np.maximum(self._loans.sum(axis=0), _TINY))
        # A label that spells a word as well as its owners do might have it too.
        owners = own.sum(axis=1, keepdims=True)
        owners_spelling = (own * spelling).sum(axis=1, keepdims=True) / owners
        lead = np.clip(owners_spelling - spelling, -30, 6)
        spelled = np.minimum(owners, np.float32(3e-6)) * np.exp(np.minimum(0.6 * lead, 1) - 2)
        scores = np.log(own + loaned + spelled + _TINY)
        top = scores.max(axis=1, keepdims=True)
        behind = scores - top
        log_own, log_nearby = np.log(own + _TINY), np.log(nearby + _TINY)
        weighted = (own * self.importance).max(axis=1)
        lower_case = (self._cased[rows] - self._capitalised[rows]) / (self._cased[rows] + 0.02)
        pairs = [
            np.maximum(behind, -18) / 4 + 1,
            held.astype(np.float32),
            held * (log_own + self._sizes) / 3,
            support * 2,
            breadth * 2,
            np.log1p(spelling) - 2,
            lead / 8,
            np.maximum(log_nearby - top, -15) / 4 + 1,
            np.clip(log_nearby + self._sizes, -8, 8) / 4,
        ]
        per_word = [
            (top[:, 0] + 12) / 3,
            np.log(words.lengths + 0.5) - 1.5,
            np.log(held.sum(axis=1)) - 1,
            2 * self._capitalised[rows] / (self._cased[rows] + 0.02),
            np.sqrt(self._cased[rows]),
            np.maximum(behind[:, self.priors.argmax()], -12) / 6 + 1,
            np.log(weighted / own.max(axis=1)) / 2,
            np.log(np.exp(behind).sum(axis=1)) - 1,
        ]
        return Features(
            np.log(np.exp(behind) + np.float32(np.exp(-10))),
            np.stack(pairs, dtype=np.float32),
            np.stack(per_word, axis=1, dtype=np.float32),
            spelling,
            -top[:, 0],
            np.where(behind[:, self.priors.argmax()] > -2.5, lower_case / 2, lower_case),
            np.log(weighted),
        )
