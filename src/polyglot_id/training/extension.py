"""The model that a run builds on, and what the run gained over it."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

from polyglot_id._core.registry import DEFAULT_BACKEND
from polyglot_id.datasets import Labelled
from polyglot_id.detector import Detector
from polyglot_id.errors import ModelError
from polyglot_id.evaluation import Scores
from polyglot_id.evaluation.metrics import gold_codes, score
from polyglot_id.models.words.additions import BUNDLED_NAME, Additions, holds_additions
from polyglot_id.models.words.backend import BUNDLED, base_of, bundled_model
from polyglot_id.models.words.format import Model
from polyglot_id.training.split import Split
from polyglot_id.weights import ModelSource, find_file

_MOST_LOOKALIKES = 3


@dataclass(frozen=True)
class Extension:
    """What a run with `base=` started from.

    Attributes:
        base: `polyglot` for the default model, or `own` for a model that the file has a copy of.
        checksum: That model's, in hexadecimal.
        scores: Of the test part, before the data was learnt.
        taken_for: For each new language, the commonest earlier answers and their shares.
    """

    base: str
    checksum: str
    scores: Scores
    taken_for: dict[str, dict[str, float]]

    def lookalikes(self) -> dict[str, str]:
        """`taken_for`, as people read it."""
        return {
            language: ", ".join(f"{code} {share:.0%}" for code, share in shares.items())
            for language, shares in self.taken_for.items()
        }

    def to_dict(self) -> dict[str, Any]:
        """Its part of `report.json`."""
        return {"scores": self.scores.to_dict(), "taken_for": self.taken_for}


class Base:
    """It is loaded at once, since the run may replace it."""

    def __init__(self, backend: str, source: ModelSource) -> None:
        if backend != DEFAULT_BACKEND:
            raise ValueError(f"Only polyglot can build on a base. Train {backend} without one.")
        path = BUNDLED if source == BUNDLED_NAME else find_file(source)
        self.additions = Additions(None)
        if holds_additions(path):
            self.additions = Additions.load(path)
        elif path != BUNDLED and (model := Model.load(path)).checksum != bundled_model().checksum:
            if not model.settings.gate:
                raise ModelError(
                    f"{source} was trained by release 0.2.0, whose models can't be added to. "
                    "Train it again from its data, or use the base `polyglot`."
                )
            self.additions = Additions(model.checksum, own_base=model)
        self._detector = Detector(backend, model=None if path == BUNDLED else path)

    def compare(self, parts: Split) -> Extension:
        detect, known = self._detector.detect_batch, self._detector.languages
        data, test = Labelled.concat(parts), parts.test
        gold = gold_codes(data.labels)
        answers = {language: Counter[str]() for language in sorted(set(gold) - set(known))}
        for language, answer in zip(gold, detect(data.texts).languages, strict=True):
            if language in answers:
                answers[language][answer] += 1
        taken_for = {
            language: {code: n / own.total() for code, n in own.most_common(_MOST_LOOKALIKES)}
            for language, own in answers.items()
        }
        scores = score(test.texts, test.labels, detect(test.texts), known)
        checksum = f"{base_of(self.additions).checksum:08x}"
        return Extension(self.additions.base_name, checksum, scores, taken_for)
