"""What a backend is. `docs/writing-a-backend.md` is the guide."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.hints import HAN_FORMS, Hint
from polyglot_id._core.policy import Policy
from polyglot_id._core.reweighing import CANDIDATES, reweigh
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
    writes_codes = False
    """Whether its labels and spans follow `Policy.codes`. If not, they are translated for it."""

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

    def hinted(self, hint: Hint) -> Selector:
        """A selector that answers under `hint`. Override it if there is a quicker way.

        It is called for each new hint, so it should be cheap, and share this selector's labels.
        """
        return Reweighing(self, hint)


class Reweighing(Selector):
    """Answers under a hint by weighing another selector's ranking again."""

    def __init__(self, plain: Selector, hint: Hint) -> None:
        self._plain, self.hint = plain, hint
        self.batch_rows, self.least_threads = plain.batch_rows, plain.least_threads

    def select(self, batch: Batch, k: int) -> Detections:
        """The `k` best languages of each text, under the hint."""
        return self.select_each(batch, [self.hint], np.zeros(len(batch), np.intp), k)

    def select_each(
        self, batch: Batch, hints: Sequence[Hint], numbers: NDArray[np.intp], k: int
    ) -> Detections:
        """As `select`, but text `i` is under `hints[numbers[i]]`."""
        return reweigh(batch, self._plain.select(batch, max(k, CANDIDATES)), hints, numbers, k)

    def spans(self, text: str) -> Iterable[Span] | None:
        """The same stretches, each of which the hint may tip."""
        spans = self._plain.spans(text)
        return None if spans is None else (self._tipped(span, text) for span in spans)

    def _tipped(self, span: Span, text: str) -> Span:
        found = self.select_one(text[span.start : span.end])
        language, script = found._label[:2]
        if script != span.script and script == self.hint.chinese and span.script in HAN_FORMS:
            return span._replace(language=found.language, script=script)
        if found.language != span.language and language in dict(self.hint.weights):
            return Span(span.start, span.end, found.language, script, found.confidence)
        return span


class ArrayBackend(ABC):
    """A backend that works on whole columns, with no Python object for each text."""

    @property
    @abstractmethod
    def languages(self) -> Collection[str]:
        """The codes that it can answer with, in our spelling."""

    @abstractmethod
    def bind(self, policy: Policy, name: str) -> Selector:
        """Prepare to answer under `policy`, with labels that name the backend `name`."""
