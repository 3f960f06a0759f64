import numpy as np
import pytest

from polyglot_id.evaluation import Procedure, Study, score
from polyglot_id.results import Detections, Label


def study_of(rows=100, **errors_and_seconds):
    gold, known, procedures = ["de"] * rows, ["de", "en"], []
    for name, (errors, seconds) in errors_and_seconds.items():
        indices = (np.arange(rows) < errors).astype(np.int32)
        found = Detections(list(map(Label, known)), indices, np.ones(rows))
        scores = score(["text"] * rows, gold, found, known)
        procedures.append(Procedure(name, None, seconds, scores, found.languages, [1] * rows))
    names = list(errors_and_seconds)
    return Study(gold, None, procedures, dict.fromkeys(names, 0), dict.fromkeys(names, known), {})


@pytest.mark.parametrize(
    ("measured", "advice"),
    [
        (
            {"a": (20, 1), "b": (2, 1.2)},
            "Use b. It is right on 98.0% of these 100 texts, and a on 80.0%: 2 wrong against 20. "
            "No other is much faster.",
        ),
        (
            {"a": (2, 9), "b": (5, 8), "c": (30, 3), "d": (60, 1)},
            "Use a. It is right on 98.0% of these 100 texts, and b on 95.0%: 2 wrong against 5. "
            "That lead could be chance, so label more rows before you rely on it. "
            "If speed matters more, c is 3.0 times as fast, and is right on 70.0%.",
        ),
        (
            {"a": (2, 2), "b": (2, 1)},
            "Use b. It is right on 98.0% of these 100 texts. So is a, which took longer. "
            "No other is much faster.",
        ),
        (
            {"rows": 5000, "a": (1, 1)},
            "a is right on 99.9% of these 5,000 texts. No other was measured.",
        ),
    ],
)
def test_the_advice_comes_first(measured, advice):
    study = study_of(**measured)
    assert study.recommendation == str(study).splitlines()[0] == advice


def test_a_study_in_which_nothing_finished():
    assert study_of().recommendation.startswith("No detector finished")
