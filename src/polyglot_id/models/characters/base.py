"""From a character model's probabilities to a detector's answers."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.container import reporting_damage
from polyglot_id._core.policy import Chooser, Policy
from polyglot_id._text.batch import Batch, Utf8
from polyglot_id._text.characters import HAN, SCRIPT_NAMES
from polyglot_id._text.clean import clean_utf8
from polyglot_id._text.han import han_script
from polyglot_id.backend import ArrayBackend, Selector
from polyglot_id.languages import UNDETERMINED, Tag, written_script
from polyglot_id.models.characters.alphabet import Runs
from polyglot_id.models.characters.saved import FORMAT, SavedModel
from polyglot_id.results import NO_LABEL, Detections, Label
from polyglot_id.weights import ModelSource, find_file

_DATA = Path(__file__).parents[2] / "data"
_HAN = "Hani"
_HAN_FORMS = ("Hans", "Hant")
# A GPU's cost for each call is high, and it would idle while one thread cleaned the next batch.
# On an H100, charcnn and bilstm ran 2.5 times as fast as with 8,192 rows and one thread.
_GPU_BATCH_ROWS, _GPU_THREADS = 16_384, 4
# The odds at which a text is `und`. Below them it keeps its best guess, with a low confidence.
# At 9, naive-bayes refused 0.14% more of the texts in its own languages.
_OTHER_LANGUAGE_ODDS = 99


class CharacterBackend(ArrayBackend):
    name: ClassVar[str]
    on_gpu = False

    def __init__(self, model: ModelSource | None = None, revision: str | None = None) -> None:
        path = find_file(model, revision, bundled=_DATA / f"{self.name}.safetensors")
        self.model = SavedModel.load(path, self.name)
        with reporting_damage(path, FORMAT.remedy):
            self._prepare(self.model)

    @abstractmethod
    def _prepare(self, model: SavedModel) -> None:
        """Get ready to answer. Raises ValueError if the tensors don't fit the description."""

    @abstractmethod
    def probabilities(self, runs: Runs) -> NDArray[np.floating]:
        """A row for each of one or more texts, and a column for each class."""

    @property
    def languages(self) -> Collection[str]:
        return {tag.language for tag in self.model.classes} - {UNDETERMINED}

    def bind(self, policy: Policy, name: str) -> Selector:
        return _CharacterSelector(self, policy, name)


class _CharacterSelector(Selector):
    def __init__(self, backend: CharacterBackend, policy: Policy, name: str) -> None:
        self._backend = backend
        self._is_other = np.array([tag.language == UNDETERMINED for tag in backend.model.classes])
        self._other_odds = policy.odds(UNDETERMINED)  # `languages=` makes `und` less likely
        classes = [tag for tag in backend.model.classes if tag.language != UNDETERMINED]
        scripts = set(backend.model.scripts)
        # Classes such as zh-Hant tell the forms of Han apart. Without them, the characters must.
        self._reads_forms = _HAN in scripts and not any(t.script in _HAN_FORMS for t in classes)
        if self._reads_forms:
            scripts = scripts - {_HAN} | set(_HAN_FORMS)
        self._scripts: dict[str | None, int] = {s: i for i, s in enumerate(sorted(scripts))}
        self._script_of_kind = np.array([self._scripts.get(s, -1) for s in SCRIPT_NAMES], np.int32)
        self._chooser = Chooser([Label(*tag, name) for tag in classes], policy)
        self._labels = [_label(tag, script, name) for tag in classes for script in self._scripts]
        if backend.on_gpu:
            self.batch_rows, self.least_threads = _GPU_BATCH_ROWS, _GPU_THREADS

    def select(self, batch: Batch, k: int) -> Detections:
        (data, starts, ends), kinds = clean_utf8(batch)
        scripts = self._script_of_kind[kinds]
        if self._reads_forms:
            for row in np.flatnonzero(kinds == HAN):
                text = str(data[starts[row] : ends[row]].data, "utf-8", "replace")
                scripts[row] = self._scripts[han_script(text)]
        known = scripts >= 0
        probabilities = np.zeros((len(batch), len(self._chooser.labels)))
        if known.any():
            runs = self._backend.model.alphabet.encode(Utf8(data, starts[known], ends[known]))
            probabilities[known] = self._of_languages(self._backend.probabilities(runs))
        chosen = self._chooser.choose(probabilities, k)
        indices = chosen.indices * len(self._scripts) + scripts.repeat(k)
        indices[chosen.indices == NO_LABEL] = NO_LABEL
        return Detections(self._labels, indices, chosen.confidences)

    def _of_languages(self, probabilities: NDArray[np.floating]) -> NDArray[np.floating]:
        """The columns of the model's own languages, all 0 for a text that is in another.

        What the other columns held is missing from a row's sum, and so lowers its confidence.
        """
        own = probabilities[:, ~self._is_other]
        other = probabilities[:, self._is_other].sum(axis=1) * self._other_odds
        is_answered = other <= _OTHER_LANGUAGE_ODDS * (own @ self._chooser.odds)
        own[~is_answered] = 0
        return own


def _label(tag: Tag, script: str | None, backend: str) -> Label:
    """An answer has its text's script. Which form of Han that is, the class knows best."""
    if tag.script in _HAN_FORMS and script == _HAN:
        script = tag.script
    return Label(tag.language, written_script(tag.language, script), backend)
