"""Lift a backend that only has `predict` to the interface that `Detector` drives."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import compress
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from polyglot_id.backend import ArrayBackend, Backend, Guess, Selector
from polyglot_id.errors import BackendError
from polyglot_id.languages import UNDETERMINED, Tag, find_tag
from polyglot_id.policy import Chooser, Policy
from polyglot_id.results import NO_LABEL, Detections, Label
from polyglot_id.text.batch import Batch

_Answer = TypeVar("_Answer")


class Adapter(ArrayBackend):
    def __init__(self, backend: Backend) -> None:
        languages = getattr(backend, "languages", None)
        if not languages or isinstance(languages, str) or not hasattr(backend, "predict"):
            raise BackendError(
                f"{type(backend).__name__} is not a backend: it needs `languages`, "
                "a collection of codes, and a method `predict(texts)`."
            )
        self.backend = backend
        # A spelling that is no known language, such as a private dialect's, stays as it is.
        self.tags = {spelling: find_tag(spelling) or Tag(spelling) for spelling in languages}

    @property
    def languages(self) -> Collection[str]:
        return {tag.language for tag in self.tags.values()} - {UNDETERMINED}

    def bind(self, policy: Policy, name: str) -> Selector:
        return _GuessSelector(self, policy, name)


class _GuessSelector(Selector):
    def __init__(self, adapter: Adapter, policy: Policy, name: str) -> None:
        self._backend = adapter.backend
        self._name = name
        self._policy = policy
        tags = [tag for tag in dict.fromkeys(adapter.tags.values()) if tag.language != UNDETERMINED]
        self._labels = [Label(*tag, name) for tag in tags]
        columns = {tag: column for column, tag in enumerate(tags)}
        self._columns = {UNDETERMINED: NO_LABEL} | {
            spelling: columns.get(tag, NO_LABEL) for spelling, tag in adapter.tags.items()
        }
        self._chooser = Chooser(self._labels, policy)

    def select(self, batch: Batch, k: int) -> Detections:
        from polyglot_id.text.clean import clean  # loads Numba

        texts, scripts = clean(batch)
        indices = np.full((len(texts), k), NO_LABEL, np.int32)
        confidences = np.zeros((len(texts), k))
        if rows := list(compress(range(len(texts)), scripts)):
            found = self._ask(list(compress(texts, scripts)), k)
            indices[rows] = found.indices.reshape(-1, k)
            confidences[rows] = found.confidences.reshape(-1, k)
        return self._with_scripts(indices, confidences, scripts)

    def _ask(self, texts: list[str], k: int) -> Detections:
        if k == 1 and self._policy.is_neutral:
            guesses = self._one_each(self._backend.predict(texts), texts)
            return Detections(self._labels, *self._read(guesses))
        if rank := getattr(self._backend, "rank", None):
            rankings = self._one_each(rank(texts), texts)
        else:
            rankings = [[guess] for guess in self._one_each(self._backend.predict(texts), texts)]
        return self._chooser.choose(self._probabilities(rankings), k)

    def _one_each(self, answers: Sequence[_Answer], texts: list[str]) -> list[_Answer]:
        answers = list(answers)
        if len(answers) != len(texts):
            raise BackendError(
                f"Backend {self._name!r} gave {len(answers)} answers for {len(texts)} texts. "
                "It must give one for each text, ('und', 0.0) if it has none."
            )
        return answers

    def _read(self, guesses: Sequence[Guess]) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        try:
            columns = np.array([self._columns[spelling] for spelling, _ in guesses], np.int32)
            confidences = np.array([confidence for _, confidence in guesses], np.float64)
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
        return columns, confidences * (columns != NO_LABEL)

    def _probabilities(self, rankings: Sequence[Sequence[Guess]]) -> NDArray[np.float64]:
        columns, confidences = self._read([guess for ranking in rankings for guess in ranking])
        rows = np.repeat(np.arange(len(rankings)), [len(ranking) for ranking in rankings])
        table = np.zeros((len(rankings), len(self._labels)))
        np.add.at(table, (rows, columns), confidences)
        # Languages that the backend left out share what remains. Only a prior can make one of
        # them a candidate: nothing else tells them apart.
        unnamed = table == 0
        share = np.maximum(1 - table.sum(axis=1), 0) / np.maximum(unnamed.sum(axis=1), 1)
        share = np.minimum(share, table.max(axis=1))
        table += (unnamed & (self._chooser.odds > 1)) * share[:, None]
        return table

    def _with_scripts(
        self,
        indices: NDArray[np.int32],
        confidences: NDArray[np.float64],
        scripts: list[str | None],
    ) -> Detections:
        """Give each answer its text's script, unless the backend named one."""
        seen = {script: number for number, script in enumerate(dict.fromkeys(scripts))}
        numbers = np.fromiter(map(seen.__getitem__, scripts), np.int32, len(scripts))
        answered = indices != NO_LABEL
        keys = (indices * len(seen) + numbers[:, None])[answered]
        pairs, indices[answered] = np.unique(keys, return_inverse=True)
        labels, names = [], list(seen)
        for pair in pairs.tolist():
            language, script, backend = self._labels[pair // len(seen)]
            labels.append(Label(language, script or names[pair % len(seen)], backend))
        return Detections(labels, indices.ravel(), confidences.ravel())
