"""A user's candidate limits and priors, and how they act on any backend's scores."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from polyglot_id.errors import UnknownNameError
from polyglot_id.languages import (
    UNDETERMINED,
    answering_codes,
    covered_codes,
    language_name,
    parse_tag,
)
from polyglot_id.results import NO_LABEL, Detections, Label

# An excluded language is never the answer, but it keeps these odds, so that a text which
# is plainly in it gets a low confidence rather than its nearest neighbour at 0.99.
EXCLUDED_ODDS = 0.01


@dataclass(frozen=True)
class Policy:
    """Which languages may be the answer (None for all), and what multiplies their odds.

    `codes` is the form of the answers. Only a selector that `writes_codes` has to read it.
    """

    allowed: frozenset[str] | None = None
    priors: Mapping[str, float] = field(default_factory=dict)
    codes: str | None = None

    @classmethod
    def parse(
        cls,
        languages: Iterable[str] | None,
        priors: Mapping[str, float] | None,
        known: Collection[str],
    ) -> Policy:
        """Check a user's `languages=` and `priors=` against the codes that a backend knows."""
        if not isinstance(priors, Mapping | None):
            raise TypeError(f"priors= takes a mapping such as {{'de': 5}}, not {priors!r}.")
        allowed = None
        if languages is not None:
            names = language_list(languages)
            allowed = frozenset(code for name in names for code in _resolve(name, known))
            if not allowed:
                raise ValueError("languages= names no language. Leave it out to allow them all.")
        odds: dict[str, float] = {}
        for name, prior in (priors or {}).items():
            if not (isinstance(prior, Real) and math.isfinite(prior) and prior > 0):
                raise ValueError(
                    f"The prior of {name!r} must be a number above 0, not {prior!r}. "
                    "To rule a language out, use languages=."
                )
            odds |= dict.fromkeys(_resolve(name, known), float(prior))
        return cls(allowed, odds)

    @property
    def is_neutral(self) -> bool:
        """Whether it leaves every answer as it is."""
        return self.allowed is None and not self.priors

    def permits(self, language: str) -> bool:
        """Whether `language` may be the answer."""
        return self.allowed is None or language in self.allowed

    def odds(self, language: str) -> float:
        """What multiplies the probability of `language`."""
        return self.priors.get(language, 1.0) if self.permits(language) else EXCLUDED_ODDS


def language_list(languages: Iterable[str]) -> tuple[str, ...]:
    """A user's `languages=`, which may not be one string."""
    if isinstance(languages, str):
        raise TypeError(f"languages= takes a list, such as [{languages!r}], not a string.")
    return tuple(languages)


def _resolve(spelling: str, known: Collection[str]) -> list[str]:
    code = spelling if spelling in known else parse_tag(spelling).language
    codes = answering_codes(str(code), known)  # `str`, for the spelling may be a detection
    if codes or code == UNDETERMINED:
        return codes
    groups = [group for group in known if code in covered_codes(group)]
    hint = f"Did you mean {groups[0]!r}?" if groups else "Detector.languages lists those it knows."
    raise UnknownNameError(
        f"This backend does not know {spelling!r} ({language_name(code)}). {hint}"
    )


class Chooser:
    """Applies a policy to a matrix of probabilities that has a column for each label."""

    def __init__(self, labels: Sequence[Label], policy: Policy) -> None:
        self.labels = labels
        self.odds = np.array([policy.odds(label.language) for label in labels])
        self.permitted = np.array([policy.permits(label.language) for label in labels])
        siblings: dict[str, list[int]] = {}
        for index, label in enumerate(labels):
            siblings.setdefault(label.language, []).append(index)
        self._siblings = [np.array(group) for group in siblings.values() if len(group) > 1]

    def choose(self, probabilities: NDArray[np.floating], k: int) -> Detections:
        """The `k` best languages of each row, row after row. A row of zeros is `und`.

        What a row lacks to sum to 1 is the chance of a language that has no column.
        """
        weighted = probabilities * self.odds
        elsewhere = np.maximum(1 - probabilities.sum(axis=1, dtype=np.float64), 0)
        weighted *= self.permitted / (weighted.sum(axis=1) + elsewhere)[:, None]
        rows = np.arange(len(weighted))
        for group in self._siblings:
            # A language answers once, through its likeliest label, with all its labels' mass.
            block = weighted[:, group]
            weighted[:, group] = 0
            weighted[rows, group[block.argmax(axis=1)]] = block.sum(axis=1)
        if k == 1:
            best = weighted.argmax(axis=1)[:, None]
        else:
            weighted = np.pad(weighted, ((0, 0), (0, max(k - len(self.labels), 0))))
            best = np.argsort(-weighted, axis=1, kind="stable")[:, :k]
        confidences = np.minimum(np.take_along_axis(weighted, best, axis=1).ravel(), 1)
        indices = np.where(confidences > 0, best.ravel(), NO_LABEL).astype(np.int32)
        return Detections(self.labels, indices, confidences)
