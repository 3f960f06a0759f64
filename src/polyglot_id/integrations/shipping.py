"""Send a detector to workers, each of which loads it once."""

from __future__ import annotations

import pickle
import threading

from polyglot_id._core.registry import loading
from polyglot_id.detector import Detector

_one_at_a_time = threading.Lock()


class Shipped:
    """A detector that stays a recipe until it is used, so a scheduler never loads the model.

    It works on one thread, since the engine already gives each task one core.
    """

    def __init__(self, detector: Detector | None) -> None:
        if not isinstance(detector, Detector | None):
            raise TypeError(f"detector must be a Detector, not {detector!r}.")
        self._local: Detector | None = (detector or Detector()).with_threads(1)
        self._pickled = pickle.dumps(self._local)

    def __getstate__(self) -> dict[str, object]:
        return {"_local": None, "_pickled": self._pickled}

    def load(self) -> Detector:
        if self._local:
            return self._local
        # Unpickling is cached for the process. The lock keeps two first tasks from both loading.
        with loading(), _one_at_a_time:
            detector: Detector = pickle.loads(self._pickled)
        return detector
