"""The measures of one set of answers, as `metrics.score` returns them."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from polyglot_id.errors import needs_extra

OTHER = "other"
"""The group of all languages but the main ones."""


@dataclass(frozen=True)
class LanguageScores:
    """One language against all the rest. `supported` is false if the backend lacks it."""

    texts: int
    precision: float
    recall: float
    f1: float
    false_positive_rate: float
    supported: bool = True


@dataclass(frozen=True)
class Confusion:
    """How many texts with this gold label got this answer."""

    gold: str
    answer: str
    texts: int


@dataclass(frozen=True)
class LengthBand:
    """Texts of `shortest` to `longest` characters. The last band has no upper limit."""

    shortest: int
    longest: int | None
    texts: int
    accuracy: float

    @property
    def name(self) -> str:
        return f"{self.shortest}+" if self.longest is None else f"{self.shortest}–{self.longest}"


@dataclass(frozen=True)
class CalibrationBin:
    """Answers of like confidence: their mean confidence, and the share that is right."""

    texts: int
    confidence: float
    accuracy: float


@dataclass(frozen=True)
class Mistake:
    """A wrong answer, with its row's number and the start of its text."""

    row: int
    text: str
    gold: str
    answer: str
    confidence: float


@dataclass(frozen=True)
class Scores:
    """Every measure of one set of answers. `macro_` ones are means over the gold languages.

    `languages` has each gold language, most frequent first. `other` pools all languages but
    the `main` ones. `confusions` has the right answers too, so it is the whole matrix.
    """

    texts: int
    errors: int
    unanswered: int
    accuracy: float
    macro_precision: float
    macro_recall: float
    macro_f1: float
    false_positive_rate: float
    calibration_error: float
    main: tuple[str, ...]
    languages: dict[str, LanguageScores]
    other: LanguageScores
    confusions: list[Confusion]
    by_length: list[LengthBand]
    calibration: list[CalibrationBin]
    worst_errors: list[Mistake]

    @property
    def groups(self) -> dict[str, LanguageScores]:
        """The main languages, then `other` if any text is in it."""
        groups = {code: self.languages[code] for code in self.main}
        return groups | {OTHER: self.other} if self.other.texts else groups

    @property
    def unsupported(self) -> list[str]:
        """The gold languages that the backend lacks."""
        return [code for code, scores in self.languages.items() if not scores.supported]

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for `json.dump`."""
        return dataclasses.asdict(self)

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Scores:
        """Read what `to_dict` gave."""
        with needs_extra("evaluate"):
            import msgspec

        return msgspec.convert(saved, cls)
