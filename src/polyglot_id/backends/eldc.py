"""ELD-C, the Efficient Language Detector."""

from __future__ import annotations

import math
from typing import Any, ClassVar

import eldc

from polyglot_id._text.batch import excerpt
from polyglot_id.backend import Guess
from polyglot_id.languages import UNDETERMINED

_READ_BYTES = 1000  # it ignores the rest of a text
# A score is 1 - exp(-evidence for each n-gram), and the scores of a text can sum to 10 or more.
# Odds are the ratio of two languages' 1 - score, to the power of this times the root of the text's
# bytes. It was fitted to 17,000 pieces of the training corpus, from one word to a sentence.
_SHARPNESS = 0.4
_LEAST = 1e-9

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
        for text in texts:
            scores, power = _read(self._best_two, text)
            best = scores[0] if scores else (UNDETERMINED, 0.0)
            second = _odds(scores[1][1], best[1], power) if len(scores) > 1 else 0
            guesses.append((best[0], 1 / (1 + second)))
        return guesses

    def rank(self, texts: list[str]) -> list[list[Guess]]:
        return [_ranking(*_read(self._all, text)) for text in texts]


def _read(instance: Any, text: str) -> tuple[list[Guess], float]:
    """The scores, best first, and the power that turns them into odds."""
    size = len(text.encode())
    if size > _READ_BYTES:
        text, size = excerpt(text, len(text) * _READ_BYTES // size), _READ_BYTES
    return list(instance.detect_details(text).scores.items()), _SHARPNESS * math.sqrt(size)


def _odds(score: float, best: float, power: float) -> float:
    """Just under 1 in a tie, so that the library's own choice stays first."""
    odds: float = ((1 - best + _LEAST) / (1 - score + 2 * _LEAST)) ** power
    return odds


def _ranking(scores: list[Guess], power: float) -> list[Guess]:
    if len(scores) < 2:
        return [(code, 1.0) for code, _ in scores]
    (first, best), *others = scores
    odds = [_odds(score, best, power) for _, score in others]
    confidence = 1 / (1 + odds[0])
    share = odds[0] * confidence / sum(odds)  # the others divide what the best leaves
    pairs = zip(others, odds, strict=True)
    return [(first, confidence), *((code, each * share) for (code, _), each in pairs)]
