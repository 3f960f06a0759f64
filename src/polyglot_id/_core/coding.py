"""Give any backend's answers in the form that `codes=` asks for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from polyglot_id._core.codes import code_in
from polyglot_id._core.hints import Hint
from polyglot_id._text.batch import Batch
from polyglot_id.backend import Reweighing, Selector
from polyglot_id.results import Detection, Detections, Label, Span


class _Coder:
    """Most backends answer every batch with one table of labels, so the last one is kept."""

    def __init__(self, codes: str) -> None:
        self.codes = codes
        self._last: tuple[Sequence[Label], Sequence[Label]] = (), ()

    def labels(self, labels: Sequence[Label]) -> Sequence[Label]:
        plain, coded = self._last
        if labels is not plain:
            coded = [label.coded(self.codes) for label in labels]
            self._last = labels, coded
        return coded

    def detection(self, found: Detection) -> Detection:
        return Detection(found._label.coded(self.codes), found.confidence)


class _Coding(Selector):
    def __init__(self, plain: Selector, coder: _Coder) -> None:
        self._plain, self._coder = plain, coder
        self.batch_rows, self.least_threads = plain.batch_rows, plain.least_threads

    def select(self, batch: Batch, k: int) -> Detections:
        found = self._plain.select(batch, k)
        return Detections(self._coder.labels(found.labels), found.indices, found.confidences)

    def select_one(self, text: str) -> Detection:
        return self._coder.detection(self._plain.select_one(text))

    def rank_one(self, text: str, k: int) -> list[Detection]:
        return list(map(self._coder.detection, self._plain.rank_one(text, k)))

    def spans(self, text: str) -> Iterable[Span] | None:
        if (spans := self._plain.spans(text)) is None:
            return None
        codes = self._coder.codes
        return (x._replace(language=code_in(codes, x.language, x.script)) for x in spans)

    def hinted(self, hint: Hint) -> Selector:
        hinted = self._plain.hinted(hint)
        if isinstance(hinted, Reweighing):  # outermost, so that a column's hints share a ranking
            return Reweighing(self, hint)
        return _Coding(hinted, self._coder)


def with_codes(selector: Selector, codes: str | None) -> Selector:
    """`selector`, answering in the form `codes`."""
    return _Coding(selector, _Coder(codes)) if codes and not selector.writes_codes else selector
