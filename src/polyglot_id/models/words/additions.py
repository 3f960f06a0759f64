"""What a user's data taught on top of a base model, and the safetensors file that holds it.

Nothing in a lesson refers to a place in the base's tables, so it applies to later weights too.
"""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core import container
from polyglot_id._native.memory import CACHE_LINE
from polyglot_id._text.characters import script_kind
from polyglot_id.languages import UNDETERMINED
from polyglot_id.models.words import format as whole
from polyglot_id.models.words.format import Model, ProfileLabel, require
from polyglot_id.models.words.profiles import GRAM_ROWS, MOST_WEIGHT

BUNDLED_NAME, OWN_NAME = "polyglot", "own"
MOST_LESSONS = 4000  # a table of profiles has room for these

FORMAT = container.Format(
    key="polyglot_id.additions",
    version=1,
    foreign=whole.FORMAT.foreign,
    remedy=whole.FORMAT.remedy,
    covered=whole.FORMAT.covered,
    alignment=CACHE_LINE,
)
_DTYPES = {"keys": np.int64, "counts": np.float32, "weights": np.uint8, "grams": np.uint8}


class Lesson(NamedTuple):
    """All that was taught of one label."""

    label: ProfileLabel
    crowding: dict[str, float]  # added to that of the columns that it is taken for, by language
    keys: NDArray[np.int64]  # of its words
    counts: NDArray[np.float32]  # how often each was used
    weights: NDArray[np.uint8]  # of each in its profile, or 0
    grams: NDArray[np.uint8]

    @property
    def kind(self) -> int:
        return script_kind(self.label.script)


@dataclass(frozen=True)
class Additions:
    """The bundled model is only named. Any other base is `own_base`, and lies in the same file."""

    base_checksum: int | None
    lessons: tuple[Lesson, ...] = ()
    own_base: Model | None = None

    @property
    def base_name(self) -> str:
        return OWN_NAME if self.own_base else BUNDLED_NAME

    def save(self, path: Path) -> None:
        content, tensors = self.own_base.stored() if self.own_base else ({}, {})
        for number, lesson in enumerate(self.lessons):
            for name in _DTYPES:  # bytes are written last, and so leave a base's tables aligned
                tensors[f"lessons.{number}.{name}"] = getattr(lesson, name).view(np.uint8)
        base = {"name": self.base_name, "checksum": self.base_checksum, **content}
        lessons = [(lesson.label, lesson.crowding) for lesson in self.lessons]
        FORMAT.save(path, {"base": base, "lessons": lessons}, tensors)

    @classmethod
    def load(cls, path: Path) -> Additions:
        with FORMAT.open(path) as contents:
            base, rows = contents.header["base"], contents.header["lessons"]
            require(len(rows) <= MOST_LESSONS, "it has too many labels")
            lessons = (_read(number, row, contents.tensors) for number, row in enumerate(rows))
            is_own = base["name"] != BUNDLED_NAME
            own = Model.from_contents(contents._replace(header=base)) if is_own else None
            require(not own or own.settings.gate, "its base has no profiles")
            return cls(base["checksum"], tuple(lessons), own)


def holds_additions(path: Path) -> bool:
    with container.reporting_damage(path, FORMAT.remedy):
        return FORMAT.key in container.read(path, lambda _, keys: keys, shared=True).header


def _read(number: int, row: Any, tensors: container.Tensors) -> Lesson:
    label, crowding = ProfileLabel(*row[0]), dict(row[1])
    arrays = {name: tensors[f"lessons.{number}.{name}"].view(_DTYPES[name]) for name in _DTYPES}
    lesson = Lesson(label, crowding, **arrays)
    for name, array in arrays.items():
        shape = (GRAM_ROWS if name == "grams" else lesson.keys.size,)
        require(array.shape == shape, "a table has the wrong shape")
    is_named = isinstance(label.language, str) and label.language != UNDETERMINED
    require(is_named and lesson.kind, "a label has no language or no script")
    is_finite = np.isfinite([*label[2:], *crowding.values()]).all()
    require(is_finite and 0 <= label.size < 100, "a label is out of range")
    is_counted = (np.isfinite(lesson.counts) & (lesson.counts > 0)).all()
    heaviest = max(lesson.weights.max(), lesson.grams.max())
    require(is_counted and heaviest <= MOST_WEIGHT, "a weight is out of range")
    return lesson
