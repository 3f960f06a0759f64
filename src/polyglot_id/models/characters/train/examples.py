"""Labelled texts as the character models learn from it: cleaned texts and class numbers."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.inputs import batches
from polyglot_id._text.clean import clean
from polyglot_id.datasets import Labelled
from polyglot_id.languages import UNDETERMINED, Tag

# A few stray or mislabelled texts don't make their script one that the model knows.
_LEAST_SCRIPT_SHARE = 0.02


class Part(NamedTuple):
    texts: list[str]
    scripts: list[str | None]
    targets: NDArray[np.int64]


@dataclass(frozen=True)
class Examples:
    classes: list[Tag]
    train: Part
    validation: Part

    @classmethod
    def of(cls, train: Labelled, validation: Labelled) -> Examples:
        classes = sorted(set(train.tags()), key=lambda tag: (tag.language, tag.script or ""))
        return cls(classes, _part(train, classes), _part(validation, classes))

    def scripts(self) -> list[str]:
        """The scripts that one of the languages is written in."""
        sizes = np.bincount(self.train.targets)
        counts = Counter(zip(self.train.targets.tolist(), self.train.scripts, strict=True))
        common = {
            script
            for (number, script), count in counts.items()
            if count >= _LEAST_SCRIPT_SHARE * sizes[number]
            and self.classes[number].language != UNDETERMINED
        }
        return sorted(filter(None, common))


def cleaned(texts: list[str]) -> tuple[list[str], list[str | None]]:
    """The texts as a model reads them, and the main script of each."""
    parts = [clean(batch) for batch in batches(texts)]
    return [t for each, _ in parts for t in each], [s for _, each in parts for s in each]


def _part(data: Labelled, classes: list[Tag]) -> Part:
    numbers = {tag: number for number, tag in enumerate(classes)}
    return Part(*cleaned(data.texts), np.array([numbers[tag] for tag in data.tags()], np.int64))
