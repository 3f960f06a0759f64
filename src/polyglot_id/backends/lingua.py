"""Peter M. Stahl's Lingua."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile
from operator import attrgetter
from typing import Any

from lingua import Language, LanguageDetectorBuilder

from polyglot_id.backend import Guess

_CODES = {language: language.iso_code_639_1.name.lower() for language in Language.all()}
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

    languages = tuple(sorted(_CODES.values()))

    def __init__(self, low_accuracy: bool = False, parallel: bool = True) -> None:
        self._low_accuracy = low_accuracy
        self._parallel = parallel

    def rank(self, texts: list[str]) -> list[list[Guess]]:
        return self.rank_among(texts, frozenset(self.languages))

    def rank_among(self, texts: list[str], allowed: frozenset[str]) -> list[list[Guess]]:
        detector = _detector(allowed, self._low_accuracy)
        if self._parallel and len(texts) > 1 and os.getpid() == _PROCESS_WITH_POOL:
            replies = detector.compute_language_confidence_values_in_parallel(texts)
        else:
            replies = map(detector.compute_language_confidence_values, texts)
        return list(map(_ranking, replies))


def _ranking(values: Iterable[Any]) -> list[Guess]:
    # They come best first. When all are 0, their order means nothing.
    scored = takewhile(attrgetter("value"), values)
    return [(_CODES[one.language], float(f"{one.value:.{_DIGITS}g}")) for one in scored]
