"""From a character model's probabilities to a detector's answers."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection
from itertools import compress
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from polyglot_id.backend import ArrayBackend, Selector
from polyglot_id.backends.characters.alphabet import Runs
from polyglot_id.backends.characters.saved import SavedModel, damaged
from polyglot_id.languages import Tag
from polyglot_id.policy import Chooser, Policy
from polyglot_id.results import NO_LABEL, Detections, Label
from polyglot_id.text.batch import Batch
from polyglot_id.text.clean import clean
from polyglot_id.text.han import han_script
from polyglot_id.weights import ModelSource, find_file

_DATA = Path(__file__).parents[2] / "data"
_HAN = "Hani"
_HAN_FORMS = ("Hans", "Hant")


class CharacterBackend(ArrayBackend):
    name: ClassVar[str]

    def __init__(self, model: ModelSource | None = None, revision: str | None = None) -> None:
        path = find_file(model, revision, bundled=_DATA / f"{self.name}.safetensors")
        self.model = SavedModel.load(path, self.name)
        try:
            self._prepare(self.model)
        except (KeyError, ValueError) as error:
            raise damaged(path, error) from error

    @abstractmethod
    def _prepare(self, model: SavedModel) -> None:
        """Get ready to answer. Raises ValueError if the tensors don't fit the description."""

    @abstractmethod
    def probabilities(self, runs: Runs) -> NDArray[np.floating]:
        """A row for each of one or more texts, and a column for each class."""

    @property
    def languages(self) -> Collection[str]:
        return {tag.language for tag in self.model.classes}

    def bind(self, policy: Policy, name: str) -> Selector:
        return _CharacterSelector(self, policy, name)


class _CharacterSelector(Selector):
    def __init__(self, backend: CharacterBackend, policy: Policy, name: str) -> None:
        self._backend = backend
        classes, scripts = backend.model.classes, set(backend.model.scripts)
        # Classes such as zh-Hant tell the forms of Han apart. Without them, the characters must.
        self._reads_forms = _HAN in scripts and not any(t.script in _HAN_FORMS for t in classes)
        if self._reads_forms:
            scripts = scripts - {_HAN} | set(_HAN_FORMS)
        self._scripts: dict[str | None, int] = {s: i for i, s in enumerate(sorted(scripts))}
        self._chooser = Chooser([Label(*tag, name) for tag in classes], policy)
        self._labels = [_label(tag, script, name) for tag in classes for script in self._scripts]

    def select(self, batch: Batch, k: int) -> Detections:
        texts, found = clean(batch)
        if self._reads_forms:
            found = [han_script(t) if s == _HAN else s for t, s in zip(texts, found, strict=True)]
        numbers = {script: self._scripts.get(script, -1) for script in set(found)}
        scripts = np.fromiter(map(numbers.__getitem__, found), np.int32, len(found))
        known = scripts >= 0
        probabilities = np.zeros((len(texts), len(self._backend.model.classes)))
        if known.any():
            runs = self._backend.model.alphabet.encode(list(compress(texts, known.tolist())))
            probabilities[known] = self._backend.probabilities(runs)
        chosen = self._chooser.choose(probabilities, k)
        indices = chosen.indices * len(self._scripts) + scripts.repeat(k)
        indices[chosen.indices == NO_LABEL] = NO_LABEL
        return Detections(self._labels, indices, chosen.confidences)


def _label(tag: Tag, script: str | None, backend: str) -> Label:
    """An answer has its text's script. Which form of Han that is, the class knows best."""
    if tag.language == "ja" and script in (_HAN, *_HAN_FORMS):
        script = "Jpan"
    elif tag.script in _HAN_FORMS and script == _HAN:
        script = tag.script
    return Label(tag.language, script, backend)
