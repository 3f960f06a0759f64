"""The default model behind the backend interface."""

from __future__ import annotations

import struct
from collections.abc import Collection, Iterator
from functools import cache
from itertools import chain, starmap
from pathlib import Path

import numpy as np

from polyglot_id._core.hints import Hint
from polyglot_id._core.policy import Policy
from polyglot_id._native import library
from polyglot_id._text.batch import Batch, encode
from polyglot_id._text.limits import SPAN_CHARACTERS
from polyglot_id.backend import ArrayBackend, Selector
from polyglot_id.languages import UNDETERMINED
from polyglot_id.models.words.additions import Additions, holds_additions
from polyglot_id.models.words.bound_model import Binding
from polyglot_id.models.words.extending import extend
from polyglot_id.models.words.format import Model
from polyglot_id.results import Detection, Detections, Span
from polyglot_id.weights import ModelSource, find_file

BUNDLED = Path(__file__).parents[2] / "data" / "polyglot.safetensors"

_BREAKS = ("\n", ". ", "。", " ")
_new = tuple.__new__  # twice as quick as a named tuple's own
_spans_in = struct.Struct("3qd").iter_unpack  # `records.FoundSpan`


@cache
def bundled_model() -> Model:
    return Model.load(BUNDLED, shared=True)


def base_of(additions: Additions) -> Model:
    return additions.own_base or bundled_model()


def load_model(path: Path) -> Model:
    """From a whole model's file, or from one of additions."""
    if not holds_additions(path):
        return Model.load(path)
    additions = Additions.load(path)
    return extend(base_of(additions), additions.lessons)


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """Parts of a long text that the span kernel can hold, each with its offset."""
    source = encode(text)
    blanked = bytearray(source)
    text = blanked[: library.blank_long_markup(source, blanked)].decode("utf-8", "surrogatepass")
    start = 0
    while len(text) - start > SPAN_CHARACTERS:
        limit = start + SPAN_CHARACTERS
        # Cut where it does least harm: at the end of a line, a sentence or a word.
        breaks = (text.rfind(mark, limit - SPAN_CHARACTERS // 2, limit) for mark in _BREAKS)
        end = next((place + 1 for place in breaks if place >= 0), limit)
        yield start, text[start:end]
        start = end
    yield start, text[start:]


class Polyglot(ArrayBackend):
    """`model` is a file, folder or Hub repository that `polyglot-id train polyglot` made."""

    def __init__(self, model: ModelSource | None = None, revision: str | None = None) -> None:
        path = find_file(model, revision, bundled=BUNDLED)
        self._model = bundled_model() if model is None else load_model(path)

    @property
    def languages(self) -> Collection[str]:
        known = {language for script in self._model.scripts for language in script.places}
        return known - {UNDETERMINED}

    def bind(self, policy: Policy, name: str) -> Selector:
        return KernelSelector(Binding(self._model, policy, name))


class KernelSelector(Selector):
    writes_codes = True

    def __init__(self, binding: Binding) -> None:
        self._binding = binding
        self._model = binding.address
        self._answers = binding.answers
        self._classify_one = library.classify_one

    def hinted(self, hint: Hint) -> Selector:
        return KernelSelector(self._binding.hinted(hint))

    def select(self, batch: Batch, k: int) -> Detections:
        labels, confidences = np.empty(len(batch) * k, np.int32), np.empty(len(batch) * k)
        library.classify(self._model, *batch.utf8(), k, labels, confidences)
        return Detections(self._binding.labels, labels, confidences)

    def select_one(self, text: str) -> Detection:
        found: Detection = self._classify_one(self._model, text)
        return found

    def rank_one(self, text: str, k: int) -> list[Detection]:
        ranking: list[Detection] = library.rank_one(self._model, text, k)
        return ranking

    def spans(self, text: str) -> list[Span]:
        if len(text) <= SPAN_CHARACTERS:
            return self._block_spans(0, text)
        return list(chain.from_iterable(starmap(self._block_spans, _blocks(text))))

    def _block_spans(self, offset: int, block: str) -> list[Span]:
        spans: list[Span] = []
        for start, end, label, sure in _spans_in(library.find_spans(self._model, block, offset)):
            language, script = self._answers[label]
            spans.append(_new(Span, (start, end, language, script, sure)))
        return spans
