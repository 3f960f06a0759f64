"""langdetect, the port of Nakatani Shuyo's language-detection library."""

from __future__ import annotations

import re
import threading
from collections.abc import Collection
from functools import cache
from typing import Any, ClassVar

from langdetect.detector_factory import PROFILES_DIRECTORY, DetectorFactory
from langdetect.lang_detect_exception import LangDetectException

from polyglot_id._text.limits import MAX_CHARACTERS
from polyglot_id.backend import Guess

_HANGUL = re.compile("[\N{HANGUL SYLLABLE GA}-\N{HANGUL SYLLABLE HIH}]")
_loading = threading.Lock()


@cache
def _factory() -> Any:
    """Our own: the module's is unseeded, and other threads can use it while it is loading."""
    factory = DetectorFactory()
    factory.load_profile(PROFILES_DIRECTORY)
    factory.set_seed(0)
    return factory


class Langdetect:
    """langdetect, seeded so that a text always gets the same answer."""

    # A text's characters tell the form of its Chinese, as they do for the other libraries.
    aliases: ClassVar = {"no": "nb", "zh-cn": "zh", "zh-tw": "zh"}

    def __init__(self) -> None:
        with _loading:
            self._factory = _factory()
        self.languages: list[str] = self._factory.get_lang_list()

    def rank(self, texts: list[str]) -> list[list[Guess]]:
        return [self._ranking(text, self.languages) for text in texts]

    def rank_among(self, texts: list[str], allowed: frozenset[str]) -> list[list[Guess]]:
        rankings = self.rank(texts)
        for text, ranking in zip(texts, rankings, strict=True):
            if ranking and max(ranking, key=lambda guess: guess[1])[0] not in allowed:
                # It stops reading once a language leads, so the others' order is noise. A second
                # run divides their share among them: 2 points more accuracy on single words.
                share = min(sum(score for code, score in ranking if code in allowed), 1)
                ranking[:] = [(code, score) for code, score in ranking if code not in allowed]
                ranking += [(code, score * share) for code, score in self._ranking(text, allowed)]
        return rankings

    def _ranking(self, text: str, candidates: Collection[str]) -> list[Guess]:
        priors = dict.fromkeys(candidates, 1.0)
        if not _HANGUL.search(text):
            priors.pop("ko", None)  # its Korean profile claims much Chinese
        detector = self._factory.create()
        detector.set_max_text_length(MAX_CHARACTERS)
        detector.append(text)
        try:
            detector.set_prior_map(priors)
            detector.get_probabilities()  # drops those under 0.1, which `langprob` keeps
        except LangDetectException:  # no candidate, or no n-gram that it knows
            return []
        scores = zip(self.languages, detector.langprob, strict=True)
        return [(code, min(score, 1.0)) for code, score in scores if score]
