"""Time a detector on a sample, apart from its loading."""

from __future__ import annotations

import time
from collections.abc import Callable

from polyglot_id.detector import Detector
from polyglot_id.evaluation.samples import Sample
from polyglot_id.results import Detections

# One pass of a few milliseconds is mostly noise, so quick ones are repeated and the best is kept.
_REPEAT_SECONDS = 3.0
_MOST_PASSES = 25
# Beyond this, loading is a small part of a run, and a second run would cost more than it tells.
_LONG_SECONDS = 60.0
# A backend whose second run takes under this share of its first was still loading in the first.
_STILL_LOADING = 0.67
# A backend that computes for less of its time waits on a service, which may charge for each text.
_WAITING = 0.1


class Timer:
    """Wall-clock times from the rows in memory to the answers, corpus building included."""

    def __init__(self, sample: Sample, build: Callable[[], Detector], corpus: str | None) -> None:
        """Build the detector, and warm it on `corpus`."""
        started = time.perf_counter()
        self._sample = sample
        self.detector = build()
        sample.one_of_each_language().detect(self.detector, corpus)
        self.load_seconds = time.perf_counter() - started
        self._started = time.perf_counter(), time.process_time()
        self.best: dict[str | None, float] = {}

    def run(self, corpus: str | None) -> Detections:
        started = time.perf_counter()
        found = self._sample.detect(self.detector, corpus)
        seconds = time.perf_counter() - started
        self.best[corpus] = min(seconds, self.best.get(corpus, seconds))
        return found

    def repeat(self) -> None:
        """Improve on the first pass's times, and count the part of them that was loading."""
        first = dict(self.best)
        elapsed = time.perf_counter() - self._started[0]
        if not first or time.process_time() - self._started[1] < _WAITING * elapsed:
            return
        leading = next(iter(first))
        if first[leading] < _LONG_SECONDS:
            self.run(leading)
        was_loading = self.best[leading] < _STILL_LOADING * first[leading]
        affordable = int(_REPEAT_SECONDS / sum(first.values()))
        for _ in range(min(max(affordable, was_loading and len(first) > 1), _MOST_PASSES)):
            for corpus in first:  # in turns, so that a busy moment slows them all alike
                self.run(corpus)
        if was_loading:
            self.load_seconds += sum(first.values()) - sum(self.best.values())
