"""Lift a backend that only has `predict` or `rank` to the interface that `Detector` drives.

`docs/writing-a-backend.md` lists what such a backend may have besides.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import chain, compress
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.policy import Chooser, Policy
from polyglot_id._text.batch import Batch
from polyglot_id._text.prepare import prepare, prepare_one
from polyglot_id.backend import ArrayBackend, Backend, Guess, Selector
from polyglot_id.errors import BackendError
from polyglot_id.languages import UNDETERMINED, Tag, find_tag, written_script
from polyglot_id.results import NO_ANSWER, NO_LABEL, Detection, Detections, Label

_Answer = TypeVar("_Answer")
_NOT_LANGUAGES = (UNDETERMINED, "zxx")
# Letters with a dot below, which Unicode normalisation splits in two and never joins again.
_DOTTED_LETTER = "[\u0958-\u095f\u09dc\u09dd\u09df\u0a33\u0a36\u0a59-\u0a5b\u0a5e\u0b5c\u0b5d]"
_DOTTED_SCRIPTS = frozenset(["Deva", "Beng", "Guru", "Orya"])


class Adapter(ArrayBackend):
    """A `Backend` as an `ArrayBackend`."""

    def __init__(self, backend: Backend) -> None:
        languages = getattr(backend, "languages", None)
        answers = hasattr(backend, "predict") or hasattr(backend, "rank")
        if not languages or isinstance(languages, str) or not answers:
            raise BackendError(
                f"{type(backend).__name__} is not a backend: it needs `languages`, "
                "a collection of codes, and a method `predict(texts)`."
            )
        self.backend = backend
        aliases: Mapping[str, str] = getattr(backend, "aliases", {})
        self.tags = {spelling: _tag(aliases.get(spelling, spelling)) for spelling in languages}

    @property
    def languages(self) -> Collection[str]:
        return {tag.language for tag in self.tags.values() if tag}

    def bind(self, policy: Policy, name: str) -> Selector:
        return _GuessSelector(self, policy, name)


def _tag(spelling: str) -> Tag | None:
    # A spelling that is no known language, such as a private dialect's, stays as it is.
    tag = find_tag(spelling) or Tag(spelling)
    return None if tag.language in _NOT_LANGUAGES else tag


class _GuessSelector(Selector):
    def __init__(self, adapter: Adapter, policy: Policy, name: str) -> None:
        self._name = name
        named = {spelling: tag for spelling, tag in adapter.tags.items() if tag}
        columns = {tag: column for column, tag in enumerate(dict.fromkeys(named.values()))}
        self._labels = [Label(*tag, name) for tag in columns]
        self._columns = dict.fromkeys([UNDETERMINED, *adapter.tags], NO_LABEL) | {
            spelling: columns[tag] for spelling, tag in named.items()
        }
        self._chooser = Chooser(self._labels, policy)

        backend: Any = adapter.backend
        self._backend = adapter.backend
        self._rank: Callable[[list[str]], Sequence[Sequence[Guess]]] | None
        self._rank = getattr(backend, "rank", None)
        # A language with several labels gets the sum of their scores, which takes a ranking.
        sums = self._rank is not None and len(named) > len(adapter.languages)
        self._best_guess_is_enough = policy.is_neutral and hasattr(backend, "predict") and not sums
        if policy.allowed is not None and hasattr(backend, "rank_among"):
            allowed = frozenset(name for name, tag in named.items() if policy.permits(tag.language))
            self._rank = lambda texts: backend.rank_among(texts, allowed)

    def select(self, batch: Batch, k: int) -> Detections:
        texts, scripts = prepare(batch)
        if not _DOTTED_SCRIPTS.isdisjoint(scripts):
            texts = list(map(_as_written, texts, scripts, batch.strings()))
        indices = np.full((len(texts), k), NO_LABEL, np.int32)
        confidences = np.zeros((len(texts), k))
        if readable := list(compress(texts, scripts)):
            found = self._choose(readable, k)
            rows = slice(None) if len(readable) == len(texts) else list(map(bool, scripts))
            indices[rows] = found.indices.reshape(-1, k)
            confidences[rows] = found.confidences.reshape(-1, k)
        return self._with_scripts(indices, confidences, scripts)

    def select_one(self, text: str) -> Detection:
        if not self._best_guess_is_enough:
            return super().select_one(text)
        cleaned, script = prepare_one(text)
        if not script:
            return NO_ANSWER
        (guess,) = self._ask(self._backend.predict, [_as_written(cleaned, script, text)])
        try:
            spelling, confidence = guess
            column, confidence = self._columns[spelling], float(confidence)
        except (KeyError, TypeError, ValueError):
            return super().select_one(text)  # `select` says what is wrong with it
        if column == NO_LABEL:
            return NO_ANSWER
        if not 0 <= confidence <= 1:
            return super().select_one(text)
        return Detection(_with_script(self._labels[column], script), confidence)

    def _choose(self, texts: list[str], k: int) -> Detections:
        if k == 1 and self._best_guess_is_enough:
            columns, confidences = self._read(self._ask(self._backend.predict, texts))
            return Detections(self._labels, columns, confidences * (columns != NO_LABEL))
        if self._rank:
            rankings = self._ask(self._rank, texts)
        else:
            rankings = [[guess] for guess in self._ask(self._backend.predict, texts)]
        return self._chooser.choose(self._probabilities(rankings), k)

    def _ask(
        self, method: Callable[[list[str]], Sequence[_Answer]], texts: list[str]
    ) -> list[_Answer]:
        answers = list(method(texts))
        if len(answers) != len(texts):
            raise BackendError(
                f"Backend {self._name!r} gave {len(answers)} answers for {len(texts)} texts. "
                "It must give one for each text, ('und', 0.0) if it has none."
            )
        return answers

    def _read(self, guesses: Sequence[Guess]) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        try:
            columns = np.array([self._columns[spelling] for spelling, _ in guesses], np.int32)
            confidences = np.fromiter(map(itemgetter(1), guesses), np.float64, len(guesses))
        except KeyError as error:
            raise BackendError(
                f"Backend {self._name!r} answered {error}, which is not among its `languages`."
            ) from None
        except (TypeError, ValueError) as error:
            raise BackendError(
                f"Backend {self._name!r} must answer with (language, confidence) pairs: {error}."
            ) from error
        if not ((confidences >= 0) & (confidences <= 1)).all():
            raise BackendError(f"Backend {self._name!r} gave a confidence outside 0 to 1.")
        return columns, confidences

    def _probabilities(self, rankings: Sequence[Sequence[Guess]]) -> NDArray[np.float64]:
        columns, confidences = self._read(list(chain.from_iterable(rankings)))
        rows = np.repeat(np.arange(len(rankings)), list(map(len, rankings)))
        table = np.zeros((len(rankings), len(self._labels) + 1))
        np.add.at(table, (rows, columns), confidences)
        table, no_language = table[:, :NO_LABEL], table[:, NO_LABEL]
        table[no_language > table.max(axis=1)] = 0
        # Languages that the backend left out share what remains. Only a prior can make one of
        # them a candidate: nothing else tells them apart.
        if (favoured := self._chooser.odds > 1).any():
            unnamed = table == 0
            share = np.maximum(1 - table.sum(axis=1), 0) / np.maximum(unnamed.sum(axis=1), 1)
            share = np.minimum(share, table.max(axis=1))
            table += (unnamed & favoured) * share[:, None]
        return table

    def _with_scripts(
        self,
        indices: NDArray[np.int32],
        confidences: NDArray[np.float64],
        scripts: list[str | None],
    ) -> Detections:
        seen = {script: number for number, script in enumerate(dict.fromkeys(scripts))}
        numbers = np.fromiter(map(seen.__getitem__, scripts), np.int32, len(scripts))
        answered = indices != NO_LABEL
        keys = (indices * len(seen) + numbers[:, None])[answered]
        pairs, indices[answered] = np.unique(keys, return_inverse=True)
        names = list(seen)
        labels = [
            _with_script(self._labels[pair // len(seen)], names[pair % len(seen)])
            for pair in pairs.tolist()
        ]
        return Detections(labels, indices.ravel(), confidences.ravel())


def _as_written(cleaned: str, script: str | None, original: str) -> str:
    """Join the letters that cleaning split. Other models learnt them as they are typed.

    LangID knows Assamese by its one-character YYA, and calls the same text Bengali without it.
    """
    if script in _DOTTED_SCRIPTS:
        for letter in set(re.findall(_DOTTED_LETTER, original)):
            cleaned = cleaned.replace(unicodedata.normalize("NFC", letter), letter)
    return cleaned


def _with_script(label: Label, script: str | None) -> Label:
    """Give an answer its text's script, unless the backend named one."""
    language, named, backend, *_ = label
    return Label(language, written_script(language, named or script), backend)
