"""Apply hints to a ranking. This serves any backend that has no quicker way of its own."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.hints import Hint, hint_odds
from polyglot_id._text.batch import Batch
from polyglot_id._text.clean import clean_one
from polyglot_id._text.han import han_script
from polyglot_id.results import NO_LABEL, NO_LANGUAGE, Detections

CANDIDATES = 64
"""How deep a ranking is asked for. With 24, a right hint left 40% more errors on single words."""
# Some backends' confidences are shares of the text, which stay close however clear it is. So a
# hint has its full odds only up to this many characters, and fades after that.
_SHORT_TEXT = 25
# A text's first character that only one form has decides its form, so this one is a last resort.
_ONLY_IN = {"Hans": "国", "Hant": "國"}


def reweigh(
    batch: Batch, ranking: Detections, hints: Sequence[Hint], numbers: NDArray[np.intp], k: int
) -> Detections:
    """The `k` best of each text's `ranking`, where text `i` has the hint `hints[numbers[i]]`.

    The candidates share the same confidence as before, so a hint makes no nonsense look sure.
    """
    if not len(batch):
        return ranking
    indices = ranking.indices.reshape(len(batch), -1)
    confidences = ranking.confidences.reshape(indices.shape)
    used, columns = np.unique(ranking.indices, return_inverse=True)
    labels = (*ranking.labels, NO_LANGUAGE)
    places: dict[str, int] = {}
    languages = np.array([places.setdefault(labels[i][0], len(places)) for i in used.tolist()])
    odds = np.ones((len(hints), len(places)))
    for row, hint in zip(odds, hints, strict=True):
        for language, weight in hint.weights:
            if language in places:
                row[places[language]] = hint_odds(weight)

    lengths = np.fromiter(map(len, batch.strings()), np.float64, len(batch))
    powers = _SHORT_TEXT / lengths.clip(_SHORT_TEXT)[:, None]
    odds = odds[numbers[:, None], languages[columns].reshape(indices.shape)]
    weighed = confidences * odds**powers
    totals = weighed.sum(axis=1, keepdims=True)
    weighed *= confidences.sum(axis=1, keepdims=True) / np.where(totals > 0, totals, 1)
    best = np.arange(len(batch))[:, None], np.argsort(-weighed, axis=1, kind="stable")[:, :k]
    found = Detections(ranking.labels, indices[best].ravel(), weighed[best].ravel().clip(max=1))
    if any(hint.chinese for hint in hints):
        return _settle_chinese(batch, found, [hints[n].chinese for n in numbers.tolist()], k)
    return found


def _settle_chinese(batch: Batch, found: Detections, forms: list[str | None], k: int) -> Detections:
    texts, labels = batch.strings(), list(found.labels)
    added: dict[int, int] = {}
    for place, index in enumerate(found.indices.tolist()):
        form = forms[place // k]
        if not form or index == NO_LABEL or labels[index].script not in _ONLY_IN.keys() - {form}:
            continue
        if han_script(clean_one(texts[place // k])[0] + _ONLY_IN[form]) == form:
            if index not in added:
                added[index] = len(labels)
                labels.append(labels[index]._replace(script=form).coded(labels[index].codes))
            found.indices[place] = added[index]
    return Detections(labels, found.indices, found.confidences) if added else found
