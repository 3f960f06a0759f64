"""The default model behind the backend interface."""

from __future__ import annotations

import struct
from collections.abc import Collection, Iterator
from functools import cache
from itertools import chain, starmap
from pathlib import Path

import numpy as np

from polyglot_id._core.policy import Policy
from polyglot_id._text.batch import Batch, encode
from polyglot_id._text.pages import blank_tags
from polyglot_id.backend import ArrayBackend, Selector
from polyglot_id.languages import UNDETERMINED
from polyglot_id.models.words.classify import classify, classify_one
from polyglot_id.models.words.layout import MAX_LABELS
from polyglot_id.models.words.model import Model
from polyglot_id.models.words.plan import Plan
from polyglot_id.models.words.room import (
    RANKED_CONFIDENCES,
    RANKED_LABELS,
    SPANS,
    room,
)
from polyglot_id.models.words.segments import BLOCK_CHARACTERS, find_spans
from polyglot_id.results import NO_LABEL, NO_LANGUAGE, Detection, Detections, Span
from polyglot_id.weights import ModelSource, find_file

BUNDLED = Path(__file__).parents[2] / "data" / "polyglot.safetensors"

_BREAKS = ("\n", ". ", "。", " ")
_new = tuple.__new__  # twice as quick as a named tuple's own
_SPAN = struct.Struct("3qd")


@cache
def _bundled_model() -> Model:
    return Model.load(BUNDLED, shared=True)


@cache
def _ranking(k: int) -> struct.Struct:
    return struct.Struct(f"={k}i{RANKED_CONFIDENCES - RANKED_LABELS - 4 * k}x{k}d")


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """Parts of a long text that the span kernel can hold, each with its offset."""
    if "</" in text:
        text = blank_tags(text)
    start = 0
    while len(text) - start > BLOCK_CHARACTERS:
        limit = start + BLOCK_CHARACTERS
        # Cut where it does least harm: at the end of a line, a sentence or a word.
        breaks = (text.rfind(mark, limit - BLOCK_CHARACTERS // 2, limit) for mark in _BREAKS)
        end = next((place + 1 for place in breaks if place >= 0), limit)
        yield start, text[start:end]
        start = end
    yield start, text[start:]


class Polyglot(ArrayBackend):
    """`model` is a file, folder or Hub repository that `polyglot-id train polyglot` made."""

    def __init__(self, model: ModelSource | None = None, revision: str | None = None) -> None:
        path = find_file(model, revision, bundled=BUNDLED)
        self._model = _bundled_model() if model is None else Model.load(path)

    @property
    def languages(self) -> Collection[str]:
        known = {label.language for script in self._model.scripts for label in script.labels}
        return known - {UNDETERMINED}

    def bind(self, policy: Policy, name: str) -> Selector:
        return KernelSelector(Plan(self._model, policy, name))


class KernelSelector(Selector):
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._address = plan.address
        self._classify_one = classify_one()
        self._answers = (*plan.labels, NO_LANGUAGE)

    def select(self, batch: Batch, k: int) -> Detections:
        labels, confidences = np.empty(len(batch) * k, np.int32), np.empty(len(batch) * k)
        classify(self._address, room.address, *batch.utf8(), k, labels, confidences)
        return Detections(self._plan.labels, labels, confidences)

    def select_one(self, text: str) -> Detection:
        utf8 = text.encode("utf-8", "surrogatepass")
        label, confidence = self._classify_one(self._address, room.address, 1, utf8)
        return Detection(self._answers[label], confidence)

    def rank_one(self, text: str, k: int) -> list[Detection]:
        k = min(k, MAX_LABELS)
        self._classify_one(self._address, room.address, k, encode(text))
        ranking = _ranking(k).unpack_from(room.memory, RANKED_LABELS)
        return [
            Detection(self._answers[label], confidence)
            for label, confidence in zip(ranking, ranking[k:], strict=False)
            if label != NO_LABEL
        ]

    def spans(self, text: str) -> list[Span]:
        if len(text) <= BLOCK_CHARACTERS:
            return self._block_spans(0, text)
        return list(chain.from_iterable(starmap(self._block_spans, _blocks(text))))

    def _block_spans(self, offset: int, block: str) -> list[Span]:
        count = find_spans()(
            self._address, room.address, offset, block.encode("utf-8", "surrogatepass")
        )
        spans: list[Span] = []
        place = SPANS
        while len(spans) < count:
            start, end, label, sure = _SPAN.unpack_from(room.memory, place)
            language, script, _ = self._answers[label]
            spans.append(_new(Span, (start, end, language, script, sure)))
            place += _SPAN.size
        return spans
