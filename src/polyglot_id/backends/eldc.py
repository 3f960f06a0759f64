"""ELD-C, the Efficient Language Detector."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import starmap
from operator import attrgetter
from typing import Any, ClassVar

import eldc

from polyglot_id._text.batch import excerpt
from polyglot_id.backend import Guess
from polyglot_id.languages import UNDETERMINED

_READ_BYTES = 1000  # it ignores the rest of a text
# A score is 1 - exp(-evidence for each n-gram), and the scores of a text can sum to 10 or more.
# Odds are the ratio of two languages' 1 - score, to a power that grows with the text's bytes.
# It was fitted to 17,000 pieces of the training corpus, from one word to a sentence.
_POWERS = [0.2 * size**0.75 for size in range(_READ_BYTES + 1)]
_LEAST = 1e-7
_scores = attrgetter("scores")

eldc.init()


def _instance(scores: int) -> Any:
    """Our own, which the settings of the module's other users don't reach."""
    instance = eldc.instance()
    instance.set_scheme("iso639-1")
    instance.set_languages([])
    instance.set_scores(scores)
    return instance


class ELDC:
    """ELD-C. Its confidence is the chance of its best language against its second."""

    languages = tuple(eldc.LANGUAGES)
    aliases: ClassVar = {"ku": "ckb", "no": "nb"}  # its Kurdish is in Arabic letters

    def __init__(self) -> None:
        self._best_two, self._all = _instance(2), _instance(eldc.MAX_SCORES)

    def predict(self, texts: list[str]) -> list[Guess]:
        guesses = []
        for scores, power in _read(self._best_two, texts):
            if len(scores) == 2:
                (code, best), (_, second) = scores.items()
                guesses.append((code, 1 / (1 + _odds(second, best, power))))
            else:
                guesses.append((next(iter(scores), UNDETERMINED), 1.0))
        return guesses

    def rank(self, texts: list[str]) -> list[list[Guess]]:
        return list(starmap(_ranking, _read(self._all, texts)))


def _read(instance: Any, texts: list[str]) -> Iterator[tuple[dict[str, float], float]]:
    """Each text's scores, best first, and the power that turns them into odds."""
    sizes = list(map(len, map(str.encode, texts)))
    if max(sizes, default=0) > _READ_BYTES:
        texts = [
            excerpt(text, len(text) * _READ_BYTES // size) if size > _READ_BYTES else text
            for text, size in zip(texts, sizes, strict=True)
        ]
        sizes = [min(size, _READ_BYTES) for size in sizes]
    scores = map(_scores, map(instance.detect_details, texts))
    return zip(scores, map(_POWERS.__getitem__, sizes), strict=True)


def _odds(score: float, best: float, power: float) -> float:
    """Just under 1 in a tie, so that the library's own choice stays first."""
    odds: float = ((1 - best + _LEAST) / (1 - score + 2 * _LEAST)) ** power
    return odds


def _ranking(scores: dict[str, float], power: float) -> list[Guess]:
    if len(scores) < 2:
        return [(code, 1.0) for code in scores]
    (first, best), *others = scores.items()
    odds = [_odds(score, best, power) for _, score in others]
    confidence = 1 / (1 + odds[0])
    share = odds[0] * confidence / sum(odds)  # the others divide what the best leaves
    pairs = zip(others, odds, strict=True)
    return [(first, confidence), *((code, each * share) for (code, _), each in pairs)]
