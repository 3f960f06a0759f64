"""langid.py, Marco Lui and Timothy Baldwin's Naive Bayes detector."""

from __future__ import annotations

import threading
from functools import cache
from typing import Any, ClassVar

import numpy as np
from langid import langid

from polyglot_id.backend import Guess

# exp() is 0 from 745 nats down, and a page of text puts most languages further behind than that.
_LINEAR_NATS = 600
_loading = threading.Lock()


@cache
def _identifier() -> Any:
    """Our own: the module's functions share one that any caller can limit to some languages."""
    return langid.LanguageIdentifier.from_modelstring(langid.model)


class LangID:
    """langid.py, with its scores as probabilities."""

    aliases: ClassVar = {"no": "nb"}

    def __init__(self) -> None:
        with _loading:
            self._identifier = _identifier()
        self.languages = [str(code) for code in self._identifier.nb_classes]

    def rank(self, texts: list[str]) -> list[list[Guess]]:
        identifier = self._identifier
        scores = np.array([identifier.nb_classprobs(identifier.instance2fv(t)) for t in texts])
        behind = scores.max(axis=1, keepdims=True) - scores
        # The losers must keep their order, for `languages=` may rule the winners out.
        behind = np.minimum(behind, _LINEAR_NATS) + np.log1p(np.maximum(behind - _LINEAR_NATS, 0))
        odds = np.exp(-behind, dtype=np.float64)
        rows = (odds / odds.sum(axis=1, keepdims=True)).tolist()
        return [list(zip(self.languages, row, strict=True)) for row in rows]
