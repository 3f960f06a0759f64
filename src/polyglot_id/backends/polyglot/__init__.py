"""The default model behind the backend interface."""

from __future__ import annotations

import struct
from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numba import typeof, types

from polyglot_id.backend import ArrayBackend, Selector
from polyglot_id.backends.polyglot.classify import classify_all, classify_one
from polyglot_id.backends.polyglot.model import Model
from polyglot_id.backends.polyglot.plan import SPANS, Plan, room
from polyglot_id.backends.polyglot.segments import BLOCK_CHARACTERS, find_spans
from polyglot_id.languages import UNDETERMINED
from polyglot_id.policy import Policy
from polyglot_id.results import NO_LANGUAGE, Detection, Detections, Span
from polyglot_id.text.batch import Batch, encode
from polyglot_id.weights import ModelSource, find_file

BUNDLED = Path(__file__).parents[2] / "data" / "polyglot.safetensors"

_BREAKS = ("<", "\n", ". ", "。", " ")
_SPAN = struct.Struct("4d")


@cache
def _bundled_model() -> Model:
    return Model.load(BUNDLED, shared=True)


@cache
def _direct(dispatcher: Any) -> Callable[[int, int, bytes], Any]:
    """A kernel's compiled function: Numba's dispatcher takes microseconds to type `bytes`."""
    compiled: Callable[..., Any] = dispatcher.compile((types.int64, types.int64, typeof(b"")))
    return compiled


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """Parts of `text` that the span kernel can hold, each with its offset."""
    start = 0
    while len(text) - start > BLOCK_CHARACTERS:
        limit = start + BLOCK_CHARACTERS
        # Cut where it does least harm: before a tag, or after a line, a sentence or a word.
        breaks = (text.rfind(mark, limit - BLOCK_CHARACTERS // 2, limit) for mark in _BREAKS)
        end = next((place for place in breaks if place >= 0), limit)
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
        self._answers = (*plan.labels, NO_LANGUAGE)

    def select(self, batch: Batch, k: int) -> Detections:
        labels = np.empty((len(batch), k), np.int32)
        confidences = np.empty((len(batch), k))
        classify_all(self._address, room.address, *batch.utf8(), labels, confidences)
        return Detections(self._plan.labels, labels.ravel(), confidences.ravel())

    def select_one(self, text: str) -> Detection:
        utf8 = text.encode("utf-8", "surrogatepass")
        label, confidence = _direct(classify_one)(self._address, room.address, utf8)
        return Detection(self._answers[label], confidence)

    def spans(self, text: str) -> list[Span]:
        spans = []
        for offset, block in _blocks(text):
            count = _direct(find_spans)(self._address, room.address, encode(block))
            written = room.memory[SPANS : SPANS + count * _SPAN.size]
            for start, end, label, sure in _SPAN.iter_unpack(written):
                language, script, _ = self._answers[int(label)]
                spans.append(Span(offset + int(start), offset + int(end), language, script, sure))
        return spans
