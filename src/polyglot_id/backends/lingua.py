"""Peter M. Stahl's Lingua."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, takewhile
from operator import attrgetter, itemgetter
from typing import Any

from lingua import Language, LanguageDetectorBuilder

from polyglot_id.backend import Guess
from polyglot_id.languages import UNDETERMINED

_CODES = {language: language.iso_code_639_1.name.lower() for language in Language.all()}
_ALL = frozenset(_CODES.values())
# Lingua's thread pool does not survive a fork: a child that used it would wait for ever.
_PROCESS_WITH_POOL = os.getpid()
_DIGITS = 12  # the last ones vary from run to run, which would break ties at random


@lru_cache(maxsize=64)
def _detector(codes: frozenset[str], low_accuracy: bool) -> Any:
    """Cheap to build: all detectors share the models, and load each when a text first needs it."""
    languages = [language for language, code in _CODES.items() if code in codes]
    builder = LanguageDetectorBuilder.from_languages(*languages)
    return (builder.with_low_accuracy_mode() if low_accuracy else builder).build()


class Lingua:
    """Lingua.

    Args:
        low_accuracy: Use trigrams alone: far less memory, and weak on short text.
        parallel: Let Lingua spread a batch over every core, or `RAYON_NUM_THREADS` of them.
    """

    languages = tuple(sorted(_ALL))

    def __init__(self, low_accuracy: bool = False, parallel: bool = True) -> None:
        for name, value in ("low_accuracy", low_accuracy), ("parallel", parallel):
            if value not in (True, False):  # "no" would count as true
                raise ValueError(f"{name} must be true or false, not {value!r}.")
        self._low_accuracy = low_accuracy
        self._parallel = parallel

    def predict(self, texts: list[str]) -> list[Guess]:
        return list(map(_best, self._values(texts, _ALL)))

    def rank(self, texts: list[str]) -> list[list[Guess]]:
        return self.rank_among(texts, _ALL)

    def rank_among(self, texts: list[str], allowed: frozenset[str]) -> list[list[Guess]]:
        return [list(_guesses(values)) for values in self._values(texts, allowed)]

    def _values(self, texts: list[str], allowed: frozenset[str]) -> Any:
        detector = _detector(allowed, self._low_accuracy)
        if self._parallel and len(texts) > 1 and os.getpid() == _PROCESS_WITH_POOL:
            return detector.compute_language_confidence_values_in_parallel(texts)
        return map(detector.compute_language_confidence_values, texts)


def _guesses(values: list[Any]) -> Iterator[Guess]:
    # They come best first. When all are 0, their order means nothing.
    for one in takewhile(attrgetter("value"), values):
        yield _CODES[one.language], float(f"{one.value:.{_DIGITS}g}")


def _best(values: list[Any]) -> Guess:
    """A tie goes to the first code, as it does in a ranking."""
    for _, tied in groupby(_guesses(values), itemgetter(1)):
        return min(tied)
    return UNDETERMINED, 0.0
