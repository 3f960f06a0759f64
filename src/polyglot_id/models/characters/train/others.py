"""Choose the texts that teach a model what is not one of its languages.

Hundreds of languages make no one class: Catalan is nearer to Spanish than to their average. So
they are learnt in groups of like languages, each a class that answers `und`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polyglot_id.datasets import Labelled
from polyglot_id.languages import UNDETERMINED, Tag
from polyglot_id.models.characters.alphabet import Alphabet
from polyglot_id.models.characters.train.counts import count_ngrams
from polyglot_id.models.characters.train.examples import Examples, Part, cleaned

_GROUPS = 32  # 48 refused no more text, and made naive-bayes a tenth larger
_PROFILE_TEXTS = 200
_LONGEST_NGRAM = 3
# Nearness runs only from about 0.8, for Czech, to 0.95, for Galician. This makes that 1 to 16.
_NEARNESS_POWER = 16
_LEAST_OVERLAP = 1e-3


def with_others(
    examples: Examples, train: Labelled, validation: Labelled, share: float
) -> Examples:
    """`examples`, with texts in other languages as up to `share` of each part.

    Each label's texts must come in random order, as those of a split do.
    """
    texts = _by_label(train)
    samples = {tag: cleaned(each[:_PROFILE_TEXTS]) for tag, each in texts.items()}
    # A script that the model lacks is `und` without any training.
    scripts = examples.scripts()
    tags = [tag for tag in texts if Counter(samples[tag][1]).most_common(1)[0][0] in scripts]
    if not tags:
        return examples

    nearness, profiles = _compare(examples, [samples[tag][0] for tag in tags])
    # The languages that are easily mistaken, and those with much text, get the most room.
    weights = nearness**_NEARNESS_POWER * np.sqrt([len(texts[tag]) for tag in tags])
    leaders = np.argsort(-weights, kind="stable")[:_GROUPS]
    groups = _overlaps(profiles, profiles[leaders]).argmax(axis=1)

    def drawn(beside: Part, source: dict[Tag, list[str]]) -> Part:
        pools = [source.get(tag, []) for tag in tags]
        total = round(len(beside.texts) * share / (1 - share))
        counts = _allot(total, weights, [len(pool) for pool in pools])
        chosen = [text for pool, count in zip(pools, counts, strict=True) for text in pool[:count]]
        return Part(*cleaned(chosen), groups.repeat(counts))

    more = drawn(examples.train, texts)
    learnt = np.unique(more.targets)  # with little data, a group may get no text

    def joined(part: Part, others: Part) -> Part:
        rows = np.flatnonzero(np.isin(others.targets, learnt))
        targets = len(examples.classes) + np.searchsorted(learnt, others.targets[rows])
        return Part(
            part.texts + [others.texts[row] for row in rows],
            part.scripts + [others.scripts[row] for row in rows],
            np.append(part.targets, targets),
        )

    return Examples(
        examples.classes + [Tag(UNDETERMINED)] * len(learnt),
        joined(examples.train, more),
        joined(examples.validation, drawn(examples.validation, _by_label(validation))),
    )


def _by_label(data: Labelled) -> dict[Tag, list[str]]:
    texts: dict[Tag, list[str]] = {}
    for text, tag in zip(data.texts, data.tags(), strict=True):
        texts.setdefault(tag, []).append(text)
    return texts


def _compare(
    examples: Examples, samples: list[list[str]]
) -> tuple[NDArray[np.float64], sparse.csr_array]:
    """How near each sample is to its nearest class of `examples`, from 0 to 1, and its profile."""
    texts, _, targets = examples.train
    count = len(examples.classes)
    own = [np.flatnonzero(targets == number)[: 2 * _PROFILE_TEXTS] for number in range(count)]
    halves = [[texts[row] for row in rows[half::2]] for half in (0, 1) for rows in own]
    profiles = _profiles(halves + samples)
    first, second, others = profiles[:count], profiles[count : 2 * count], profiles[2 * count :]
    # Two samples of Chinese share few n-grams, so an overlap counts against a language's own.
    with_itself = np.maximum(first.multiply(second).sum(axis=1), _LEAST_OVERLAP)
    nearness = (_overlaps(others, first) / with_itself).max(axis=1)
    return np.clip(nearness, _LEAST_OVERLAP, 1), others


def _profiles(samples: Sequence[list[str]]) -> sparse.csr_array:
    """The square roots of each sample's n-gram frequencies."""
    alphabet = Alphabet.learn([text for each in samples for text in each], True, 1)
    _, counts = count_ngrams(map(alphabet.encode, samples), _LONGEST_NGRAM)
    totals = np.maximum(counts.sum(axis=1), 1)
    return sparse.csr_array(counts.multiply(1 / totals[:, None])).sqrt()


def _overlaps(rows: sparse.csr_array, columns: sparse.csr_array) -> NDArray[np.float64]:
    """The Bhattacharyya coefficient of each pair of profiles: 1 if equal, 0 if disjoint."""
    return np.asarray((rows @ columns.T).toarray())


def _allot(total: int, weights: NDArray[np.float64], sizes: Sequence[int]) -> NDArray[np.int64]:
    """Share `total` out by `weights`. What a label has too few texts for goes to the rest."""
    order = np.argsort(sizes / weights, kind="stable")
    weights_left = weights[order][::-1].cumsum()[::-1]
    counts = np.zeros(len(sizes), np.int64)
    for label, weight_left in zip(order, weights_left, strict=True):
        counts[label] = min(sizes[label], round(total * weights[label] / weight_left))
        total -= counts[label]
    return counts
