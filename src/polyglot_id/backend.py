"""What a backend is. `docs/writing-a-backend.md` is the guide."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from typing import Protocol

from polyglot_id._core.policy import Policy
from polyglot_id._text.batch import BATCH_ROWS, Batch, StringBatch
from polyglot_id.results import Detection, Detections, Span

Guess = tuple[str, float]
"""A language in any spelling (`und` for none), and a confidence from 0 to 1."""


class Backend(Protocol):
    """The least that a backend needs. It is given cleaned texts that have letters.

    A backend that can name runners-up also has `rank(texts)`, which returns a list of
    guesses for each text. `Detector` calls that when limits, priors or its `rank` need them.
    The guide lists the other optional members.
    """

    @property
    def languages(self) -> Collection[str]:
        """The languages that it can answer with, in any usual spelling."""

    def predict(self, texts: list[str]) -> Sequence[Guess]:
        """One of `languages` and a confidence for each text, or `("und", 0.0)`."""


class Selector(ABC):
    """A backend bound to a policy. It must be safe to call from several threads."""

    batch_rows = BATCH_ROWS
    """The most texts that `select` is given at once."""
    least_threads = 1
    """A GPU asks for more, so that one batch is prepared while another is on the card."""

    @abstractmethod
    def select(self, batch: Batch, k: int) -> Detections:
        """The `k` best languages of each text, text after text, padded with `und`."""

    def select_one(self, text: str) -> Detection:
        """The best language of one text. Override it if there is a quicker way."""
        return self.select(StringBatch([text]), 1)[0]

    def rank_one(self, text: str, k: int) -> list[Detection]:
        """Likewise, up to `k` of the best, and no `und`."""
        return list(filter(None, self.select(StringBatch([text]), k)))

    def spans(self, text: str) -> Iterable[Span] | None:
        """The spans of a text of any length, or None to get them sentence by sentence.

        Neighbours in the same language are joined afterwards.
        """
        return None


class ArrayBackend(ABC):
    """A backend that works on whole columns, with no Python object for each text."""

    @property
    @abstractmethod
    def languages(self) -> Collection[str]:
        """The codes that it can answer with, in our spelling."""

    @abstractmethod
    def bind(self, policy: Policy, name: str) -> Selector:
        """Prepare to answer under `policy`, with labels that name the backend `name`."""
