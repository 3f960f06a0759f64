"""Choose a cascade's threshold from the answers that its two members gave in a study."""

from __future__ import annotations

import os
from collections.abc import Sequence

import numpy as np

from polyglot_id._text.batch import Batch, StringBatch
from polyglot_id.backends.cascade import CascadeSelector, checked_threshold
from polyglot_id.evaluation.metrics import credited
from polyglot_id.evaluation.simulation.estimates import Simulation
from polyglot_id.evaluation.simulation.population import Counts
from polyglot_id.evaluation.simulation.running import BETAS, DRAWS, GAMMAS, simulate_answers
from polyglot_id.evaluation.study import Procedure, Study
from polyglot_id.languages import UNDETERMINED
from polyglot_id.results import NO_LABEL, Detections, Label

THRESHOLDS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999)


def simulate_cascade(
    study: Study | str | os.PathLike[str],
    first: str,
    second: str,
    counts: Counts | None = None,
    *,
    thresholds: Sequence[float] = THRESHOLDS,
    betas: Sequence[float] = BETAS,
    gammas: Sequence[float] = GAMMAS,
    draws: int = DRAWS,
    seed: int = 0,
) -> Simulation:
    """Compare the procedures `first` and `second` with their cascade at each threshold.

    No detector runs. A cascade's time is that of `first`, plus that of `second` for the share
    of rows that it is asked about. `simulation.winner(beta, gamma).threshold` is the choice,
    or None if one procedure is best alone. The other arguments are those of `simulate`.
    """
    study = study if isinstance(study, Study) else Study.load(study)
    pair = study[first], study[second]
    members = [_Replay(each, study.languages[each.backend]) for each in pair]
    known = {code for member in members for code in member.languages}
    answers = {each.name: study.credited(each) for each in pair}
    seconds = {each.name: each.seconds for each in pair}
    rows = StringBatch([str(row) for row in range(len(study.gold))])
    tried: dict[str, float] = {}
    for threshold in sorted(map(checked_threshold, thresholds)):
        members[1].asked = 0
        found = CascadeSelector(members, threshold).select(rows, 1)
        given = credited(study.gold, found.languages, known)
        if given not in (answers[name] for name in (pair[0].name, *tried)):  # else only slower
            name = f"{pair[0].name}, then {pair[1].name} below {threshold:g}"
            answers[name], tried[name] = given, threshold
            seconds[name] = pair[0].seconds + pair[1].seconds * members[1].asked / len(rows)
    speeds = [min(seconds.values()) / each for each in seconds.values()]
    return simulate_answers(study, answers, speeds, counts, betas, gammas, draws, seed, tried)


class _Replay:
    """Gives a procedure's stored answers, so that the `cascade` backend's own rules decide.

    Its "texts" are row numbers.
    """

    def __init__(self, procedure: Procedure, languages: Sequence[str]) -> None:
        self.languages = languages
        self._labels = [Label(code) for code in languages]
        numbers = {code: number for number, code in enumerate(languages)} | {UNDETERMINED: NO_LABEL}
        self._indices = np.array([numbers[code] for code in procedure.answers], np.int32)
        self._confidences = np.array(procedure.confidences)
        self.asked = 0

    def select(self, batch: Batch, k: int) -> Detections:
        rows = [int(text) for text in batch.strings()]
        self.asked += len(rows)
        return Detections(self._labels, self._indices[rows], self._confidences[rows])
